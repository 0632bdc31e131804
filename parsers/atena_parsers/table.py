"""The table that every reader returns and the engine explores."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, partial

import numpy as np

from atena_parsers.column import Column, Kind, Rows, unified
from atena_parsers.errors import AtenaError
from atena_parsers.schema import ALIASES, EITHER_END


@dataclass(frozen=True)
class Lazy:
    """A column that is built whole on first use, from the table that holds it."""

    build: Callable[["Table"], Column]


@dataclass(frozen=True)
class Rowwise:
    """A lazy column that can be built for a few rows at the cost of those rows alone."""

    build: Callable[[Rows], Column]


Source = Column | Lazy | Rowwise


@dataclass(frozen=True)
class Frame:
    """One packet as it was captured."""

    link_type: int
    data: bytes


@dataclass(frozen=True)
class Provenance:
    """Where a table came from, and what its reader has to tell."""

    name: str = "table"
    format: str = "table"
    warnings: tuple[str, ...] = ()  # damage, malformed rows: always shown
    mapping: tuple[tuple[str, str], ...] = ()  # (attribute, the log column that it was read from)
    frame: Callable[[int], Frame] | None = None  # a row's packet, for captures
    left_out: int = 0  # rows of the files that a window did not keep


class Table:
    """Immutable named columns of equal length.

    `shown` are the columns that are printed: on a network table the twelve attributes, then a log's
    other columns. The rest of `sources` are derived attributes.
    """

    def __init__(
        self,
        size: int,
        sources: Mapping[str, Source],
        shown: Sequence[str],
        *,
        is_network: bool,
        provenance: Provenance | None = None,
    ) -> None:
        self.size = size
        self.sources = dict(sources)
        self.shown = tuple(shown)
        self.is_network = is_network
        self.provenance = provenance or Provenance()
        self.either_end = EITHER_END if is_network else {}
        self._ends: dict[str, tuple[Column, ...]] = {}

    def __len__(self) -> int:
        return self.size

    @cached_property
    def rows(self) -> Rows:
        """All of them. Given this very array, `column_at` and `ends_at` copy nothing."""
        return np.arange(self.size)

    @property
    def attributes(self) -> tuple[str, ...]:
        """Every name that an operation can use."""
        return tuple(dict.fromkeys([*self.shown, *self.either_end, *self.sources]))

    def resolve(self, name: str) -> str:
        """The attribute that a typed name stands for."""
        if name in self.sources or name in self.either_end:
            return name
        known = {column.casefold(): a for a, column in self.provenance.mapping if a in self.sources}
        known |= (ALIASES if self.is_network else {}) | {a.casefold(): a for a in self.attributes}
        if attribute := known.get(name.casefold()):
            return attribute
        close = get_close_matches(name.casefold(), known, n=1)
        hint = f"did you mean {known[close[0]]}?" if close else f"choose from {', '.join(self.shown[:20])}"
        raise AtenaError(f"no attribute named {name!r}; {hint}")

    def column(self, name: str) -> Column:
        source = self.sources[name]
        if not isinstance(source, Column):
            source = source.build(self) if isinstance(source, Lazy) else source.build(self.rows)
            self.sources[name] = source
        return source

    def column_at(self, name: str, rows: Rows) -> Column:
        """The given rows of a column. Its dictionary may be its own: compare values, not codes."""
        source = self.sources[name]
        if isinstance(source, Rowwise) and 2 * len(rows) < self.size:
            return source.build(rows)
        return self._at(self.column(name), rows)

    def ends(self, name: str) -> tuple[Column, ...]:
        """An attribute's one column, or the two of `host`, `port` or `mac` over one dictionary."""
        if name not in self.either_end:
            return (self.column(name),)
        if name not in self._ends:
            self._ends[name] = tuple(unified(*map(self.column, self.either_end[name])))
        return self._ends[name]

    def ends_at(self, name: str, rows: Rows) -> tuple[Column, ...]:
        if name not in self.either_end:
            return (self.column_at(name, rows),)
        return tuple(self._at(end, rows) for end in self.ends(name))

    def _at(self, column: Column, rows: Rows) -> Column:
        return column if len(rows) == self.size and rows is self.rows else column.take(rows)

    def kind(self, name: str) -> Kind:
        """What an attribute holds, without building it where that can be avoided."""
        name = self.either_end.get(name, (name,))[0]
        source = self.sources[name]
        if isinstance(source, Column):
            return source.kind
        return self.column_at(name, np.arange(min(self.size, 1))).kind

    def take(self, rows: Rows) -> "Table":
        """A table of the given rows. Derived attributes keep the values that they have in the whole."""
        sources = {name: Lazy(partial(self._taken, name, rows)) for name in self.sources}
        provenance = Provenance(self.provenance.name, self.provenance.format)
        return Table(len(rows), sources, self.shown, is_network=self.is_network, provenance=provenance)

    def _taken(self, name: str, rows: Rows, _: "Table") -> Column:
        return self.column_at(name, rows).compacted()
