"""Array tools for rows that belong together."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from atena_parsers.column import Codes, Mask, Rows

Ids = NDArray[np.integer]  # for each row, the number of its group
FEW_CELLS = 16_384  # beyond the number of keys; past that, hashing beats a pass over all possible keys
_SLOTS_PER_KEY = 12
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_BLOCK = 1 << 15  # keeps temporary arrays in the cache


def run_starts(values: NDArray[Any]) -> Mask:
    """Where each run of equal values begins."""
    starts = np.ones(len(values), np.bool_)
    starts[1:] = values[1:] != values[:-1]
    return starts


def factorize(keys: NDArray[np.integer]) -> tuple[Codes, NDArray[Any]]:
    """Each key's place among the sorted distinct keys, and those keys. Leaner than `numpy.unique`."""
    distinct = np.sort(keys)
    starts = run_starts(distinct)
    distinct = distinct[starts]
    if len(distinct) * _SLOTS_PER_KEY < len(keys):
        return _places_by_hash(distinct, keys), distinct
    codes = np.empty(len(keys), np.int32)
    codes[np.argsort(keys)] = np.cumsum(starts, dtype=np.int32) - np.int32(1)
    return codes, distinct


def _places_by_hash(distinct: NDArray[Any], keys: NDArray[Any]) -> Codes:
    """`numpy.searchsorted` for few distinct keys: only those that share a slot are searched for."""
    bits = (len(distinct) * _SLOTS_PER_KEY).bit_length()

    def slots(values: NDArray[Any]) -> NDArray[np.int64]:
        return (values.astype(np.uint64) * _GOLDEN_RATIO >> np.uint64(64 - bits)).view(np.int64)

    table = np.zeros(1 << bits, np.int32)
    table[slots(distinct)] = np.arange(len(distinct), dtype=np.int32)
    codes = np.empty(len(keys), np.int32)
    for start in range(0, len(keys), _BLOCK):
        block = keys[start : start + _BLOCK]
        found = table.take(slots(block))
        missed = np.flatnonzero(distinct.take(found) != block)
        found[missed] = np.searchsorted(distinct, block[missed])
        codes[start : start + _BLOCK] = found
    return codes


def dense_ids(keys: Ids, space: int) -> tuple[Ids, int]:
    """Keys below `space` renumbered from 0 with no gaps, and how many differ."""
    if space > len(keys) + FEW_CELLS:
        encoded = pa.array(keys).dictionary_encode()
        return np.asarray(encoded.indices), len(encoded.dictionary)
    used = np.zeros(space, np.bool_)
    used[keys] = True
    renumbered = np.cumsum(used) - 1
    return renumbered.take(keys), int(renumbered[-1]) + 1 if space else 0


def paired_ids(left: Ids, left_space: int, right: Ids, right_space: int) -> tuple[Ids, int]:
    """One dense id for each distinct pair."""
    return dense_ids(left.astype(np.int64) * right_space + right, left_space * right_space)


def representatives(ids: Ids, count: int) -> Rows:
    """For each of `count` groups, the place of its last row."""
    places = np.empty(count, np.intp)
    places[ids] = np.arange(len(ids))
    return places


def grouped_order(groups: NDArray[np.integer]) -> Rows:
    """A stable argsort of 31-bit numbers, several times faster than numpy's."""
    packed = groups.astype(np.int64)
    packed <<= 32
    packed |= np.arange(len(groups), dtype=np.uint32)
    packed.sort()
    packed &= 0xFFFFFFFF
    return packed


def in_order_of_appearance(groups: Ids) -> tuple[Codes, Rows]:
    """The groups renumbered from 0 in the order of their first rows, and those rows."""
    first = np.full(int(groups.max(initial=-1)) + 1, len(groups), np.intp)
    np.minimum.at(first, groups, np.arange(len(groups)))
    opens_group = np.zeros(len(groups) + 1, np.bool_)
    opens_group[first] = True
    first_rows = np.flatnonzero(opens_group[:-1])
    numbers = np.empty(len(first), np.int32)
    numbers[groups[first_rows]] = np.arange(len(first_rows), dtype=np.int32)
    return numbers.take(groups), first_rows


def flow_ids(
    hosts: tuple[NDArray[Any], NDArray[Any]], ports: tuple[NDArray[Any], NDArray[Any]], kinds: NDArray[Any]
) -> tuple[Codes, Mask]:
    """One id for both directions of each (hosts, ports, kind), and which of the two each row takes.

    Hosts have 32 bits and ports 16; kinds are small numbers.
    """
    (src, dst), (src_port, dst_port) = hosts, ports
    reverse = (src > dst) | ((src == dst) & (src_port > dst_port))
    keys = np.minimum(src, dst).astype(np.uint64)
    keys <<= 32
    keys |= np.maximum(src, dst).astype(np.uint32, copy=False)
    keys[:] = factorize(keys)[0]
    keys *= int(kinds.max(initial=0)) + 1
    keys += kinds.astype(np.uint32)
    for first, second in (ports, ports[::-1]):
        keys <<= 16
        keys |= np.where(reverse, second, first).astype(np.uint16, copy=False)
    return factorize(keys)[0], reverse
