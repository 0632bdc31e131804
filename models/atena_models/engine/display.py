"""A display is a selection of rows, shown as they are, in groups, or as a list of sets."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property

from atena_models.engine.grouping import Grouping, Groups
from atena_models.engine.itemsets import Itemsets
from atena_models.engine.selection import Selection
from atena_models.engine.sheet import Sheet
from atena_parsers.table import Table


@dataclass(frozen=True, eq=False)
class Display:
    selection: Selection
    grouping: Grouping = field(default_factory=Grouping)
    sets: Itemsets | None = None  # only in a `sets.SetList`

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
        return self.selection.fingerprint, frozenset(self.grouping.keys), frozenset(self.grouping.aggregates)

    @cached_property
    def sheet(self) -> Sheet:
        if self.groups is not None:
            return Sheet(self.groups.table, self.groups.order, self.groups.table.shown)
        return Sheet(self.table, self.selection.rows, self.table.shown)
