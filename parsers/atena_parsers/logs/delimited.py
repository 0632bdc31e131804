"""CSV, TSV and their kin."""

import re
from dataclasses import replace

import pyarrow.compute as pc

from atena_parsers.inputs import Progress
from atena_parsers.logs.aliases import is_wireshark_field
from atena_parsers.logs.content import Content
from atena_parsers.logs.layout import find_layout
from atena_parsers.logs.records import Comma, Records
from atena_parsers.logs.rows import read_rows
from atena_parsers.schema import ATTRIBUTES

_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt)\b", re.IGNORECASE)


def read_delimited(data: Content, progress: Progress) -> Records:
    layout, start = find_layout(data)
    progress(0.1)
    records = _without_totals(read_rows(data, start, len(data), layout))
    progress(0.9)
    if layout.names[: len(ATTRIBUTES)] == list(ATTRIBUTES):
        return _as_exported(records)
    if any(map(is_wireshark_field, layout.names)):
        return replace(records, format="tshark fields")
    return replace(records, comma=Comma.THOUSANDS if layout.delimiter == "," else Comma.EITHER)


def _as_exported(records: Records) -> Records:
    """Our own CSV puts an apostrophe before what a spreadsheet would run as a formula."""
    columns = {
        name: pc.replace_substring_regex(cells, r"^'(\s*[=+\-@\x{ff1d}\x{ff0b}\x{ff0d}\x{ff20}])", r"\1")
        if pc.any(pc.starts_with(cells, "'")).as_py()
        else cells
        for name, cells in records.columns.items()
    }
    return replace(records, columns=columns)


def _without_totals(records: Records) -> Records:
    """A spreadsheet's last row may add up the others."""
    if records.size < 2:
        return records
    above, last = ([cells[row].as_py() for cells in records.columns.values()] for row in (-2, -1))
    filled = [cell for cell in last if cell]
    if not filled or not _TOTAL.fullmatch(filled[0].strip(": ")) or any(_TOTAL.match(c or "") for c in above):
        return records
    columns = {name: cells[:-1] for name, cells in records.columns.items()}
    warning = f"left out the last row, which is a total ({filled[0].strip()})"
    return replace(records, size=records.size - 1, columns=columns, warnings=(*records.warnings, warning))
