"""Where the table starts in a delimited text, and what its columns are called."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from statistics import median

from atena_parsers.errors import AtenaError
from atena_parsers.logs.formats.delimited.headerless import known_names
from atena_parsers.logs.limits import check_shape
from atena_parsers.logs.mapping.aliases import is_alias, is_wireshark_field
from atena_parsers.logs.records import unnamed
from atena_parsers.logs.values import patterns

_SAMPLE_BYTES = 128_000  # below the csv module's limit for one cell
_SAMPLE_ROWS = 200
_FEWEST_EVEN_ROWS = 4
_LONGEST_NAME = 8  # words
_DELIMITERS = "\t;|,"  # the rarer in ordinary text, the earlier
_NOT_A_TABLE = "unknown format: text that is not a table (CSV, TSV, JSON, Zeek, #Fields or key=value)"


@dataclass(frozen=True)
class Layout:
    delimiter: str
    names: list[str]  # as typed: some may be empty
    header: bytes = b""  # the line of names, which `cat` repeats
    quotes: bool = True

    @property
    def is_tshark(self) -> bool:
        return any(map(is_wireshark_field, self.names))


@dataclass(frozen=True)
class _SampledRow:
    cells: list[str]
    start: int
    end: int

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def aliases(self) -> int:
        return sum(map(is_alias, set(self.cells)))

    @cached_property
    def is_data(self) -> bool:
        """A name is no address or time. It may be a year, but not every name is, and none repeats."""
        numbers = list(filter(patterns.is_number, self.filled))
        return (
            any(patterns.is_endpoint(cell) or patterns.is_time(cell) for cell in self.filled)
            or len(numbers) == len(self.filled)
            or (len(set(numbers)) < len(numbers) and 2 * len(numbers) > len(self.filled))
            or known_names(self.cells) is not None
        )


def find_layout(data: bytes) -> tuple[Layout, int]:
    """The layout, and where the first row begins."""
    head = data[:_SAMPLE_BYTES]
    if len(data) > _SAMPLE_BYTES:
        head = head[: head.rfind(b"\n") + 1]
    if not head:
        raise AtenaError(f"the first line is longer than the limit of {_SAMPLE_BYTES // 1000} kB")
    text = head.decode(errors="ignore").replace("\0", "")
    delimiter = _delimiter(text)
    reader = csv.reader(io.StringIO(text.replace(" \n", "\n")), delimiter=delimiter, skipinitialspace=True)
    rows, start = [], 0
    for cells in islice(reader, _SAMPLE_ROWS):
        check_shape(0, len(cells))
        rows.append(_SampledRow([cell.strip() for cell in cells], start, reader.line_num))
        start = reader.line_num
    rows = [row for row in rows if row.filled]
    if not rows:
        raise AtenaError(_NOT_A_TABLE)
    width = Counter(len(row.cells) for row in _wide(rows)).most_common(1)[0][0]
    top = _top_row(rows, width)
    body = [row for row in rows if row.start > top.start]
    if not (_is_table(top, body, width, delimiter) or (delimiter != " " and _parts_evenly(text, delimiter))):
        raise AtenaError(_NOT_A_TABLE)
    if top.is_data:
        return Layout(delimiter, known_names(top.cells) or list(map(unnamed, range(len(top.cells))))), 0
    lines = head.splitlines(keepends=True)
    header = b"".join(lines[top.start : top.end]).rstrip(b"\n")
    return Layout(delimiter, _fitted_names(top, body, width), header), sum(map(len, lines[: top.end]))


def _delimiter(text: str) -> str:
    """That of the first line of the table, unless another parts the rows far more evenly."""
    lines = [line for line in re.sub('"[^"\n]*"|["\']', "x", text).split("\n")[:_SAMPLE_ROWS] if line.strip()]
    marks = [sum(map(line.count, _DELIMITERS)) for line in lines] or [0]
    usual = median(marks)
    # A title or a note above the table has fewer marks than the rows.
    first = next((line for line, count in zip(lines, marks, strict=False) if count > usual / 3), "")
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_DELIMITERS)
    try:
        sniffed = sniffer.sniff(first, _DELIMITERS).delimiter if usual else " "
    except csv.Error:
        sniffed = " "
    even = [mark for mark in _DELIMITERS if _parts_evenly(text, mark)]
    return even[0] if even and sniffed not in even and not _names_columns(first, sniffed) else sniffed


def _parts_evenly(text: str, delimiter: str) -> bool:
    """Whether every row, from the first on, has as many cells. The last may be cut off."""
    rows = islice(csv.reader(io.StringIO(text), delimiter=delimiter), _SAMPLE_ROWS)
    widths = [len(cells) for cells in rows if cells][:-1]
    return len(widths) >= _FEWEST_EVEN_ROWS and min(widths) == max(widths) > 1


def _names_columns(line: str, delimiter: str) -> bool:
    return sum(map(is_alias, line.split(delimiter))) >= 3


def _wide(rows: list[_SampledRow]) -> list[_SampledRow]:
    return [row for row in rows if len(row.filled) > 1] or rows


def _top_row(rows: list[_SampledRow], width: int) -> _SampledRow:
    """The header or, where there is none, the first row. Titles and group names fill fewer cells."""
    usual = median(len(row.filled) for row in _wide(rows))
    full = [row for row in rows if len(row.cells) >= width - 1 and len(row.filled) > usual / 2] or rows
    first_data = next((row for row in full if row.is_data), rows[-1])
    named = max((row for row in rows if row.start <= first_data.start), key=lambda row: row.aliases)
    if named.aliases >= 3 and not named.is_data:
        return named
    return next((row for row in full if len(row.cells) >= width), full[0]) if full[0].is_data else full[0]


def _is_table(top: _SampledRow, body: list[_SampledRow], width: int, delimiter: str) -> bool:
    if top.aliases >= 3 and 2 * top.aliases > len(top.cells) * (delimiter == " "):
        return True
    even = [row.cells for row in ([top] if top.is_data else []) + body if len(row.cells) == width]
    has_values = any(
        any(column) and all(patterns.is_value(cell) for cell in column if cell)
        for column in zip(*even, strict=True)
    )
    if width == 1 or delimiter == " ":
        # Any text splits at spaces, so only a column of values tells a table from prose.
        return has_values and len(even) >= 0.8 * len(body) and abs(len(top.cells) - width) <= (width > 1)
    if has_values:
        return len(top.cells) > 1 and 3 * len(even) >= len(_wide(body))
    return len(top.cells) > 1 and all(map(_is_name, top.filled)) and len(even) >= 0.7 * len(body)


def _is_name(cell: str) -> bool:
    """No part of a sentence or of a program."""
    words = len(cell.split())
    is_sentence = words > _LONGEST_NAME or (words > 1 and cell.endswith((".", "!")))
    return not is_sentence and cell.count("(") == cell.count(")") and not re.search("[<>{}=]", cell)


def _fitted_names(header: _SampledRow, body: list[_SampledRow], width: int) -> list[str]:
    """The names, allowing for a separator at the end of only the header or only the rows."""
    names = header.cells
    if len(names) > width and not any(names[width:]):
        return names[:width]
    if "frame.time" in names:  # its comma widens every row
        return names
    if len(names) == width - 1 and [row.cells[0] for row in body[:2]] == ["1", "2"] and body[0].cells[-1]:
        return names if any(map(is_wireshark_field, names)) else ["", *names]  # R's row numbers
    if len(names) < width and not any(any(row.cells[len(names) :]) for row in body):
        return names + [""] * (width - len(names))
    return names
