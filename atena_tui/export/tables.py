"""A display's sheet as CSV, JSON or aligned text."""

import json
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rich.cells import cell_len

from atena_models.engine.sheet import Sheet
from atena_parsers.column import Column, Dictionary, Kind
from atena_parsers.text import printable

Cells = Callable[[pa.Array, Kind], pa.Array]  # how a format writes printed values

# A spreadsheet runs a cell that starts so as a formula, unless it is a plain number.
_FORMULA = r"^[\s\pZ]*[=+\-@\x{ff1d}\x{ff0b}\x{ff0d}\x{ff20}]"
_PLAIN_NUMBER = r"^[+-]?[0-9]*\.?[0-9]*$"
_NEEDS_QUOTES = r'[",;]'  # in some locales a spreadsheet splits at semicolons
_JSON_NUMBER = r"^-?[0-9]"
_LARGEST_KEPT_DICTIONARY = 200_000
LONGEST_CELL = 120


def _rewritten(texts: pa.Array, where: pa.Array, rewrite: Callable[[pa.Array], pa.Array]) -> pa.Array:
    where = where.fill_null(False)
    return pc.replace_with_mask(texts, where, rewrite(texts.filter(where))) if where.true_count else texts


def _each(function: Callable[[str], str]) -> Callable[[pa.Array], pa.Array]:
    return lambda texts: pa.array(map(function, texts.to_pylist()), texts.type)


def _between(before: str, texts: pa.Array, after: str) -> pa.Array:
    return pc.binary_join_element_wise(before, texts, after, "")


def printable_texts(texts: pa.Array) -> pa.Array:
    """Strings that are safe to print, with null as the empty string."""
    return _rewritten(texts, pc.invert(pc.ascii_is_printable(texts)), _each(printable)).fill_null("")


def _csv_cells(texts: pa.Array, kind: Kind) -> pa.Array:
    if kind in (Kind.NUMBER, Kind.TIME):
        return texts.fill_null("")
    texts = printable_texts(texts)
    texts = _rewritten(
        texts,
        pc.match_substring_regex(texts, _FORMULA),
        lambda t: pc.if_else(pc.match_substring_regex(t, _PLAIN_NUMBER), t, _between("'", t, "")),
    )
    needs_quotes = pc.match_substring_regex(texts, _NEEDS_QUOTES)
    return _rewritten(texts, needs_quotes, lambda t: _between('"', pc.replace_substring(t, '"', '""'), '"'))


def _json_cells(texts: pa.Array, kind: Kind) -> pa.Array:
    quoted = _between('"', texts, '"')
    if kind is Kind.NUMBER:  # JSON has no infinity
        return pc.if_else(pc.match_substring_regex(texts, _JSON_NUMBER), texts, quoted).fill_null("null")
    needs_escapes = pc.match_substring_regex(texts, r"[^ !#-\[\]-~]")
    unquoted = _each(lambda text: json.dumps(text[1:-1]).replace("\x7f", "\\u007f"))
    return _rewritten(quoted, needs_escapes, unquoted).fill_null("null")


def _pages(sheet: Sheet, cells: Cells) -> Iterator[list[pa.Array]]:
    """Each page's columns. A value that many rows share is written once."""

    @lru_cache(2 * len(sheet.columns))
    def written(dictionary: Dictionary) -> pa.Array:
        return cells(dictionary.texts(np.arange(len(dictionary))), dictionary.kind)

    def of(column: Column) -> pa.Array:
        if len(column.dictionary) <= min(len(sheet), _LARGEST_KEPT_DICTIONARY):
            return written(column.dictionary).take(column.codes)
        return cells(column.texts(), column.kind)

    for page in sheet.pages():
        yield [of(page.column(name)) for name in page.columns]


def _joined(lines: pa.Array, separator: str) -> str:
    return str(pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), separator)[0].as_py())


def write_csv(sheet: Sheet, out: TextIO) -> None:
    out.write(",".join(_csv_cells(pa.array(sheet.columns, pa.string()), Kind.LABEL).to_pylist()) + "\n")
    for columns in _pages(sheet, _csv_cells):
        lines = pc.binary_join_element_wise(*columns, ",")
        if len(columns) == 1:  # readers skip a blank line
            lines = pc.if_else(pc.equal(lines, ""), '""', lines)
        out.write(_joined(lines, "\n"))
        out.write("\n")


def write_json(sheet: Sheet, out: TextIO) -> None:
    """A list with one object a row. Text is exact; JSON's own escapes keep it harmless."""
    names = _json_cells(pa.array(sheet.columns, pa.string()), Kind.LABEL).to_pylist()
    keys = [f"{', ' if place else '{'}{name}: " for place, name in enumerate(names)]
    separator = "[\n"
    for columns in _pages(sheet, _json_cells):
        parts = [part for pair in zip(keys, columns, strict=True) for part in pair]
        out.write(separator)
        out.write(_joined(pc.binary_join_element_wise(*parts, "}", ""), ",\n"))
        separator = ",\n"
    out.write("\n]\n" if len(sheet) else "[]\n")


def write_text(sheet: Sheet, out: TextIO, *, limit: int | None = None, indent: str = "") -> None:
    """Aligned columns. With a limit, only so many rows, and a line that counts the rest."""
    shown = Sheet(sheet.table, sheet.rows[:limit], sheet.columns)
    widths = [0] * len(sheet.columns)
    for number, page in enumerate(list(shown.pages()) or [shown]):
        padded = []
        for index, name in enumerate(page.columns):
            column = page.column(name)
            cells = [printable(name)] * (number == 0) + printable_texts(column.texts()).to_pylist()
            if limit is not None:
                cells = [clipped(cell) for cell in cells]
            sizes = [len(cell) if cell.isascii() else cell_len(cell) for cell in cells]
            # One huge value overflows its own line and leaves the others narrow.
            widths[index] = max(widths[index], min(max(sizes), LONGEST_CELL))
            gaps = (" " * (widths[index] - size) for size in sizes)
            pairs = (
                zip(gaps, cells, strict=True) if column.kind is Kind.NUMBER else zip(cells, gaps, strict=True)
            )
            padded.append(list(map("".join, pairs)))
        out.writelines(f"{indent}{'  '.join(row)}".rstrip() + "\n" for row in zip(*padded, strict=True))
    if len(shown) < len(sheet):
        out.write(f"{indent}... {len(sheet) - len(shown):,} more\n")


def clipped(text: str, most: int = LONGEST_CELL) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."
