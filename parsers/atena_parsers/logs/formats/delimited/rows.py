"""A stretch of delimited rows as records. Sound text takes one quick pass, and any other a careful one."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from atena_parsers.errors import AtenaError
from atena_parsers.logs.formats.delimited import repairs
from atena_parsers.logs.formats.delimited.layout import Layout
from atena_parsers.logs.formats.delimited.quoting import with_stray_quotes_escaped
from atena_parsers.logs.formats.text_file import LISTED_LINES, TextFile, count_of
from atena_parsers.logs.limits import MAX_LINE_BYTES, check_shape
from atena_parsers.logs.records import NULL_TEXTS, Records, distinct_names, quoted

_FORMATS = {",": "CSV", ";": "CSV", "\t": "TSV"}
# What nfdump and tshark print after their rows, and the end of a pasted block.
_FOOTERS = re.compile(
    rb"\n(Summary\nflows,bytes,packets,[^\n]*\n[^\n]*|No matching flows|(\d+ packets captured|```)\s*+\Z)"
)


def read_rows(text: TextFile, piece: bytes, start: int, end: int, layout: Layout) -> Records:
    """The rows between two places in the text's present piece."""
    check_shape(0, len(layout.names))
    table = _sound_table(piece, start, end, layout)
    if table is None:
        above = count_of(b"\n", piece, 0, start)
        table, layout = _repaired_table(text, piece[start:end], layout, above)
    check_shape(*table.shape)
    table = _without_empty_rows(table)
    named = zip(layout.names, distinct_names(layout.names), table.columns, strict=True)
    columns = {
        name: cells
        for place, (typed, name, cells) in enumerate(named)
        if typed or not (cells.null_count == len(table) or (place == 0 and _is_row_index(cells)))
    }
    return Records(len(table), columns, _FORMATS.get(layout.delimiter, "delimited text"))


def _parse(text: pa.Buffer, layout: Layout, malformed: list[str] | None = None) -> pa.Table:
    """Rows of text cells. One with too many or too few goes to `malformed` or, without it, is an error."""
    schema = pa.schema((str(place), pa.string()) for place in range(len(layout.names)))
    read = csv.ReadOptions(column_names=schema.names)
    parse = csv.ParseOptions(delimiter=layout.delimiter, quote_char='"' if layout.quotes else False)
    if malformed is not None:

        def set_aside(row: csv.InvalidRow) -> str:
            malformed.append(row.text)
            return "skip"

        read.use_threads, read.block_size = False, MAX_LINE_BYTES
        parse.newlines_in_values, parse.invalid_row_handler = layout.quotes, set_aside
    convert = csv.ConvertOptions(
        column_types=schema, null_values=NULL_TEXTS, strings_can_be_null=True, check_utf8=False
    )
    return csv.read_csv(pa.BufferReader(text), read, parse, convert)


def _sound_table(data: bytes, start: int, end: int, layout: Layout) -> pa.Table | None:
    """The table, if each line is one whole row."""
    tail = data[max(start, end - 100_000) : end]
    end -= len(tail) - len(tail.rstrip(b"\n"))
    if layout.quotes:
        # A quote that nothing closes swallows the rest of the line. Tab-separated logs rarely mean theirs.
        is_unquoted = layout.delimiter == "\t" and not layout.header.startswith(b'"')
        last_line = tail.rstrip(b"\n").rpartition(b"\n")[2]
        if last_line.count(b'"') % 2 or (is_unquoted and data.find(b'"', start, end) >= 0):
            return None
    with suppress(pa.ArrowInvalid):
        table = _parse(pa.py_buffer(data)[start:end], layout)
        is_whole = len(table) == count_of(b"\n", data, start, end) + 1
        if is_whole and not _repeats_header(table, layout) and not _has_bare_quotes(table, layout):
            return table
    return None


def _repeats_header(table: pa.Table, layout: Layout) -> bool:
    place, name = max(enumerate(layout.names), key=lambda named: bool(named[1]))
    return bool(layout.header and pc.any(pc.starts_with(table.column(place), name)).as_py())


def _has_bare_quotes(table: pa.Table, layout: Layout) -> bool:
    """Arrow ends the quoting at a quote that tshark left inside a cell, and keeps the closing one as text."""
    return layout.is_tshark and any(pc.any(pc.ends_with(cells, '"')).as_py() for cells in table.columns)


def _repaired_table(text: TextFile, data: bytes, layout: Layout, lines_above: int) -> tuple[pa.Table, Layout]:
    """The table, and the layout that it turned out to have. Malformed rows are noted in `text`."""
    data = b"\n" + data  # so that every line has a line end before it
    if layout.header:
        data = re.sub(rb"\n%b(?=\n|\Z)" % re.escape(layout.header), b"\n", data)
    data = _FOOTERS.sub(lambda found: b"\n" * found[0].count(b"\n"), data)
    if layout.delimiter == " ":
        data = repairs.single_spaced(data)
    if layout.quotes:
        data = with_stray_quotes_escaped(data, layout)
    table, malformed = _careful_parse(data, layout)
    if (regrouped := repairs.with_cells_regrouped(data, layout, malformed)) is not data:
        data = regrouped
        table, malformed = _careful_parse(data, layout)
    if refitted := repairs.with_width_refitted(data, layout, malformed, len(table)):
        is_padded = refitted[0] != data
        data, layout = refitted
        table, malformed = _careful_parse(data, layout)
        text.notes += [f"rows one field short were taken to lack {quoted(layout.names[-1])}"] * is_padded
    lines = [lines_above + line for line in _line_numbers(data + b"\n", malformed[:LISTED_LINES])]
    text.skip(f"not {len(layout.names)} fields", lines, len(malformed))
    return table, layout


def _careful_parse(data: bytes, layout: Layout) -> tuple[pa.Table, list[str]]:
    malformed: list[str] = []
    try:
        table = _parse(pa.py_buffer(data), layout, malformed)
    except pa.ArrowInvalid:
        raise AtenaError(f"a quoted text runs on past the limit of {MAX_LINE_BYTES >> 20} MiB") from None
    return table, [row for row in malformed if row.strip(f'{layout.delimiter}"\t \0\x1a')]


def _line_numbers(text: bytes, rows: list[str]) -> list[int]:
    """Arrow counts rows, not lines, so each row is looked up in the text."""
    start, lines = 0, []
    for row in rows:
        start = max(start, text.find(b"\n" + row.rstrip("\n").encode() + b"\n", start)) + 1
        lines.append(text.count(b"\n", 0, start))
    return lines


def _without_empty_rows(table: pa.Table) -> pa.Table:
    if any(cells.null_count == 0 for cells in table.columns):
        return table
    filled = np.zeros(len(table), np.bool_)
    for cells in table.columns:
        filled |= np.asarray(cells.is_valid())
    return table if filled.all() else table.filter(filled)


def _is_row_index(cells: pa.ChunkedArray) -> bool:
    """Pandas and R write their row numbers under an empty name."""
    return pc.all(pc.ascii_is_decimal(cells)).as_py() is not False
