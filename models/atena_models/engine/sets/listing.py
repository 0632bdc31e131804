"""The display that shows a list of sets."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from atena_models.engine.conditions import describe_all
from atena_models.engine.display import Display
from atena_models.engine.grouping import COUNT
from atena_models.engine.itemsets import Itemsets
from atena_models.engine.sheet import Sheet
from atena_models.engine.vector import Floats
from atena_parsers.column import Column, Kind, Rows
from atena_parsers.table import Rowwise, Source, Table


@dataclass(frozen=True, eq=False, kw_only=True)
class SetList(Display):
    """The selection is the set that the operator was given."""

    sets: Itemsets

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
        texts = [describe_all(self.sets.conditions(index)) for index in indexes.tolist()]
        return Column.of(texts, Kind.PROSE)
