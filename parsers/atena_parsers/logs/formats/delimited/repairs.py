"""Repairs for rows with too many or too few cells. Each line keeps its number."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from atena_parsers.logs.formats.delimited.layout import Layout
from atena_parsers.logs.formats.delimited.quoting import quoted_cell
from atena_parsers.logs.records import unnamed
from atena_parsers.logs.values import patterns

_FEWEST_REFITTED = 6  # columns
# What tshark's fields hold, to tell whether a row's cells were grouped rightly.
_TESTS: dict[str, Callable[[str], bool]] = {
    **dict.fromkeys(("ip.src", "ip.dst"), patterns.is_ip),
    **dict.fromkeys(("eth.src", "eth.dst"), patterns.is_mac),
    **dict.fromkeys(("ip.proto", "frame.len"), patterns.is_number),
    "_ws.col.protocol": lambda cell: not cell.isdigit(),
}
_DATES = ("frame.time", "frame.time_utc")  # Jan 31, 2024


def single_spaced(data: bytes) -> bytes:
    """Aligned columns, with one space between cells."""
    if not any(padding in data for padding in (b"  ", b" \n", b"\n ")) and data.strip(b" ") == data:
        return data
    squeezed = re.sub(rb'("[^"\n]*")|( ) +', rb"\1\2", data)
    return squeezed.replace(b" \n", b"\n").replace(b"\n ", b"\n").strip(b" ")


def with_cells_regrouped(data: bytes, layout: Layout, malformed: list[str]) -> bytes:
    """The text with the malformed rows that have one sure reading put right, or the same object."""
    repaired = {}
    if layout.is_tshark:
        repaired = {row.encode(): line for row in malformed if (line := _tshark_row(row, layout))}
    if layout.delimiter == "\t" and layout.header and b"\t\n" not in data:
        # An editor has trimmed the tabs before empty cells. A last line with no end was cut short instead.
        tabs = {row.encode(): len(layout.names) - 1 - row.count("\t") for row in malformed if "\t" in row}
        short = {
            row: row + b"\t" * count for row, count in tabs.items() if count > 0 and not data.endswith(row)
        }
        repaired |= short if len(short) > 1 else {}
    return b"\n".join(repaired.get(line, line) for line in data.split(b"\n")) if repaired else data


def with_width_refitted(
    data: bytes, layout: Layout, malformed: list[str], sound: int
) -> tuple[bytes, Layout] | None:
    """For rows that lack the header's last column, or have one more: a writer's versions differ so.

    That must hold for most rows, but Windows Firewall mixes rows with `pid` and without.
    """
    mark, width = layout.delimiter, len(layout.names)
    widths = Counter(row.count(mark) + 1 for row in malformed if '"' not in row)
    if mark == " " and widths[width + 1] > sound:
        layout, width = replace(layout, names=[*layout.names, unnamed(width)]), width + 1
    elif width < _FEWEST_REFITTED or widths[width - 1] <= (0 if layout.names[-1] == "pid" else max(sound, 1)):
        return None
    cell = rf'[^{re.escape(mark)}\n"]*+'
    short = rf"(?m)^(?:{cell}{re.escape(mark)}){{{width - 2}}}{cell}(?=\n)"
    return re.sub(short.encode(), lambda row: row[0] + f"{mark}-".encode(), data), layout


def _tshark_row(row: str, layout: Layout) -> bytes | None:
    """Unquoted, Info may hold the separator. So may a date, and the list of several IP headers' values."""
    mark, cells = layout.delimiter, row.split(layout.delimiter)
    names = [name.lower() for name in layout.names]
    if row.startswith('"') or len(cells) <= len(names):
        return None
    for ip_headers in (3, 2, 1) if mark == "," else (1,):
        spans = [
            ip_headers if name.startswith("ip.") else 1 + (mark == "," and name in _DATES) for name in names
        ]
        if "_ws.col.info" in names:
            spans[names.index("_ws.col.info")] += max(0, len(cells) - sum(spans))
        if sum(spans) != len(cells):
            continue
        remaining = iter(cells)
        groups = [list(islice(remaining, span)) for span in spans]
        known = [
            (name, cell)
            for name, group in zip(names, groups, strict=True)
            if name in _TESTS
            for cell in group
        ]
        addresses = [cell for name, cell in known if name in ("ip.src", "ip.dst")]
        is_possible = ip_headers == 1 or (addresses and all(addresses))
        if is_possible and all(_TESTS[name](cell) for name, cell in known if cell):
            return mark.encode().join(quoted_cell(mark.join(group).encode()) for group in groups)
    return None
