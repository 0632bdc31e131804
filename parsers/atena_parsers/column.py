"""A column is a dictionary of distinct values and one code a row. Code 0 is always null."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from atena_parsers.addresses import address_keys

Codes = NDArray[np.int32]
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]
NULL = 0


class Kind(Enum):
    NUMBER = "number"  # int64 or float64
    TIME = "time"  # timestamp[ns, UTC]; timestamp[ns] with no known zone; duration[ns] if relative
    ADDRESS = "address"  # text: IPv4, compressed IPv6, or a host name where a log has only that
    LABEL = "label"  # text that is compared whole
    PROSE = "prose"  # text that is searched by word


@dataclass(frozen=True, eq=False)
class Dictionary:
    """Distinct values in no set order, null first. Some may be used by no row."""

    values: pa.Array
    kind: Kind
    known_keys: NDArray[np.bytes_] | None = None  # `address_keys`, from a reader that had the bytes

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def numbers(self) -> NDArray[Any]:
        """The values of a NUMBER, or the nanoseconds of a TIME, with 0 for null."""
        values = self.values.cast(pa.int64()) if self.kind is Kind.TIME else self.values
        return np.asarray(values.fill_null(0))

    @cached_property
    def address_keys(self) -> NDArray[np.bytes_]:
        return address_keys(self.values) if self.known_keys is None else self.known_keys

    @cached_property
    def ranks(self) -> Codes:
        """Each code's place in sorted order: null first, and addresses by number, not by spelling."""
        order = np.arange(1, len(self))
        if self.known_keys is None:
            order = order[np.asarray(pc.sort_indices(self.values[1:]))]
        if self.kind is Kind.ADDRESS:
            order = order[np.argsort(self.address_keys[order], kind="stable")]
        ranks = np.zeros(len(self), np.int32)
        ranks[order] = np.arange(1, len(self))
        return ranks

    def texts(self, codes: NDArray[np.integer] | Sequence[int]) -> pa.Array:
        """The given values as they are printed and typed. Null stays null."""
        values = self.values.take(pa.array(np.asarray(codes, np.int32)))
        if self.kind is Kind.TIME:
            return _time_texts(values, self._finest_time_unit)
        return values.cast(pa.string())

    def text(self, code: int) -> str | None:
        is_text = self.kind not in (Kind.NUMBER, Kind.TIME)
        value: str | None = (self.values[code] if is_text else self.texts([code])[0]).as_py()
        return value

    def matches(self, pattern: str) -> Mask:
        """For each text value, whether a regular expression is found in it."""
        return np.asarray(pc.match_substring_regex(self.values, pattern).fill_null(False))

    @cached_property
    def _finest_time_unit(self) -> str:
        return "ns" if (self.numbers % 1000).any() else "us"


def _time_texts(values: pa.Array, unit: str) -> pa.Array:
    if pa.types.is_duration(values.type):
        return _decimal_seconds(values.cast(pa.int64()), digits=9 if unit == "ns" else 6)
    spaced = values.cast(pa.timestamp(unit)).cast(pa.string())
    iso = pc.replace_substring(spaced, " ", "T")
    return pc.binary_join_element_wise(iso, "Z", "") if values.type.tz else iso


def _decimal_seconds(nanos: pa.Array, digits: int) -> pa.Array:
    # Arrow prints small decimals in scientific notation, so the two parts are joined as text.
    size = pc.abs(nanos)
    whole = pc.divide(size, 10**9)
    fraction = pc.divide(pc.subtract(size, pc.multiply(whole, 10**9)), 10 ** (9 - digits))
    sign = pc.if_else(pc.less(nanos, 0), "-", "")
    padded = pc.utf8_lpad(fraction.cast(pa.string()), digits, "0")
    return pc.binary_join_element_wise(sign, whole.cast(pa.string()), ".", padded, "")


