"""A list of sets, and the display that shows one. A set is put into words only when it is looked at."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Self, overload

import numpy as np

from atena_models.engine.conditions import AllOf, Condition, describe, passes
from atena_models.engine.display import Display, Itemset
from atena_models.engine.grouping import COUNT, Ids
from atena_models.engine.selection import SAMPLE_ROWS, Selection
from atena_models.engine.sheet import Sheet
from atena_models.engine.vector import Floats
from atena_parsers.column import Column, Kind, Mask, Rows
from atena_parsers.table import Rowwise, Source, Table

Conditions = tuple[Condition, ...]


@dataclass(frozen=True, eq=False)
class Itemsets(Sequence[Itemset]):
    sizes: Ids
    conditions: Callable[[int], Conditions]
    # Given ascending rows: for each time that a set holds one, its place among them, and the set.
    members: Callable[[Rows], tuple[Ids, Ids]]
    fingerprint: Hashable
    measures: Mapping[str, Floats] = field(default_factory=dict)  # further columns

    @classmethod
    def of(cls, table: Table, sets: Sequence[Itemset], **measures: Floats) -> Self:
        def holding(rows: Rows) -> Mask:
            held = np.array([passes(table, AllOf(s.conditions), rows) for s in sets], np.bool_)
            return held.reshape(len(sets), len(rows))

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

    def __iter__(self) -> Iterator[Itemset]:
        return (_Unspelled(self, index, size) for index, size in enumerate(self.sizes.tolist()))


class _Unspelled(Itemset):
    """Lets a caller add up a million sizes without spelling out a million conditions."""

    def __init__(self, sets: Itemsets, index: int, size: int) -> None:
        self.__dict__.update(sets=sets, index=index, size=size)

    @property
    def conditions(self) -> Conditions:
        sets: Itemsets = self.__dict__["sets"]
        return sets.conditions(self.__dict__["index"])


@dataclass(frozen=True, eq=False, kw_only=True)
class SetList(Display):
    """The selection is the set that the operator was given."""

    sets: Itemsets  # type: ignore[assignment]

    @cached_property
    def fingerprint(self) -> Hashable:
        return self.sets.fingerprint

    @cached_property
    def sheet(self) -> Sheet:
        return self.sheet_with()

    def sheet_with(self, **measures: Floats) -> Sheet:
        """A row a set, with a further column for each of `measures`."""
        numbers = np.arange(1, len(self.sets) + 1)
        columns: dict[str, Source] = {
            "set": Column.coded(numbers, numbers, Kind.NUMBER),
            "predicates": Rowwise(self._predicates),
            COUNT: Column.of(self.sets.sizes, Kind.NUMBER),
        }
        for name, values in {**self.sets.measures, **measures}.items():
            columns[name] = Column.of(values.round(3), Kind.NUMBER)
        table = Table(len(numbers), columns, list(columns), is_network=False)
        return Sheet(table, numbers - 1, table.shown)

    def _predicates(self, indexes: Rows) -> Column:
        texts = [describe(AllOf(self.sets.conditions(index))) or "all rows" for index in indexes.tolist()]
        return Column.of(texts, Kind.PROSE)


def selected(whole: Selection, conditions: Conditions) -> Selection:
    """The rows of the whole that meet the conditions."""
    return whole.where(*conditions) if conditions else whole
