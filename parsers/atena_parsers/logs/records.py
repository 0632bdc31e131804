"""Named columns of cells as a file holds them, before any of them has a meaning."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cache
from itertools import islice

import pyarrow as pa

from atena_parsers.column import Rows
from atena_parsers.logs.limits import check_column, check_shape
from atena_parsers.logs.sparse import is_packed, packed, taken, unpacked
from atena_parsers.memory import Room

NULL_TEXTS = ("", "-", "(empty)")
_BATCH_ROWS = 2_000
_WORKING_BYTES = 250  # a row, beyond a second copy of its cells: its attributes and a session's displays


class Comma(Enum):
    """What a comma between digits most likely means in a file."""

    LIST = "list"
    MAYBE_LIST = "maybe list"  # a list, except in a port or length of a packet with one IP header
    THOUSANDS = "thousands"
    DECIMAL = "decimal"
    EITHER = "either"  # thousands or decimal: semicolons and tabs leave both open


@dataclass(frozen=True)
class Records:
    size: int
    columns: Mapping[str, pa.ChunkedArray]  # text, numbers or booleans; packed if sparse
    format: str
    warnings: tuple[str, ...] = ()
    comma: Comma = Comma.LIST
    zone: str = ""  # of a separate date and time, where the format defines it

    def take(self, rows: Rows) -> "Records":
        """A copy of the given rows, which holds on to none of the others."""
        columns = {name: packed(taken(cells, rows)) for name, cells in self.columns.items()}
        return replace(self, size=len(rows), columns=columns)


def unnamed(position: int) -> str:
    return f"column{position + 1}"


def distinct_names(names: Iterable[str]) -> list[str]:
    """Trimmed names, with one made up for each that is missing or repeated."""
    taken: dict[str, None] = {}
    for position, typed in enumerate(names):
        name = " ".join(typed.split()) or unnamed(position)
        while name in taken:
            name += f".{position + 1}"
        taken[name] = None
    return list(taken)


def records_of_rows(rows: Iterable[Mapping[str, str | None]], format: str) -> Records:
    """Records of rows that each name their own cells."""
    remaining = iter(rows)
    parts = []
    while batch := list(islice(remaining, _BATCH_ROWS)):
        cells: dict[str, list[str | None]] = {}
        for place, row in enumerate(batch):
            for name, text in row.items():
                if name not in cells:
                    check_shape(0, len(cells) + 1)
                    cells[name] = [None] * len(batch)
                cells[name][place] = text
        columns = {name: packed(pa.chunked_array([text_array(texts)])) for name, texts in cells.items()}
        parts.append(Records(len(batch), columns, format))
    return concatenated(parts) if parts else Records(0, {}, format)


def text_array(texts: Sequence[str | None]) -> pa.Array:
    try:
        return pa.array(texts, pa.string())
    except UnicodeEncodeError:  # JSON and Python allow half a surrogate pair; Arrow does not
        return pa.array([text and text.encode(errors="backslashreplace") for text in texts], pa.string())


def gathered(name: str, pieces: Iterable[Records], share: Callable[[], float]) -> Records:
    """All the pieces as one, if they fit. `share` tells how much of the input has been read."""
    parts, rows, room = [], 0, Room(name)
    sizes: Counter[str] = Counter()
    for piece in pieces:
        parts.append(piece)
        rows += piece.size
        sizes.update({column: cells.get_total_buffer_size() for column, cells in piece.columns.items()})
        check_shape(rows, len(sizes))
        check_column(max(sizes.values(), default=0))
        room.check(sizes.total() + rows * _WORKING_BYTES, share())
    return concatenated(parts)


def concatenated(parts: Sequence[Records]) -> Records:
    """The rows of all parts, under the columns of any."""
    if len(parts) == 1:
        return parts[0]
    names = list(dict.fromkeys(name for part in parts for name in part.columns))
    size = sum(part.size for part in parts)
    check_shape(size, len(names))
    longest = max(part.size for part in parts)
    nulls = cache(lambda type: pa.nulls(longest, type))  # shared, so that a rare column costs no memory
    columns = {}
    for name in names:
        stored = {place: part.columns[name] for place, part in enumerate(parts) if name in part.columns}
        pieces = {place: unpacked(cells) for place, cells in stored.items()}
        type = common_type(pieces.values())
        chunks: list[pa.Array] = []
        for place, part in enumerate(parts):
            is_empty = place not in pieces or pieces[place].null_count == part.size
            chunks += [nulls(type)[: part.size]] if is_empty else pieces[place].cast(type).chunks
        cells = pa.chunked_array(chunks, type)
        columns[name] = packed(cells) if all(map(is_packed, stored.values())) else cells
    return Records(
        size,
        columns,
        ", ".join(dict.fromkeys(kind for part in parts for kind in part.format.split(", "))),
        tuple(warning for part in parts for warning in part.warnings),
        Comma.LIST if {Comma.MAYBE_LIST, Comma.LIST} == {part.comma for part in parts} else parts[0].comma,
        parts[0].zone if len({part.zone for part in parts}) == 1 else "",
    )


def common_type(columns: Iterable[pa.ChunkedArray]) -> pa.DataType:
    """The type that all the columns have, or else text, which any cell can be read from."""
    types = {cells.type for cells in columns if cells.null_count < len(cells)}
    return types.pop() if len(types) == 1 else pa.string()
