"""`superset`: the smallest sets that hold this one and more.

Each predicate can be loosened in steps, the last of which drops it. A row's *need* says, for each
predicate, how many steps let the row in. A superset is then a number of steps for each predicate.
"""

import heapq
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from atena_models.engine.conditions import AllOf, passes
from atena_models.engine.itemsets import Conditions, Itemset, Itemsets
from atena_models.engine.operations import Filter
from atena_models.engine.selection import Selection
from atena_models.engine.sets.bins import PREFIXES
from atena_models.engine.sets.predicates import Predicate, predicates, shifted, term_of
from atena_parsers.arrays import Ids, paired_ids, representatives
from atena_parsers.errors import AtenaError
from atena_parsers.table import Table

Steps = NDArray[np.uint8]
MOST_SUPERSETS = 100


def superset(selection: Selection, k: int) -> Itemsets:
    table = selection.table
    if not selection.own_conditions:
        raise AtenaError("superset: this display already holds all rows; filter or open a set first")
    if k > MOST_SUPERSETS:
        raise AtenaError(f"superset lists at most {MOST_SUPERSETS} sets, not {k:,}")
    ladders = [loosenings(table, part) for part in predicates(table, selection.own_conditions)]
    sets = []
    for size, steps in _smallest(*_needs(selection.whole, ladders), k):
        conditions = (c for ladder, step in zip(ladders, steps, strict=True) for c in ladder[step])
        sets.append(Itemset(tuple(dict.fromkeys(conditions)), size))
    return Itemsets.of(selection.whole, sets)


def loosenings(table: Table, part: Predicate) -> list[Conditions]:
    """The predicate, then wider subnets or a span three times as wide, then nothing."""
    attr, wider = str(part.attr), list[Conditions]()
    if network := part.network:
        prefixes = (prefix for prefix in PREFIXES[network.version] if prefix < network.prefixlen)
        wider = [(Filter(attr, "in", str(network.supernet(new_prefix=prefix))),) for prefix in prefixes]
    elif part.lower and part.upper and part.width:
        dictionary = table.column(attr).dictionary
        moves = (part.lower, -part.width), (part.upper, part.width)
        wider = [
            tuple(Filter(attr, b.filter.cmp, term_of(dictionary, shifted(b.value, by))) for b, by in moves)
        ]
    return [part.conditions, *wider, ()]


def _needs(whole: Selection, ladders: list[list[Conditions]]) -> tuple[Steps, Ids]:
    """The distinct needs, a row each, and how many of the table's rows have each."""
    needs = np.zeros((len(ladders), len(whole)), np.uint8)
    ids: Ids = np.zeros(len(whole), np.int32)
    count = min(len(whole), 1)
    for steps, ladder in zip(needs, ladders, strict=True):
        for conditions in ladder[:-1]:
            steps += ~passes(whole.table, AllOf(conditions), whole.rows)
        ids, count = paired_ids(ids, count, steps, len(ladder))
    return needs[:, representatives(ids, count)].T, np.bincount(ids, minlength=count)


def _smallest(needs: Steps, rows: Ids, k: int) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Best first. Each set is reached by the fewest steps that give its rows, so none comes twice."""
    steps = (0,) * needs.shape[1]
    waiting: list[tuple[int, tuple[int, ...]]] = []
    seen = {steps}
    for _ in range(k):
        for wider in _next_wider(needs, np.array(steps, np.uint8)):
            if (key := tuple(wider.tolist())) not in seen:
                seen.add(key)
                heapq.heappush(waiting, (int(rows[(needs <= wider).all(axis=1)].sum()), key))
        if not waiting:
            return
        size, steps = heapq.heappop(waiting)
        yield size, steps


def _next_wider(needs: Steps, steps: Steps) -> Iterator[Steps]:
    """The least loosenings that let in some further row."""
    wider = np.maximum(needs[(needs > steps).any(axis=1)], steps)
    wider = wider[np.argsort(wider.sum(axis=1))]
    while len(wider):
        yield wider[0]
        wider = wider[(wider < wider[0]).any(axis=1)]
