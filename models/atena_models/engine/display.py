"""A display is a selection of rows, shown as they are, in groups, or as a list of sets."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from atena_models.engine.conditions import AllOf, Condition, describe
from atena_models.engine.grouping import Grouping, Groups
from atena_models.engine.selection import Selection
from atena_models.engine.sheet import Sheet
from atena_parsers.column import Column, Kind
from atena_parsers.table import Table


@dataclass(frozen=True)
class Itemset:
    """One result of a set operation: the rows of the whole that meet all of `conditions`."""

    conditions: tuple[Condition, ...]
    size: int


@dataclass(frozen=True, eq=False)
class Display:
    selection: Selection
    grouping: Grouping = field(default_factory=Grouping)
    sets: tuple[Itemset, ...] | None = None

    def __len__(self) -> int:
        """The rows under the display, however it shows them."""
        return len(self.selection)

    @property
    def table(self) -> Table:
        return self.selection.table

    @cached_property
    def groups(self) -> Groups | None:
        return Groups(self.table, self.selection.rows, self.grouping) if self.grouping else None

    @property
    def is_empty(self) -> bool:
        return not (len(self) if self.sets is None else self.sets)

    @cached_property
    def fingerprint(self) -> Hashable:
        """Equal for displays that show the same thing."""
        if self.sets is not None:
            return frozenset(frozenset(itemset.conditions) for itemset in self.sets)
        return self.selection.fingerprint, frozenset(self.grouping.keys), frozenset(self.grouping.aggregates)

    @cached_property
    def sheet(self) -> Sheet:
        if self.sets is not None:
            return _sheet_of_sets(self.sets)
        if self.groups is not None:
            return Sheet(self.groups.table, self.groups.order, self.groups.table.shown)
        return Sheet(self.table, self.selection.rows, self.table.shown)


def _sheet_of_sets(sets: tuple[Itemset, ...]) -> Sheet:
    columns = {
        "set": Column.of(np.arange(1, len(sets) + 1), Kind.NUMBER),
        "predicates": Column.of([describe(AllOf(s.conditions)) or "all rows" for s in sets], Kind.PROSE),
        "count": Column.of([s.size for s in sets], Kind.NUMBER),
    }
    table = Table(len(sets), columns, list(columns), is_network=False)
    return Sheet(table, np.arange(len(sets)), table.shown)
