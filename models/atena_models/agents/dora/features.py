"""What the agent sees: numbers on each attribute, on the sets that it could open, and on the session.

None of them is an address, a port or a column's position, so one network serves every table.
"""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from atena_models.agents.agent import SESSION_STEPS, Situation
from atena_models.agents.dora.aims import Aim, aims_of
from atena_models.agents.dora.cells import KIND_FEATURES, Cells, cells_of
from atena_models.engine.display import Display
from atena_models.engine.operations import Distribution, Facet, Neighbors, Open, Operation, Superset
from atena_models.engine.selection import Selection
from atena_models.engine.sets import SetList
from atena_models.engine.sets.predicates import predicates
from atena_models.engine.vector import Floats, log_share
from atena_models.rewards.familiarity import SETS_COUNTED
from atena_models.rewards.interestingness import HALF_SUPPORT_ROWS
from atena_models.rewards.rules import TINY_ROWS
from atena_parsers.arrays import Ids
from atena_parsers.column import Kind, Mask

OPERATORS = (Facet, Superset, Neighbors, Distribution)
_MADE_BY = (*OPERATORS, Open)
ATTRIBUTE_FEATURES = KIND_FEATURES + 8 + 2 * 4
SET_FEATURES = 2 * 4 + 8
STATE_FEATURES = 2 * len(_MADE_BY) + 6 + 2 * 6
# The places among the features of the familiarity that a step would add, for each aim.
SET_PROMISES, FACET_PROMISES = [0, 1, 4], [-8, -7, -4]
_BEST_BY_EACH = 3


