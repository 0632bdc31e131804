"""`facet`: one subset for each combination of values."""

from collections.abc import Callable, Mapping
from functools import cache, partial

import numpy as np

from atena_models.engine.display import Display
from atena_models.engine.grouping import memberships
from atena_models.engine.itemsets import Conditions, Itemsets
from atena_models.engine.selection import Selection
from atena_models.engine.sets.bins import Bins, bins_for
from atena_models.engine.sets.predicates import conditions_of, narrowed, predicates
from atena_parsers.arrays import (
    Ids,
    dense_ids,
    factorize,
    grouped_order,
    in_order_of_appearance,
    representatives,
)
from atena_parsers.column import Column, Rows
from atena_parsers.table import Table

Cutter = Callable[[tuple[Column, ...]], Bins]  # given an attribute's ends at some rows


class Combinations:
    """The combinations of cells that some rows have, numbered in no set order."""

    def __init__(self, table: Table, rows: Rows, cutters: Mapping[str, Cutter]) -> None:
        self.rows = rows  # a row stands here twice if its two ends fall into different cells
        self.bins: list[Bins] = []
        self.cells: list[Ids] = []  # by attribute, for each of `rows`
        for attr, cut in cutters.items():
            ends = table.ends_at(attr, self.rows)
            self.bins.append(bins := cut(ends))
            binned = tuple(Column(bins.of_code.take(end.codes), end.dictionary) for end in ends)  # type: ignore[arg-type]
            positions, key = memberships(binned)
            if positions is not None:
                self.rows, self.cells = self.rows[positions], [cells[positions] for cells in self.cells]
            self.cells.append(key.codes)
        self.ids, count = dense_ids(self.cells[0], self.bins[0].count)
        for bins, cells in zip(self.bins[1:], self.cells[1:], strict=True):
            self.ids, count = _renumbered(self.ids.astype(np.int64) * bins.count + cells, count * bins.count)
        self.sizes = np.bincount(self.ids, minlength=count)
        self.examples = representatives(self.ids, count)  # of each combination, one place in `rows`

    def cells_of(self, combination: int) -> list[int]:
        return [int(cells[self.examples[combination]]) for cells in self.cells]


def _renumbered(keys: Ids, space: int) -> tuple[Ids, int]:
    if space <= 8 * len(keys):
        return dense_ids(keys, space)
    ids, distinct = factorize(keys)  # sorting beats hashing where nearly every key differs
    return ids, len(distinct)


def facet(selection: Selection, attrs: tuple[str, ...]) -> Itemsets:
    """In the order of the first attribute's ranges if it is cut into ranges; otherwise largest first."""
    table = selection.table
    found = Combinations(table, selection.rows, {attr: partial(bins_for, table, attr) for attr in attrs})
    order = _order(found)
    parts = predicates(table, selection.own_conditions)
    kept = conditions_of(part for part in parts if part.attr not in attrs)

    @cache
    def stated(position: int, cell: int) -> Conditions:
        earlier = conditions_of(part for part in parts if part.attr == attrs[position])
        return narrowed(table, earlier, found.bins[position].filters(cell))

    def conditions(index: int) -> Conditions:
        return sum(map(stated, range(len(attrs)), found.cells_of(order[index])), kept)

    def members(rows: Rows) -> tuple[Ids, Ids]:
        place_of_row, index_of = np.full(len(table), -1), np.empty(len(order), np.intp)
        place_of_row[rows], index_of[order] = np.arange(len(rows)), np.arange(len(order))
        places = place_of_row.take(found.rows)
        held = np.flatnonzero(places >= 0)
        return places[held], index_of[found.ids[held]]

    splits = len(order) != 1
    fingerprint = (selection.fingerprint, frozenset(attrs)) if splits else Display(selection).fingerprint
    return Itemsets(found.sizes[order], conditions, members, fingerprint)


def _order(found: Combinations) -> Ids:
    """Ties go to the set that appears first, which no reader's numbering of values can change."""
    order = found.ids[in_order_of_appearance(found.ids)[1]]
    order = order[grouped_order(found.sizes.max(initial=0) - found.sizes[order])]
    return order[grouped_order(found.cells[0][found.examples[order]])] if found.bins[0].are_spans else order
