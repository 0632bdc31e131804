"""`distribution`: the other sets of the same shape whose values are distributed most like this one's."""

from functools import partial

import numpy as np

from atena_models.engine.conditions import AllOf, AnyOf, Condition, Not, passes
from atena_models.engine.itemsets import Conditions, Itemset, Itemsets
from atena_models.engine.operations import Filter
from atena_models.engine.selection import Selection
from atena_models.engine.sets.bins import Bins, bins_for, bins_like, values
from atena_models.engine.sets.facet import Combinations, Cutter
from atena_models.engine.sets.predicates import MEASURED, Predicate, conditions_of, predicates
from atena_models.engine.vector import Floats, core_attributes, spread
from atena_parsers.arrays import Ids
from atena_parsers.column import Kind, Rows
from atena_parsers.errors import AtenaError

NEAREST = 10
BEHAVIOUR = ("src_ip", "dst_ip", "dst_port", "protocol", "event", "length")
_OPPOSITES = {"==": "!=", "!=": "==", "contains": "!contains", "!contains": "contains"}


def distribution(selection: Selection) -> Itemsets:
    """Predicates that pick a value, subnet or span may pick another; the rest stay as they are."""
    table, whole = selection.table, selection.whole
    parts = predicates(table, selection.own_conditions)
    if not parts:
        raise AtenaError("distribution compares a set with the others; filter or open a set first")
    if not len(selection):
        return Itemsets.of(whole, [])
    cutters, varied = _shape(selection, parts)
    kept = conditions_of(part for part in parts if part not in varied)
    around = whole.where(*kept).rows
    outside = np.ones(len(table), np.bool_)
    outside[selection.rows] = False
    found = Combinations(table, around[outside.take(around)], cutters)
    distance = distances(selection, found, [a for a in compared(whole) if a not in cutters])
    sets = []
    for combination in (nearest := _nearest(distance, found, len(selection))):
        cells = zip(found.bins, found.cells_of(combination), strict=True)
        conditions = tuple(f for bins, cell in cells for f in bins.filters(cell))
        apart = _apart(selection, conditions, conditions_of(varied))
        sets.append(Itemset((*kept, *conditions, *apart), int(found.sizes[combination])))
    return Itemsets.of(whole, sets, distance=distance[nearest])


def compared(whole: Selection) -> tuple[str, ...]:
    """The attributes that say how rows behave. Times, free text and identifiers differ in any two sets."""
    return whole.remembered(_compared)


def _compared(whole: Selection) -> tuple[str, ...]:
    table = whole.table
    attrs = BEHAVIOUR if table.is_network else core_attributes(table)
    attrs = tuple(
        a for a in attrs if table.kind(a) not in (Kind.TIME, Kind.PROSE) and spread(whole, a).varies
    )
    if table.is_network:
        return attrs
    return tuple(a for a in attrs if table.kind(a) is Kind.NUMBER or not spread(whole, a).is_unique)


def overall_bins(whole: Selection, attr: str) -> Bins:
    """The cells in which any two sets are compared: ranges over the whole table, or else values."""
    return whole.remembered(_overall_bins, attr)


def _overall_bins(whole: Selection, attr: str) -> Bins:
    ends = whole.table.ends(attr)
    if ends[0].kind not in MEASURED:
        return values(attr, ends[0].dictionary)
    return bins_for(whole.table, attr, whole.table.ends_at(attr, whole.rows))


def distances(selection: Selection, found: Combinations, attrs: list[str]) -> Floats:
    """Total variation distance from the selection, averaged over the attributes: 0 is alike, 1 is apart."""
    total = np.zeros(len(found.sizes))
    for attr in attrs:
        codes, bins = selection.table.column(attr).codes, overall_bins(selection.whole, attr)
        counts = np.bincount(bins.of_code.take(codes.take(selection.rows)), minlength=bins.count)
        # Only the cells that the selection has can be shared; the rest are pooled in a last one.
        support = np.flatnonzero(counts)
        place = np.full(bins.count, len(support), np.int32)
        place[support] = np.arange(len(support))
        shares = np.append(counts[support] / len(selection), 0)
        total += 1 - _shared(found, place.take(bins.of_code).take(codes.take(found.rows)), shares)
    return (total / max(len(attrs), 1)).clip(0, 1)


def _shared(found: Combinations, cells: Ids, shares: Floats) -> Floats:
    count, width = len(found.sizes), len(shares)
    pairs = found.ids * np.int64(width) + cells
    if count * width <= len(pairs):
        tally = np.bincount(pairs, minlength=count * width).reshape(count, width)
        shared: Floats = np.minimum(tally / found.sizes[:, None], shares).sum(axis=1)
        return shared
    pairs, rows = np.unique(pairs[cells < width - 1], return_counts=True)
    owners, cells = np.divmod(pairs, width)
    overlaps = np.minimum(rows / found.sizes[owners], shares[cells])
    return np.bincount(owners, overlaps, count).astype(np.float64)


def _shape(selection: Selection, parts: list[Predicate]) -> tuple[dict[str, Cutter], list[Predicate]]:
    """How the other sets are cut, and the predicates that they need not meet."""
    table = selection.table
    finest_last = sorted((part for part in parts if part.pins), key=_fineness)
    pins = {str(part.attr): part for part in finest_last}
    if pins:
        attrs = dict.fromkeys(str(part.attr) for part in parts if part.attr in pins)
        is_varied = [p in pins.values() or (p.attr in pins and p.attr not in table.either_end) for p in parts]
        varied = [part for part, varies in zip(parts, is_varied, strict=True) if varies]
        return {attr: partial(bins_like, pins[attr]) for attr in attrs}, varied
    # Nothing to swap for another of its kind: look for the senders, or the values, most like the set.
    if table.is_network and spread(selection.whole, "src_ip").varies:
        return {"src_ip": lambda ends: values("src_ip", ends[0].dictionary)}, parts
    attr = _first_attribute(parts[0].conditions[0]) or table.shown[0]
    return {attr: partial(bins_for, table, attr)}, parts


def _fineness(part: Predicate) -> tuple[bool, int]:
    return part.is_value, part.network.prefixlen if part.network else 0


def _first_attribute(condition: Condition) -> str | None:
    match condition:
        case Filter():
            return condition.attr
        case Not(part):
            return _first_attribute(part)
        case AllOf(parts) | AnyOf(parts):
            return next(filter(None, map(_first_attribute, parts)), None)


def _nearest(distance: Floats, found: Combinations, size: int) -> Rows:
    """Ties go to the set whose size is nearest, and then to the one whose last row comes first."""
    distance = distance.round(9)
    farthest = np.partition(distance, NEAREST)[NEAREST] if len(distance) > NEAREST else 1
    close = np.flatnonzero(distance <= farthest)
    order = np.lexsort((found.examples[close], np.abs(found.sizes[close] - size), distance[close]))
    return close[order[:NEAREST]]


def _apart(selection: Selection, conditions: Conditions, varied: Conditions) -> Conditions:
    """What keeps the selection's rows out of another set, as where two hosts talk to each other."""
    rows = selection.rows
    for condition in conditions:
        rows = rows[passes(selection.table, condition, rows)]
    if not len(rows):
        return ()
    only, *others = varied
    if not others and isinstance(only, Filter) and only.cmp in _OPPOSITES:
        return (Filter(only.attr, _OPPOSITES[only.cmp], only.term),)
    return (Not(AllOf(varied) if others else only),)
