"""`neighbors`: the sets with the previous and the next value of an attribute."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from atena_models.engine.itemsets import Itemset, Itemsets
from atena_models.engine.operations import Filter
from atena_models.engine.selection import Selection
from atena_models.engine.sets.bins import Bins, bins_like, round_duration, values, windows
from atena_models.engine.sets.predicates import Bound, Predicate, conditions_of, predicates
from atena_models.engine.terms import matching, subnet
from atena_parsers.column import NULL, Column, Dictionary, Kind, Mask
from atena_parsers.errors import AtenaError

_WINDOWS_A_SPAN = 10


def neighbors(selection: Selection, attr: str) -> Itemsets:
    """The set's other predicates stay, and a value, subnet or window without rows is passed over.

    A set that says nothing of the attribute is compared with all rows: "what came just before this?"
    """
    table = selection.table
    parts = predicates(table, selection.own_conditions)
    own = [part for part in parts if part.attr == attr]
    if attr in table.either_end:
        own = [part for part in own if part.pins][-1:]
    if not parts or (attr in table.either_end and not own):
        raise AtenaError(f"neighbors needs a value to start from; filter on {attr} or open a set first")
    kept = conditions_of(part for part in parts if part not in own) if own else ()
    around = selection.whole.where(*kept)
    ends = table.ends_at(attr, around.rows)
    inside = np.searchsorted(around.rows, selection.rows)
    held, present = _used(tuple(end.take(inside) for end in ends)), _used(ends)
    if len(ends) > 1 and isinstance(pin := own[0].conditions[0], Filter):
        held &= matching(ends[0].dictionary, pin)  # not the values at the other end
    sets = []
    for is_next in (False, True) if held.any() else ():
        bins = _bins(attr, own, ends, held, is_next=is_next, is_bucket=attr not in table.shown)
        if (code := _nearest(_sort_keys(bins, ends[0].dictionary), held, present, is_next=is_next)) != NULL:
            in_cell = bins.of_code == bins.of_code[code]
            size = np.count_nonzero(np.any([in_cell.take(end.codes) for end in ends], axis=0))
            sets.append(Itemset((*kept, *bins.filters(int(bins.of_code[code]))), int(size)))
    return Itemsets.of(selection.whole, sets)


def _used(ends: tuple[Column, ...]) -> Mask:
    used = np.zeros(len(ends[0].dictionary), np.bool_)
    for end in ends:
        used[end.codes] = True
    used[NULL] = False
    return used


def _bins(
    attr: str, own: list[Predicate], ends: tuple[Column, ...], held: Mask, *, is_next: bool, is_bucket: bool
) -> Bins:
    dictionary = ends[0].dictionary
    if any(part.is_value for part in own):
        return values(attr, dictionary)
    if networks := [(part.network.prefixlen, index) for index, part in enumerate(own) if part.network]:
        return bins_like(own[max(networks)[1]], ends)
    span = next((part for part in own if part.lower or part.upper), Predicate(()))
    width = span.width
    if not width and dictionary.kind is Kind.TIME and not is_bucket:
        times = dictionary.numbers[held]
        width = max(round_duration(int(times.max()) - int(times.min()), _WINDOWS_A_SPAN), 10**9)
    if not width:
        return values(attr, dictionary)
    bound: Bound | None = span.upper if is_next else span.lower
    # The window beside a bound holds exactly what that bound shuts out.
    open_below = bound is not None and bound.is_strict != is_next
    origin = bound.value if bound else 0
    return windows(attr, dictionary, dictionary.numbers[1:], origin, width, open_below=open_below)


def _sort_keys(bins: Bins, dictionary: Dictionary) -> pa.Array:
    """For each code, something that orders its cell. Sorting millions of texts would take too long."""
    if bins.are_spans or bins.count < len(dictionary):
        return pa.array(bins.of_code)
    if dictionary.kind is Kind.TIME:
        return pa.array(dictionary.numbers)
    if dictionary.kind is Kind.LABEL and subnet(dictionary.text(1) or ""):
        addresses = pc.replace_substring_regex(dictionary.values, r"/\d+$", "")
        return pa.array(Dictionary(addresses, Kind.ADDRESS).ranks)
    return pa.array(dictionary.ranks) if dictionary.kind is Kind.ADDRESS else dictionary.values


def _nearest(keys: pa.Array, held: Mask, present: Mask, *, is_next: bool) -> int:
    """The code of the nearest present value beyond those held; NULL if there is none."""
    outermost, beyond, nearest = (pc.max, pc.greater, pc.min) if is_next else (pc.min, pc.less, pc.max)
    codes = np.flatnonzero(present & np.asarray(beyond(keys, outermost(keys.filter(held))).fill_null(False)))
    if not len(codes):
        return NULL
    candidates = keys.take(codes)
    return int(codes[pc.index(candidates, nearest(candidates)).as_py()])
