"""The result of a set operation. A set is put into words only when it is looked at."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Self, overload

import numpy as np
from numpy.typing import NDArray

from atena_models.engine.conditions import AllOf, Condition, passes
from atena_models.engine.selection import SAMPLE_ROWS, Selection
from atena_parsers.arrays import Ids
from atena_parsers.column import Mask, Rows

Conditions = tuple[Condition, ...]


@dataclass(frozen=True)
class Itemset:
    """One result of a set operation: the rows of the whole that meet all of `conditions`."""

    conditions: tuple[Condition, ...]
    size: int


@dataclass(frozen=True, eq=False)
class Itemsets(Sequence[Itemset]):
    sizes: Ids
    conditions: Callable[[int], Conditions]
    # Given ascending rows: for each time that a set holds one, its place among them, and the set.
    members: Callable[[Rows], tuple[Ids, Ids]]
    fingerprint: Hashable
    measures: Mapping[str, NDArray[np.float64]] = field(default_factory=dict)  # further columns

    @classmethod
    def of(cls, whole: Selection, sets: Sequence[Itemset], **measures: NDArray[np.float64]) -> Self:
        table = whole.table

        def holding(rows: Rows) -> Mask:
            held = np.array([passes(table, AllOf(s.conditions), rows) for s in sets], np.bool_)
            return held.reshape(len(sets), len(rows)) & whole.includes(rows)  # hidden rows are in no set

        # In a small table, testing a condition costs the same for all rows as for a few.
        everywhere = cache(lambda: holding(np.arange(len(table))))

        def members(rows: Rows) -> tuple[Ids, Ids]:
            indexes, places = (
                everywhere()[:, rows] if len(table) <= SAMPLE_ROWS else holding(rows)
            ).nonzero()
            return places, indexes

        sizes = np.array([itemset.size for itemset in sets], np.intp)
        fingerprint = frozenset(frozenset(itemset.conditions) for itemset in sets)
        return cls(sizes, lambda index: sets[index].conditions, members, fingerprint, measures)

    def __len__(self) -> int:
        return len(self.sizes)

    @overload
    def __getitem__(self, index: int) -> Itemset: ...
    @overload
    def __getitem__(self, index: slice) -> list[Itemset]: ...
    def __getitem__(self, index: int | slice) -> Itemset | list[Itemset]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        return Itemset(self.conditions(range(len(self))[index]), int(self.sizes[index]))
