"""Stacked grouping and its aggregates, on dictionary codes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from atena_models.engine.operations import Group
from atena_parsers.arrays import FEW_CELLS, Ids, dense_ids, paired_ids, representatives
from atena_parsers.column import NULL, Column, Kind, Rows
from atena_parsers.table import Source, Table

COUNT = "count"


@dataclass(frozen=True)
class Grouping:
    keys: tuple[str, ...] = ()
    aggregates: tuple[tuple[str, str], ...] = ()  # (function, attribute); the count is always there

    def __bool__(self) -> bool:
        return bool(self.keys)

    def stacked(self, operation: Group) -> "Grouping":
        aggregate = () if operation.of is None else ((operation.agg, operation.of),)
        keys = dict.fromkeys((*self.keys, operation.attr))
        return Grouping(tuple(keys), tuple(dict.fromkeys(self.aggregates + aggregate)))


def paired(left: Column, right: Column) -> tuple[Ids, int]:
    """One dense id for each distinct pair of values."""
    return paired_ids(left.codes, len(left.dictionary), right.codes, len(right.dictionary))


def partners(owner: Column, other: Column) -> NDArray[np.intp]:
    """For each code of `owner`, how many different values of `other` go with it."""
    pairs, count = paired(owner, other)
    owners = (owner.codes * (other.codes != NULL))[representatives(pairs, count)]
    found = np.bincount(owners, minlength=len(owner.dictionary))
    found[NULL] = 0
    return found


def memberships(ends: tuple[Column, ...]) -> tuple[Rows | None, Column]:
    """The values under which rows count, and each one's row; None where that is one value a row."""
    if len(ends) == 1:
        return None, ends[0]
    source, destination = (end.codes for end in ends)
    first = np.flatnonzero((source != NULL) | (destination == NULL))
    second = np.flatnonzero((destination != NULL) & (destination != source))
    codes = np.concatenate([source[first], destination[second]])
    return np.concatenate([first, second]), Column(codes, ends[0].dictionary)


class Groups:
    """The groups of some rows. Null is a key like any other, so that no row goes missing."""

    def __init__(self, table: Table, rows: Rows, grouping: Grouping) -> None:
        self._table, self._grouping = table, grouping
        self._members = rows  # a row stands here twice if its two ends fall into different groups
        self._keys: list[Column] = []
        for attr in grouping.keys:
            ends = table.ends_at(attr, self._members)
            positions, key = memberships(ends)
            if positions is not None:
                self._members = self._members[positions]
                self._keys = [earlier.take(positions) for earlier in self._keys]
            self._keys.append(key)
        self._cells, space = _cells(self._keys)
        counts = np.bincount(self._cells, minlength=space)
        self._is_used = counts > 0
        self.sizes = counts[self._is_used]

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def _ids(self) -> Ids:
        return (np.cumsum(self._is_used) - 1).take(self._cells)

    @cached_property
    def shape(self) -> tuple[int, int]:
        """Equal where groups have the same sizes, whatever their keys."""
        return len(self), int(self.sizes @ self.sizes)

    @cached_property
    def table(self) -> Table:
        """A row a group, in no set order: the keys, `count`, then each aggregate."""
        example = representatives(self._cells, len(self._is_used))[self._is_used]
        keys = zip(self._grouping.keys, self._keys, strict=True)
        columns: dict[str, Source] = {name: key.take(example) for name, key in keys}
        columns[self.count_name] = Column.of(self.sizes, Kind.NUMBER)
        for function, attr in self._grouping.aggregates:
            columns[f"{function}({attr})"] = self._aggregate(function, attr)
        return Table(len(self), columns, list(columns), is_network=False)

    @property
    def count_name(self) -> str:
        return f"{COUNT}(*)" if COUNT in self._grouping.keys else COUNT

    @cached_property
    def order(self) -> Rows:
        """Largest first and ties by key; in time order where the first key is a time."""
        keys = [self.table.column(name) for name in self._grouping.keys]
        ranks: list[NDArray[Any]] = [key.sort_keys() for key in keys]
        if keys[0].kind is not Kind.TIME:
            ranks.insert(0, -self.sizes)
        return np.lexsort(ranks[::-1])

    def _aggregate(self, function: str, attr: str) -> Column:
        positions, column = memberships(self._table.ends_at(attr, self._members))
        present = column.codes != NULL
        ids = (self._ids if positions is None else self._ids[positions])[present]
        codes, dictionary = column.codes[present], column.dictionary
        if function == "distinct":
            pairs, count = paired_ids(ids, len(self), codes, len(dictionary))
            owners = ids[representatives(pairs, count)]
            return Column.of(np.bincount(owners, minlength=len(self)), Kind.NUMBER)
        filled = np.bincount(ids, minlength=len(self))
        if function in ("min", "max"):
            extreme, start = (np.minimum, len(dictionary) - 1) if function == "min" else (np.maximum, 0)
            ranks = np.full(len(self), start, np.int32)
            extreme.at(ranks, ids, dictionary.ranks[codes])
            return Column(np.argsort(dictionary.ranks)[ranks * (filled > 0)].astype(np.int32), dictionary)
        sums: NDArray[Any] = np.zeros(len(self), _summing_type(dictionary.numbers, len(codes)))
        np.add.at(sums, ids, dictionary.numbers[codes].astype(sums.dtype))
        values = sums if function == "sum" else sums / np.maximum(filled, 1)
        return Column.of(pa.array(values, mask=filled == 0), Kind.NUMBER)


def _cells(keys: list[Column]) -> tuple[Ids, int]:
    """A number for each combination of values, and a bound on them that is small enough to count up to."""
    cells: Ids = keys[0].codes
    space = len(keys[0].dictionary)
    for key in keys[1:]:
        if space * len(key.dictionary) > len(cells) + FEW_CELLS:
            cells, space = dense_ids(cells, space)
        cells, space = cells.astype(np.int64) * len(key.dictionary) + key.codes, space * len(key.dictionary)
    return dense_ids(cells, space) if space > len(cells) + FEW_CELLS else (cells, space)


def _summing_type(numbers: NDArray[Any], terms: int) -> type:
    """Whole numbers add up exactly, unless they could overflow."""
    largest = float(np.abs(numbers.astype(np.float64)).max())
    return np.int64 if numbers.dtype.kind == "i" and largest * terms < 2**62 else np.float64
