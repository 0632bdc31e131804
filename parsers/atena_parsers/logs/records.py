"""Named columns of cells as a file holds them, before any of them has a meaning."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from atena_parsers.column import Rows
from atena_parsers.logs.limits import check_column, check_shape
from atena_parsers.logs.sparse import packed, stacked, unpacked
from atena_parsers.logs.values.numbers import Comma
from atena_parsers.memory import Room
from atena_parsers.text import printable

NULL_TEXTS = ("", "-", "(empty)")
_WORKING_BYTES = 250  # a row, beyond a second copy of its cells: its attributes and a session's displays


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
        columns = {
            name: packed(unpacked(cells).take(pa.array(rows, pa.int64())))
            for name, cells in self.columns.items()
        }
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
    sizes = [part.size for part in parts]
    check_shape(sum(sizes), len(names))
    commas = {part.comma for part in parts}
    return Records(
        sum(sizes),
        {name: stacked([part.columns.get(name) for part in parts], sizes) for name in names},
        ", ".join(dict.fromkeys(kind for part in parts for kind in part.format.split(", "))),
        tuple(warning for part in parts for warning in part.warnings),
        Comma.LIST if commas == {Comma.MAYBE_LIST, Comma.LIST} else parts[0].comma,
        parts[0].zone if len({part.zone for part in parts}) == 1 else "",
    )


def quoted(text: str) -> str:
    return f"'{printable(text[:60])}'"
