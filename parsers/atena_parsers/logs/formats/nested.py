"""Typed, possibly nested columns (Parquet, a DataFrame, parsed JSON) as flat records."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from atena_parsers.column import Rows
from atena_parsers.logs.limits import check_column, check_nesting, check_shape
from atena_parsers.logs.records import Records, distinct_names, text_array
from atena_parsers.memory import has_room

_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)
_PANDAS_INDEXES = ("__index_level_", "Unnamed: 0")  # no data where they hold row numbers


def flat_records(table: pa.Table, format: str) -> Records:
    """Nested keys are joined with points, and the items of a list with commas."""
    leaves = [
        leaf
        for name, cells in zip(table.column_names, table.columns, strict=True)
        if not (name.startswith(_PANDAS_INDEXES) and pa.types.is_integer(cells.type))
        for leaf in _leaves(name, cells.combine_chunks(), 1)
    ]
    check_shape(len(table), len(leaves))
    names = distinct_names(name for name, _ in leaves)
    columns = {name: pa.chunked_array([cells]) for name, (_, cells) in zip(names, leaves, strict=True)}
    return Records(len(table), columns, format)


def _leaves(name: str, cells: pa.Array, depth: int) -> Iterator[tuple[str, pa.Array]]:
    check_nesting(depth)
    if isinstance(cells.type, pa.BaseExtensionType):
        cells = cells.storage
    if pa.types.is_dictionary(cells.type):
        cells = _decoded(cells)
    if pa.types.is_struct(cells.type):
        for field, child in zip(cells.type, cells.flatten(), strict=True):
            yield from _leaves(f"{name}.{field.name}", child, depth + 1)
    elif isinstance(cells.type, _LISTS) and not pa.types.is_map(cells.type):
        rows = np.repeat(np.arange(len(cells)), np.asarray(cells.value_lengths().fill_null(0)))
        for leaf, items in _leaves(name, cells.flatten(), depth + 1):
            yield leaf, _joined(items, rows, len(cells))
    else:
        yield name, _plain(cells)


def _decoded(cells: pa.DictionaryArray) -> pa.Array:
    if cells.dictionary.type in (pa.string(), pa.binary()):
        size = pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0
        check_column(size)
        if not has_room(size):
            raise MemoryError
    return cells.dictionary_decode()


def _joined(items: pa.Array, rows: Rows, size: int) -> pa.Array:
    counts = np.bincount(rows[np.asarray(items.is_valid())], minlength=size)
    offsets = pa.array(np.concatenate([[0], np.cumsum(counts)]), pa.int32())
    lists = pa.ListArray.from_arrays(offsets, items.drop_null().cast(pa.string()), mask=pa.array(counts == 0))
    return pc.binary_join(lists, ",")


def _plain(cells: pa.Array) -> pa.Array:
    """The cells as text, unless their type is one that the rest of the reader takes."""
    type = cells.type
    if type in (pa.string(), pa.int64(), pa.bool_()):
        return cells
    if pa.types.is_signed_integer(type) or type in (pa.uint8(), pa.uint16(), pa.uint32()):
        return cells.cast(pa.int64())
    if pa.types.is_float64(type):
        return pc.if_else(pc.is_nan(cells), None, cells)
    if pa.types.is_timestamp(type):
        return cells.cast(pa.timestamp(type.unit, type.tz and "UTC")).cast(pa.string())
    if pa.types.is_duration(type):
        per_second = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}[type.unit]
        return pc.divide(cells.cast(pa.int64()).cast(pa.float64(), safe=False), per_second)
    try:
        return cells.cast(pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # raw bytes, maps
        return text_array([None if cell is None else str(cell) for cell in cells.to_pylist()])