class Sight:
    """One situation. The first set of targets is the analyst's; any others are training's secret."""

    def __init__(self, situation: Situation, slots: int, most_sets: int) -> None:
        self.session, self._steps_left = situation.session, situation.steps_left
        self.display, self.selection = self.session.display, self.session.display.selection
        self._rows_shown = Display(self.selection)
        self.cells = cells_of(self.selection.whole, slots)
        given = situation.scorer.familiarities
        self.aims = aims_of(self.cells, given[0].targets if given else np.empty(0, np.intp))
        displays = [node.display for node in self.session.nodes]
        self._opened = [display for display in displays[1:] if display.sets is None]
        self._credits = [
            (aim.credit(displays), aim.credit([displays[0], *self._opened])) for aim in self.aims
        ]
        self._profile = self.selection.remembered(_profile, self.cells)
        self._offer = None
        if isinstance(self.display, SetList) and len(self.display.sets):
            self._offer = self.selection.remembered(_offer, self.display, self.cells, self.aims, most_sets)
        self.uses = Counter(node.operation for node in self.session.nodes)
        self._tried_here = {
            node.operation
            for node in self.session.nodes
            if node.parent and node.parent.display.selection.fingerprint == self.selection.fingerprint
        }

    @property
    def offered(self) -> Ids:
        """The sets on display that the agent considers opening, counted from 0."""
        return np.empty(0, np.intp) if self._offer is None else self._offer.indexes

    def can(self, operation: Operation) -> bool:
        """Whether an operator has something to work on. It may still find nothing."""
        match operation:
            case Facet((attr,)):
                return attr in self._profile.splitting
            case Neighbors(attr):
                return attr in self._profile.stepping
        return bool(self.selection.own_conditions)

    def is_worth_trying(self, operation: Operation) -> bool:
        return operation not in self._tried_here and self.can(operation)

    def attributes(self) -> Floats:
        attrs = self.cells.attributes
        if not attrs:
            return np.zeros((0, ATTRIBUTE_FEATURES))
        used = [min(self.uses[Facet((attr,))] / 2, 1) for attr in attrs]
        promises = [
            self._promises(aim, opened) for aim, (_, opened) in zip(self.aims, self._credits, strict=True)
        ]
        return np.column_stack([self.cells.kinds, self._profile.features, used, *promises])

    def _promises(self, aim: Aim, credit: Floats) -> Floats:
        """By attribute: how much familiarity a facet's best set would add, would hold, and all would add."""
        inside = aim.precisions(self._rows_shown) > 0
        if not inside.any():
            return np.zeros((len(self.cells.attributes), 4))
        cells = aim.cells[:, inside]
        held, earned = self.cells.tally(cells), self.cells.tally(cells, credit[inside])
        familiarity = held**2 / np.maximum(self._profile.counts, 1)
        unopened = (familiarity - earned).clip(min=0)
        best, largest = self.cells.largest(np.stack([unopened, familiarity]))
        advance = _advance_of_best(best, credit.sum())
        promises = [best / len(aim), advance, largest / len(aim), self.cells.summed(unopened) / len(aim)]
        return np.asarray(np.sqrt(np.column_stack(promises).clip(max=1)))

    @cached_property
    def times_opened(self) -> Floats:
        """For each offered set, how often the session has opened its average row."""
        if self._offer is None:
            return np.empty(0)
        times = np.zeros(len(self.selection.table), np.uint16)
        for display in self._opened:
            times[display.selection.rows] += 1
        return self._offer.means(times.take(self._offer.rows))

    def worth_opening(self) -> Mask:
        """Not a set that was opened before, nor a handful of rows without a target among them."""
        if self._offer is None:
            return np.empty(0, np.bool_)
        sizes, whole = self._offer.sizes, len(self.selection.whole)
        is_old = (sizes[:, None] == [len(display) for display in self._opened]).any(axis=1)
        is_old &= self.times_opened >= 1
        _, with_targets = self._offer.members[0]
        matters: Mask = sizes >= min(TINY_ROWS, whole / 100)
        matters[with_targets] = True
        matters &= ~is_old & (sizes < whole)
        return matters

    def sets(self) -> Floats:
        offer = self._offer
        if offer is None:
            return np.zeros((0, SET_FEATURES))
        columns = []
        for aim, (_, opened), (places, sets) in zip(self.aims, self._credits, offer.members, strict=True):
            held, size = np.bincount(sets, minlength=len(offer.sizes)), max(len(aim), 1)
            precision, recall = held / offer.sizes, held / size
            unopened = np.bincount(sets, (precision[sets] - opened[places]).clip(min=0), len(held)) / size
            columns += [unopened, _advance_of_best(unopened, opened.sum() / size), precision, recall]
        return np.column_stack([*np.sqrt(columns), offer.features, self.times_opened.clip(max=2) / 2])

    def state(self) -> Floats:
        node, whole = self.session.current, self.selection.whole
        earlier = node.parent.operation if node.parent else None
        state = [
            *(type(operation) is kind for operation in (node.operation, earlier) for kind in _MADE_BY),
            min(self._steps_left / SESSION_STEPS, 1),
            min(len(node.path) / 8, 1),
            min(len(node.children) / 3, 1),
            min(len(self.selection.own_conditions) / 4, 1),
            log_share(len(self.selection), len(whole)),
            log_share(len(self.display.sets or ()), 1000),
        ]
        for aim, (listed, opened) in zip(self.aims, self._credits, strict=True):
            here, size = aim.precisions(self._rows_shown), max(len(aim), 1)
            state += [
                len(aim) > 0,
                log_share(len(aim), len(whole)),
                listed.sum() / size,
                opened.sum() / size,
            ]
            state += [math.sqrt(here.max(initial=0)), np.count_nonzero(here) / size]
        return np.array(state, np.float64)


def _advance_of_best(promises: Floats, earned: float) -> Floats:
    """For the best step alone, its share of all that would then be earned.

    A network is slow to tell 0.98 from 1, and in a large table the first step toward a target earns 0.001.
    """
    best = promises.max()
    return np.where(promises >= best - 1e-9, best / (best + earned + 1e-12), 0.0)


@dataclass(frozen=True)
class _Profile:
    counts: Ids
    features: Floats
    splitting: frozenset[str]
    stepping: frozenset[str]  # the attributes on which the selection can have neighbours


