"""CSV, TSV and their kin, with a header row or with `#fields` directives."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from atena_parsers.errors import AtenaError
from atena_parsers.inputs import Progress, no_progress
from atena_parsers.logs import mending
from atena_parsers.logs.aliases import is_wireshark_field
from atena_parsers.logs.layout import Layout, find_layout
from atena_parsers.logs.limits import MAX_LINE_BYTES, check_shape
from atena_parsers.logs.records import (
    LISTED_LINES,
    NULL_TEXTS,
    Comma,
    Records,
    concatenated,
    distinct_names,
    skipped,
)
from atena_parsers.schema import ATTRIBUTES

_FORMATS = {",": "CSV", ";": "CSV", "\t": "TSV"}
_DIRECTIVE = re.compile(rb"\n(#[^\n]*)")
_FIELDS = re.compile(rb"#fields(:\s*|[\t ,;])(\S.*)", re.IGNORECASE)
_NFDUMP_SUMMARY = re.compile(rb"\n(Summary\nflows,bytes,packets,[^\n]*\n[^\n]*|No matching flows)")
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt)\b", re.IGNORECASE)


def read_delimited(data: bytes, progress: Progress) -> Records:
    layout = find_layout(data)
    body = data.split(b"\n", layout.first_line)[layout.first_line :]
    data = body[0] if body else b""
    if layout.header and layout.header in data:
        data = re.sub(rb"(?m)^" + re.escape(layout.header) + rb"$", b"", data)
    data = _NFDUMP_SUMMARY.sub(lambda found: b"\n" * found[0].count(b"\n"), data)
    records = _without_totals(_records(data, layout, progress))
    if layout.names[: len(ATTRIBUTES)] == list(ATTRIBUTES):
        return _as_exported(records) if b"'" in data else records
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


def has_directives(data: bytes) -> bool:
    return any(_FIELDS.match(line) for line in data[:20_000].split(b"\n")[:40])


def read_with_directives(data: bytes, progress: Progress) -> Records:
    """Zeek and W3C logs. Each `#fields` line names the columns of the rows below it."""
    parts = []
    for done, layout, path, body in _sections(b"\n" + data):
        is_only = len(body) > 0.9 * len(data)
        part = _records(body, layout, progress if is_only else no_progress)
        if path is not None:
            # Named as in Zeek's JSON streams. It tells the rows of several logs apart.
            paths = pa.chunked_array([pa.repeat(path, part.size)])
            parts.append(replace(part, columns={**part.columns, "_path": paths}, format="Zeek"))
        else:
            is_local = re.search(rb"(?i)#time format: *local", data[:2000])
            parts.append(replace(part, format="W3C", zone="" if is_local else "UTC"))
        progress(done)
    return concatenated(parts)


def _sections(data: bytes) -> Iterator[tuple[float, Layout, str | None, bytes]]:
    """For each run of rows under the same fields: the share read, its layout, its Zeek path and its text."""
    heads: list[tuple[int, bytes, str | None]] = []
    path = None
    for found in _DIRECTIVE.finditer(data):
        if found[1].startswith(b"#path"):
            path = found[1][6:].decode(errors="ignore").strip(",;\t ")
        elif _FIELDS.match(found[1]) and (not heads or heads[-1][1:] != (found[1], path)):
            heads.append((found.start() if heads else 0, found[1], path))
    line = -1  # the line break put before the data
    for (start, directive, path), end in zip(
        heads, [*(head[0] for head in heads[1:]), len(data)], strict=True
    ):
        names = _FIELDS.sub(rb"\2", directive).decode()
        delimiter = next((mark for mark in "\t;," if mark in names), " ")
        # Zeek writes a quote as it is; a W3C log may quote a text that holds spaces.
        cells = names.split(None if delimiter == " " else delimiter)
        layout = Layout(delimiter, cells, line, quotes=delimiter != "\t")
        yield end / len(data), layout, path, _DIRECTIVE.sub(b"\n", data[start:end])
        line += data.count(b"\n", start, end)


def _records(data: bytes, layout: Layout, progress: Progress) -> Records:
    check_shape(0, len(layout.names))
    if layout.delimiter == " ":
        data = mending.single_spaced(data)
    table, malformed = _parse(data, layout, progress)
    if layout.quotes and (malformed or mending.may_hold_stray_quotes(data, layout, len(table))):
        mended = mending.mended(data, layout, malformed)
        if mended != data:
            data = mended
            table, malformed = _parse(data, layout, no_progress)
    malformed = [row for row in malformed if row.strip(f'{layout.delimiter}"\t \0')]
    lines = [layout.first_line + line for line in _line_numbers(data, malformed[:LISTED_LINES])]
    table = _without_empty_rows(table)
    columns = {
        name: cells
        for position, (name, cells) in enumerate(
            zip(distinct_names(layout.names), table.columns, strict=True)
        )
        if layout.names[position] or cells.null_count < len(table)
    }
    if not layout.names[0] and len(columns) > 1 and _is_row_index(table.column(0)):
        columns.pop(distinct_names(layout.names)[0], None)
    warnings = skipped(lines, len(malformed), f"not {len(layout.names)} fields")
    return Records(len(table), columns, _FORMATS.get(layout.delimiter, "delimited text"), warnings)


def _parse(data: bytes, layout: Layout, progress: Progress) -> tuple[pa.Table, list[str]]:
    """The rows as text cells, and the text of each row that has too many or too few."""
    schema = pa.schema((str(position), pa.string()) for position in range(len(layout.names)))
    malformed: list[str] = []

    def set_aside(row: csv.InvalidRow) -> str:
        malformed.append(row.text)
        return "skip"

    read = csv.ReadOptions(column_names=schema.names, block_size=MAX_LINE_BYTES, use_threads=False)
    parse = csv.ParseOptions(
        delimiter=layout.delimiter,
        quote_char='"' if layout.quotes else False,
        newlines_in_values=layout.quotes,
        invalid_row_handler=set_aside,
    )
    convert = csv.ConvertOptions(
        column_types=schema, null_values=NULL_TEXTS, strings_can_be_null=True, check_utf8=False
    )
    progress(0.2)
    try:
        table = csv.read_csv(pa.BufferReader(data or b"\n"), read, parse, convert)
    except pa.ArrowInvalid:
        raise AtenaError(f"a quoted text runs on past the limit of {MAX_LINE_BYTES >> 20} MiB") from None
    check_shape(*table.shape)
    progress(0.8)
    return table, malformed


def _line_numbers(data: bytes, rows: list[str]) -> list[int]:
    """Arrow counts rows, not lines, so each row is looked up in the text."""
    if not rows:
        return []
    data, start, lines = b"\n" + data + b"\n", 0, []
    for row in rows:
        start = max(start, data.find(b"\n" + row.rstrip("\n").encode() + b"\n", start)) + 1
        lines.append(data.count(b"\n", 0, start))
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
