"""Ways to cut an attribute into cells, each of which plain filters can state."""

import ipaddress
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atena_models.engine.operations import Filter
from atena_models.engine.sets.predicates import INT64, MEASURED, Number, Predicate, can_span, term_of
from atena_parsers.addresses import key_bytes
from atena_parsers.arrays import Ids, factorize, representatives
from atena_parsers.column import NULL, Column, Dictionary, Kind, Rows
from atena_parsers.table import Table

# A saved `open N` counts on these. Changing one changes what old sessions show.
MOST_NUMBERS, RANGES, OWN_CELL_SHARE = 32, 10, 0.03
MOST_ADDRESSES = 256
MOST_WINDOWS = 30
PREFIXES = {4: (24, 16, 8), 6: (64, 48, 32)}
_SECOND, _DAY = 10**9, 86_400 * 10**9
ROUND_DURATIONS = (
    *(digit * 10**power for power in range(3, 9) for digit in (1, 5)),
    *(seconds * _SECOND for seconds in (1, 5, 10, 30, 60, 300, 600, 1800, 3600, 10_800, 21_600, 43_200)),
    *(days * _DAY for days in (1, 5, 10, 30, 90, 360, 1800, 9000)),
)
_ROWS_FOR_EDGES = 50_000
_MOST_EVEN_EDGES = 100_000


@dataclass(frozen=True)
class Bins:
    of_code: Ids  # the cell of each dictionary code. Null is cell 0, and alone there
    count: int
    filters: Callable[[int], tuple[Filter, ...]]
    are_spans: bool = False  # cells then ascend with their values, as subnets do


def bins_for(table: Table, attr: str, ends: tuple[Column, ...]) -> Bins:
    """The cells that suit these rows: their values if there are few, or else round ranges or subnets."""
    dictionary = ends[0].dictionary
    is_bucket = dictionary.kind is Kind.TIME and attr not in table.shown  # `minute` is already binned
    if is_bucket or not (can_span(table, attr) or dictionary.kind is Kind.ADDRESS):
        return values(attr, dictionary)
    used = np.flatnonzero(sum(end.counts for end in ends)[1:]) + 1  # type: ignore[index]
    if len(used) < 2:
        return values(attr, dictionary)
    if dictionary.kind is Kind.TIME:
        times = dictionary.numbers[used]
        return windows(attr, dictionary, times, 0, round_duration(int(times.max()) - int(times.min())))
    if dictionary.kind is Kind.ADDRESS:
        bins = _fewer_addresses(attr, dictionary, used)
    elif len(used) <= MOST_NUMBERS:
        bins = replace(ranges(attr, dictionary, np.unique(dictionary.numbers[used])), are_spans=False)
    else:
        bins = ranges(attr, dictionary, _round_edges(ends[0], used))
    return _with_lone_values(bins, attr, dictionary, used)


def bins_like(predicate: Predicate, ends: tuple[Column, ...]) -> Bins:
    """Cells of the same size as the one that a predicate picks."""
    attr, dictionary = str(predicate.attr), ends[0].dictionary
    if (network := predicate.network) and not predicate.is_value and network.prefixlen <= 64:
        return subnets(attr, dictionary, {4: 24, 6: 64} | {network.version: network.prefixlen})
    if predicate.lower and predicate.width:
        lower, numbers = predicate.lower, dictionary.numbers[1:]
        return windows(attr, dictionary, numbers, lower.value, predicate.width, open_below=lower.is_strict)
    return values(attr, dictionary)


def values(attr: str, dictionary: Dictionary) -> Bins:
    codes = np.arange(len(dictionary), dtype=np.int32)
    return Bins(codes, len(dictionary), partial(_equal, attr, dictionary))


def _equal(attr: str, dictionary: Dictionary, code: int) -> tuple[Filter, ...]:
    if code != NULL and dictionary.kind in MEASURED:
        return (Filter(attr, "==", term_of(dictionary, dictionary.numbers[code].item())),)
    return (Filter(attr, "==", dictionary.text(code)),)


def ranges(attr: str, dictionary: Dictionary, edges: NDArray[Any], *, open_below: bool = False) -> Bins:
    """A cell between each two edges, one below them all and one above."""
    of_code = np.searchsorted(edges, dictionary.numbers, "left" if open_below else "right") + 1
    of_code[NULL] = 0
    term = cache(lambda index: term_of(dictionary, edges[index].item()))

    def filters(cell: int) -> tuple[Filter, ...]:
        if cell == 0:
            return (Filter(attr, "==", None),)
        bounds = zip((">", "<=") if open_below else (">=", "<"), (cell - 2, cell - 1), strict=True)
        return tuple(Filter(attr, cmp, term(index)) for cmp, index in bounds if 0 <= index < len(edges))

    return Bins(of_code, len(edges) + 2, filters, are_spans=True)


