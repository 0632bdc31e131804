"""A display's sheet as CSV, JSON or aligned text."""

import csv
import json
import math
from typing import Any, TextIO

import pyarrow as pa
import pyarrow.compute as pc
from rich.cells import cell_len

from atena_models.engine.sheet import Sheet
from atena_parsers.column import Kind
from atena_parsers.text import printable

# A spreadsheet runs a cell that starts so as a formula, unless it is a plain number.
_FORMULA = r"^\s*[=+\-@\x{ff1d}\x{ff0b}\x{ff0d}\x{ff20}]"
_PLAIN_NUMBER = r"^[+-]?[0-9]*\.?[0-9]*$"


def printable_texts(texts: pa.Array) -> pa.Array:
    """Strings that are safe to print, with null as the empty string."""
    texts = texts.fill_null("")
    suspect = pc.invert(pc.ascii_is_printable(texts))
    escaped = [printable(text) for text in texts.filter(suspect).to_pylist()]
    return pc.replace_with_mask(texts, suspect, pa.array(escaped, texts.type)) if escaped else texts


def _spreadsheet_cells(texts: pa.Array) -> list[str]:
    texts = printable_texts(texts)
    is_formula = pc.match_substring_regex(texts, _FORMULA)
    if pc.any(is_formula).as_py():
        is_formula = pc.and_not(is_formula, pc.match_substring_regex(texts, _PLAIN_NUMBER))
        texts = pc.if_else(is_formula, pc.binary_join_element_wise("'", texts, ""), texts)
    return list(texts.to_pylist())


def write_csv(sheet: Sheet, out: TextIO) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(_spreadsheet_cells(pa.array(sheet.columns, pa.string())))
    for page in sheet.pages():
        columns = [page.column(name) for name in page.columns]
        cells = [
            c.texts().to_pylist() if c.kind in (Kind.NUMBER, Kind.TIME) else _spreadsheet_cells(c.texts())
            for c in columns
        ]
        writer.writerows(zip(*cells, strict=True))


def write_json(sheet: Sheet, out: TextIO) -> None:
    """A list with one object a row. Text is exact; JSON's own escapes keep it harmless."""
    separator = "[\n"
    for page in sheet.pages():
        columns = [_json_values(page, name) for name in page.columns]
        for row in zip(*columns, strict=True):
            out.write(separator + json.dumps(dict(zip(page.columns, row, strict=True))))
            separator = ",\n"
    out.write("\n]\n" if len(sheet) else "[]\n")


def _json_values(page: Sheet, name: str) -> list[Any]:
    column = page.column(name)
    if column.kind is not Kind.NUMBER:
        return list(column.texts().to_pylist())
    return [n if n is None or math.isfinite(n) else str(n) for n in column.to_arrow().to_pylist()]


def write_text(sheet: Sheet, out: TextIO, *, limit: int | None = None, indent: str = "") -> None:
    """Aligned columns. With a limit, only so many rows, and a line that counts the rest."""
    shown = Sheet(sheet.table, sheet.rows[:limit], sheet.columns)
    widths = [0] * len(sheet.columns)
    for number, page in enumerate(list(shown.pages()) or [shown]):
        padded = []
        for index, name in enumerate(page.columns):
            column = page.column(name)
            cells = [printable(name)] * (number == 0) + printable_texts(column.texts()).to_pylist()
            widths[index] = max(widths[index], *map(cell_len, cells))
            padded.append([_pad(cell, widths[index], right=column.kind is Kind.NUMBER) for cell in cells])
        out.writelines(f"{indent}{'  '.join(row)}".rstrip() + "\n" for row in zip(*padded, strict=True))
    if len(shown) < len(sheet):
        out.write(f"{indent}... {len(sheet) - len(shown):,} more\n")


def _pad(cell: str, width: int, *, right: bool) -> str:
    padding = " " * (width - cell_len(cell))
    return padding + cell if right else cell + padding