@dataclass(frozen=True, eq=False)
class Column:
    codes: Codes
    dictionary: Dictionary

    @classmethod
    def of(cls, values: Any, kind: Kind) -> Self:
        """Encode one value a row: an Arrow array, or anything that `pyarrow.array` takes."""
        if not isinstance(values, pa.Array | pa.ChunkedArray):
            values = pa.array(values)
        if pa.types.is_null(values.type):
            values = values.cast(_EMPTY_TYPES.get(kind, pa.string()))
        encoded = values.dictionary_encode()
        if isinstance(encoded, pa.ChunkedArray):  # joined only now: Arrow's texts end at 2 GiB an array
            encoded = encoded.combine_chunks()
        codes = np.asarray(encoded.indices.fill_null(-1), np.int32) + np.int32(1)
        return cls.coded(codes, encoded.dictionary, kind)

    @classmethod
    def coded(cls, codes: NDArray[np.integer], distinct: Any, kind: Kind) -> Self:
        """Wrap ready codes: 0 is null and n is `distinct[n - 1]`. `distinct` has no repeat and no null."""
        if not isinstance(distinct, pa.Array):
            distinct = pa.array(distinct, None if len(distinct) else _EMPTY_TYPES.get(kind, pa.string()))
        values = pa.concat_arrays([pa.nulls(1, distinct.type), distinct])
        return cls(codes.astype(np.int32, copy=False), Dictionary(values, kind))

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def kind(self) -> Kind:
        return self.dictionary.kind

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        """Rows for each code."""
        return np.bincount(self.codes, minlength=len(self.dictionary))

    def take(self, rows: Rows) -> "Column":
        """The given rows, with the same dictionary."""
        return Column(self.codes.take(rows), self.dictionary)

    def null_unless(self, kept: Mask) -> "Column":
        return Column(self.codes * kept, self.dictionary)

    def holds(self, *labels: str) -> Mask:
        """For each row of a text column, whether its value is one of the labels."""
        values = self.dictionary.values
        return np.asarray(pc.is_in(values, pa.array(labels, values.type)), np.bool_).take(self.codes)

    def same_as(self, other: "Column") -> Mask:
        """For each row, whether the two columns have the same value."""
        own, others = unified(self, other)
        return np.asarray(own.codes == others.codes)

    def sort_keys(self) -> Codes:
        """A number for each row that sorts as its value does."""
        column = self.compacted() if len(self.dictionary) > 4 * len(self) + 1000 else self
        return column.dictionary.ranks.take(column.codes)

    def compacted(self) -> "Column":
        """The same rows, with only the values that they use."""
        used = np.flatnonzero(self.counts[1:]) + 1
        recode = np.zeros(len(self.dictionary), np.int32)
        recode[used] = np.arange(1, len(used) + 1)
        return Column.coded(recode[self.codes], self.dictionary.values.take(used), self.kind)

    def mapped(self, replacements: pa.Array, kind: Kind) -> "Column":
        """Replace each dictionary value (null too) by the one in its place; equal results merge."""
        merged = Column.of(replacements, kind)
        return Column(merged.codes[self.codes], merged.dictionary)

    def numbers(self) -> NDArray[Any]:
        """One of `Dictionary.numbers` a row."""
        return self.dictionary.numbers.take(self.codes)

    def to_arrow(self) -> pa.Array:
        """One typed value a row."""
        return self.dictionary.values.take(self.codes)

    def texts(self) -> pa.Array:
        """One printed value a row."""
        return self.dictionary.texts(self.codes)


_EMPTY_TYPES = {Kind.NUMBER: pa.int64(), Kind.TIME: pa.timestamp("ns", "UTC")}


def joined(*columns: Column) -> Column:
    """The rows of columns that share a dictionary, one column after another."""
    return Column(np.concatenate([column.codes for column in columns]), columns[0].dictionary)


def unified(*columns: Column) -> list[Column]:
    """The columns over one shared dictionary, so that their codes can be compared."""
    first = columns[0].dictionary
    if all(column.dictionary is first for column in columns):
        return list(columns)
    merged = Column.of(pa.concat_arrays([column.dictionary.values for column in columns]), first.kind)
    starts = np.cumsum([0, *(len(column.dictionary) for column in columns)])
    return [
        Column(merged.codes[start:][column.codes], merged.dictionary)
        for start, column in zip(starts, columns, strict=False)
    ]