def windows(
    attr: str,
    dictionary: Dictionary,
    covered: NDArray[Any],
    origin: Number,
    width: Number,
    *,
    open_below: bool = False,
) -> Bins:
    """Ranges of one width, with an edge at `origin`, around each of the `covered` values."""
    if covered.dtype.kind == "f":
        covered = covered[np.isfinite(covered)]
    ends = covered.min().item() if len(covered) else origin, covered.max().item() if len(covered) else origin
    if not max(map(abs, (*ends, origin))) + 2 * width < INT64.max // 2:
        return values(attr, dictionary)
    first, last = (int((end - origin) // width) for end in ends)
    if last - first < _MOST_EVEN_EDGES:
        steps = np.arange(first - 1, last + 3)
    else:
        steps = np.unique((covered - origin) // width)
        steps = np.unique(np.concatenate([steps - 1, steps, steps + 1]))
    edges = origin + steps * width
    if edges.dtype.kind == "f":
        edges = np.unique(edges.round(min(9 - math.floor(math.log10(width)), 300)))
    return ranges(attr, dictionary, edges, open_below=open_below)


def round_duration(span: int, windows: int = MOST_WINDOWS) -> int:
    """The shortest round number of nanoseconds of which so many cover the span."""
    return next((width for width in ROUND_DURATIONS if width * windows > span), ROUND_DURATIONS[-1])


def subnets(attr: str, dictionary: Dictionary, prefixes: dict[int, int]) -> Bins:
    """By the prefix length of each IP version. A host name is a cell of its own, after the subnets."""
    keys = key_bytes(dictionary.address_keys)
    leading = np.ascontiguousarray(keys[:, 1:9]).view(">u8").ravel().astype(np.uint64)
    of_code, count = np.zeros(len(dictionary), np.int32), 1
    for version, prefix in prefixes.items():
        codes = np.flatnonzero(keys[:, 0] == version)
        places, distinct = factorize(leading[codes] >> np.uint64(64 - prefix))
        of_code[codes], count = count + places, count + len(distinct)
    names = np.flatnonzero(of_code == 0)[1:]
    of_code[names] = count + np.arange(len(names))
    example = representatives(of_code, count + len(names))

    def filters(cell: int) -> tuple[Filter, ...]:
        text = dictionary.text(int(example[cell]))
        if text is None or cell >= count:
            return (Filter(attr, "==", text),)
        address = ipaddress.ip_address(text.partition("%")[0])
        network = ipaddress.ip_network((address, prefixes[address.version]), strict=False)
        return (Filter(attr, "in", str(network)),)

    return Bins(of_code, len(example), filters)


def _fewer_addresses(attr: str, dictionary: Dictionary, used: Rows) -> Bins:
    bins = values(attr, dictionary)
    for lengths in zip(*PREFIXES.values(), strict=True):
        if np.count_nonzero(np.bincount(bins.of_code[used])) <= MOST_ADDRESSES:
            break
        bins = subnets(attr, dictionary, dict(zip(PREFIXES, lengths, strict=True)))
    return bins


def _round_edges(column: Column, used: Rows) -> NDArray[Any]:
    """Round numbers that part the rows about evenly, and that fence in each common value."""
    numbers = column.dictionary.numbers
    present = numbers[used]
    present = present[np.isfinite(present)]
    codes = column.codes[column.codes != NULL]
    common = used[column.counts[used] >= max(OWN_CELL_SHARE * len(codes), 3)]
    spaced = numbers[codes[:: len(codes) // _ROWS_FOR_EDGES + 1]]
    rest = np.sort(spaced[np.isfinite(spaced) & ~np.isin(spaced, numbers[common])])
    quantiles = rest[np.arange(1, RANGES) * len(rest) // RANGES].tolist() if len(rest) else []
    rare = present[~np.isin(present, numbers[common])]
    outer = rare if len(rare) > 1 and rare.min() < rare.max() else present
    marks = sorted({outer.min().item(), *quantiles, outer.max().item()})
    powers = [math.floor(math.log10(min(high - low, 1e308))) for low, high in pairwise(marks)]
    finer = map(min, powers, [powers[0], *powers])  # of the gaps on either side of a mark
    edges = {_floored(mark, power) for mark, power in zip(marks, finer, strict=False)}
    edges.add(_floored(marks[-1], powers[-1], steps_up=1))
    for value in numbers[common].tolist():
        above = value + 1 if isinstance(value, int) else present[present > value].min(initial=math.inf).item()
        edges |= {value, above}
    lowest, highest = (INT64.min, INT64.max) if numbers.dtype.kind == "i" else (-math.inf, math.inf)
    return np.array(sorted(edge for edge in edges if lowest <= edge <= highest), numbers.dtype)


def _floored(value: Number, power: int, steps_up: int = 0) -> Number:
    if isinstance(value, int):
        return int((value // 10**power + steps_up) * 10**power)
    return float(f"{math.floor(value / 10.0 ** max(power, -300)) + steps_up}e{max(power, -300)}")


def _with_lone_values(bins: Bins, attr: str, dictionary: Dictionary, used: Rows) -> Bins:
    """A cell in which these rows have a single value is stated as that value."""
    cells = bins.of_code[used]
    lone = np.zeros(bins.count, np.intp)
    lone[cells] = used
    lone[np.bincount(cells, minlength=bins.count) > 1] = NULL

    def filters(cell: int) -> tuple[Filter, ...]:
        return _equal(attr, dictionary, int(lone[cell])) if lone[cell] else bins.filters(cell)

    return replace(bins, filters=filters)