def _profile(selection: Selection, cells: Cells) -> _Profile:
    table, attrs, size = selection.table, cells.attributes, max(len(selection), 1)
    counts = cells.overall if selection is cells.whole else cells.counts(selection.rows)
    if not attrs:
        return _Profile(counts, np.empty(0), frozenset(), frozenset())
    parts = predicates(table, selection.own_conditions)
    pinned = {part.attr for part in parts if part.pins}
    shares, distinct = counts / size, cells.summed(np.sign(counts).astype(np.float64))
    bits = math.log2(1 + len(cells.whole))
    logs = np.log2(np.maximum(counts, 1) / size)
    overall_logs = np.log2(np.maximum(cells.overall, 1) / len(cells.whole))
    features = [
        np.log2(1 + distinct) / bits,
        distinct <= SETS_COUNTED,
        -cells.summed(shares * logs) / bits,
        cells.summed(shares * (logs - overall_logs)) / bits,
        cells.largest(shares),
        shares[cells.starts[:-1]],
        [attr in pinned for attr in attrs],
    ]
    ends = 1 + cells.kinds[:, -1]
    splitting = frozenset(attr for attr, many in zip(attrs, distinct > ends, strict=True) if many)
    # Another host's or another minute's rows are worth a look. The next protocol in the alphabet is not.
    ordered = {
        a for a in attrs if table.kind(a) is Kind.TIME or (a in pinned and table.kind(a) is not Kind.LABEL)
    }
    return _Profile(
        counts, np.column_stack(features).clip(-1, 1), splitting, frozenset(ordered if parts else ())
    )


@dataclass(frozen=True)
class _Offer:
    """The few sets of a list that the agent considers. All numbering is among these."""

    indexes: Ids
    sizes: Ids
    members: list[tuple[Ids, Ids]]  # by aim: places among its rows, and the sets that hold them
    rows: Ids  # a sample of the sets' rows
    owners: Ids
    features: Floats

    def means(self, values: Ids) -> Floats:
        return _means(self.owners, values, len(self.sizes))


def _means(owners: Ids, values: Ids | Floats, count: int) -> Floats:
    return np.bincount(owners, values, count) / np.maximum(np.bincount(owners, minlength=count), 1)


def _offer(selection: Selection, display: SetList, cells: Cells, aims: tuple[Aim, Aim], most: int) -> _Offer:
    """The sets that concentrate each aim, those whose rows are most unusual, and the first on display."""
    sizes, whole = display.sets.sizes, selection.whole
    rows, owners, rarity = selection.remembered(_sampled, display, cells)
    members = [display.sets.members(aim.rows) if len(aim) else (rows[:0], rows[:0]) for aim in aims]
    merits = [np.bincount(sets, minlength=len(sizes)) ** 2 / sizes for _, sets in members]
    merits.append(rarity * sizes / (sizes + HALF_SUPPORT_ROWS))
    best = [
        i for merit in merits for i in np.argsort(-merit, kind="stable")[:_BEST_BY_EACH].tolist() if merit[i]
    ]
    indexes = np.array(list(dict.fromkeys([*best, *range(min(most, len(sizes)))]))[:most])
    renumbered = np.full(len(sizes), -1)
    renumbered[indexes] = np.arange(len(indexes))

    def among_offered(places: Ids, sets: Ids) -> tuple[Ids, Ids]:
        kept = renumbered[sets] >= 0
        return places[kept], renumbered[sets[kept]]

    features = [
        np.log1p(sizes[indexes]) / math.log1p(len(whole)),
        sizes[indexes] / sizes.max(),
        (sizes[indexes] / max(len(selection), 1)).clip(max=1),
        1 / (1 + indexes),
        indexes < SETS_COUNTED,
        rarity[indexes],
        1 - display.sets.measures.get("distance", np.ones(len(sizes)))[indexes],
    ]
    offered = [among_offered(*pair) for pair in members]
    return _Offer(indexes, sizes[indexes], offered, *among_offered(rows, owners), np.column_stack(features))


def _sampled(selection: Selection, display: SetList, cells: Cells) -> tuple[Ids, Ids, Floats]:
    """Some rows of the sets on display, the set that holds each, and how unusual each set's rows are."""
    whole = selection.whole
    sample = whole.rows if len(whole.sample) == len(whole) else np.union1d(whole.sample, selection.sample)
    places, owners = display.sets.members(sample)
    surprise = 1 - np.log1p(cells.overall).clip(max=math.log1p(len(whole))) / math.log1p(len(whole))
    return (
        sample[places],
        owners,
        _means(owners, cells.row_means(surprise, sample[places]), len(display.sets)),
    )
