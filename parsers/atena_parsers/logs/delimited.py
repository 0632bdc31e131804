"""CSV, TSV and their kin."""

import re
from collections.abc import Iterator
from dataclasses import replace

import pyarrow.compute as pc

from atena_parsers.logs import looks
from atena_parsers.logs.aliases import is_wireshark_field, key
from atena_parsers.logs.layout import Layout, find_layout
from atena_parsers.logs.limits import check_lines
from atena_parsers.logs.records import Comma, Records, unnamed
from atena_parsers.logs.respelling import respelling_for
from atena_parsers.logs.rows import read_rows
from atena_parsers.logs.text_file import TextFile
from atena_parsers.schema import ATTRIBUTES

_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt):?", re.IGNORECASE)
_UNIT = re.compile(
    r"[\[(]?([kmnµu]?s|sec|seconds|min|[kmg]?b|bytes?|bits?|bps|pkts|packets|%)[\])]?", re.IGNORECASE
)


def read_delimited(text: TextFile) -> Iterator[Records]:
    check_lines(text.first, 0)
    respelled = respelling_for(text.first)
    layout, start = find_layout(respelled(text.first))
    for place, piece in enumerate(map(respelled, text.pieces(quoted=True))):
        records = read_rows(text, piece, 0 if place else start, len(piece), layout)
        if not place and unnamed(0) in records.columns:  # it holds no row numbers, whatever follows
            layout = replace(layout, names=[unnamed(0), *layout.names[1:]])
        yield _described(_without_margins(records, text, is_first=not place), layout)


def _described(records: Records, layout: Layout) -> Records:
    if layout.names[: len(ATTRIBUTES)] == list(ATTRIBUTES):
        return _as_exported(records)
    if any(map(is_wireshark_field, layout.names)) and layout.delimiter != ";":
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
        and all(_UNIT.fullmatch(cell) and looks.is_number(below) for cell, below in units)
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
