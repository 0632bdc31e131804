"""CSV, TSV and their kin: `layout` finds the separator and the header, then `rows` reads what is below."""

import re
from collections.abc import Iterator
from dataclasses import replace

import pyarrow.compute as pc

from atena_parsers.logs.formats.delimited.layout import Layout, find_layout
from atena_parsers.logs.formats.delimited.listings import (
    is_nfdump_listing,
    is_tshark_listing,
    nfdump_rows,
    tshark_rows,
)
from atena_parsers.logs.formats.delimited.quoting import (
    cells_as_lines,
    double_quoted,
    has_lines_as_cells,
    has_single_quotes,
    has_spaces_before_quotes,
    without_spaces_before_quotes,
)
from atena_parsers.logs.formats.delimited.rows import read_rows
from atena_parsers.logs.formats.text_file import TextFile
from atena_parsers.logs.mapping.aliases import key
from atena_parsers.logs.records import Records, unnamed
from atena_parsers.logs.values import patterns
from atena_parsers.logs.values.numbers import Comma
from atena_parsers.schema import ATTRIBUTES

_HEAD_BYTES = 20_000
# Tables that a CSV parser does not take as they are: how each is known by its start, and how it is rewritten.
_REWRITES = (
    (is_tshark_listing, tshark_rows),
    (is_nfdump_listing, nfdump_rows),
    (has_lines_as_cells, cells_as_lines),
    (has_single_quotes, double_quoted),
    (has_spaces_before_quotes, without_spaces_before_quotes),
)
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt):?", re.IGNORECASE)
_UNIT = re.compile(
    r"[\[(]?([kmnµu]?s|sec|seconds|min|[kmg]?b|bytes?|bits?|bps|pkts|packets|%)[\])]?", re.IGNORECASE
)


def read_delimited(text: TextFile) -> Iterator[Records]:
    text.check_lines(text.first)
    rewrite = next((rewrite for suits, rewrite in _REWRITES if suits(text.first[:_HEAD_BYTES])), bytes)
    layout, start = find_layout(rewrite(text.first))
    for place, piece in enumerate(map(rewrite, text.pieces(quoted=True))):
        records = read_rows(text, piece, 0 if place else start, len(piece), layout)
        if not place and unnamed(0) in records.columns:  # it holds no row numbers, whatever follows
            layout = replace(layout, names=[unnamed(0), *layout.names[1:]])
        yield _described(_without_margins(records, text, is_first=not place), layout)


def _described(records: Records, layout: Layout) -> Records:
    if layout.names[: len(ATTRIBUTES)] == list(ATTRIBUTES):
        return _as_exported(records)
    if layout.is_tshark and layout.delimiter != ";":
        addresses = [cells for name, cells in records.columns.items() if key(name) in ("ipsrc", "ipv6src")]
        has_lists = not addresses or any(
            pc.any(pc.match_substring(cells, ",")).as_py() for cells in addresses
        )
        return replace(records, format="tshark fields", comma=Comma.LIST if has_lists else Comma.MAYBE_LIST)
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


def _without_margins(records: Records, text: TextFile, is_first: bool) -> Records:
    """A spreadsheet may give units below its header, and totals in its last row."""
    if records.size < 2:
        return records
    first, second, above, last = (
        [(cells[row].as_py() or "").strip() for cells in records.columns.values()] for row in (0, 1, -2, -1)
    )
    units = [(cell, below) for cell, below in zip(first, second, strict=True) if cell]
    has_units = (
        is_first
        and bool(units)
        and all(_UNIT.fullmatch(cell) and patterns.is_number(below) for cell, below in units)
    )
    has_totals = (
        text.is_at_end
        and bool(_TOTAL.fullmatch(next(filter(None, last), "")))
        and not any(map(_TOTAL.match, above))
    )
    notes = ["left out the first row, which holds units"] * has_units
    notes += ["left out the last row, which holds totals"] * has_totals
    text.notes += notes
    size = records.size - len(notes)
    columns = {name: cells.slice(has_units, size) for name, cells in records.columns.items()}
    return replace(records, size=size, columns=columns)
