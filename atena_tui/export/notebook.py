"""A report as a Jupyter notebook, in which pandas computes each step's display from the input."""

import json
from itertools import groupby
from typing import Any

from atena_tui.export.markdown import markdown_of
from atena_tui.export.pandas_code import display_code, loading_code
from atena_tui.export.report import Shown, report_of
from atena_tui.export.subject import Subject

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
_NO_MATH = 'pd.set_option("display.html.use_mathjax", False)  # $...$ in a cell stays text'
_SAME_INPUT = """import hashlib

for path, sha256 in {}.items():
    with open(path, "rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != sha256:
            raise ValueError(f"{{path!a}} has changed since this notebook was written")"""


def notebook_of(subject: Subject) -> str:
    title, *blocks = report_of(subject)
    displays = [block.display for block in blocks if isinstance(block, Shown)]
    cells = [("markdown", markdown_of(title))]
    if subject.inputs:
        cells.append(("code", _SAME_INPUT.format(ascii({file.path: file.sha256 for file in subject.inputs}))))
    cells.append(("code", f"{loading_code(subject, displays)}\n\n{_NO_MATH}"))
    for is_display, run in groupby(blocks, lambda block: isinstance(block, Shown)):
        if is_display:
            cells += [
                ("code", f"{display_code(b.display)}\nharmless(shown)") for b in run if isinstance(b, Shown)
            ]
        else:
            cells.append(("markdown", "\n\n".join(map(markdown_of, run))))
    records = [_cell(number, kind, source) for number, (kind, source) in enumerate(cells, 1)]
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": _METADATA, "cells": records}
    return json.dumps(notebook, indent=1) + "\n"


def _cell(number: int, kind: str, source: str) -> dict[str, Any]:
    cell = {
        "id": f"cell-{number}",
        "cell_type": kind,
        "metadata": {},
        "source": source.splitlines(keepends=True),
    }
    return cell | ({"execution_count": None, "outputs": []} if kind == "code" else {})
