"""Typed, possibly nested columns (Parquet, a DataFrame, parsed JSON) as flat records."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from atena_parsers.column import Rows
from atena_parsers.errors import AtenaError
from atena_parsers.inputs import Progress
from atena_parsers.logs.limits import check_column, check_nesting, check_shape
from atena_parsers.logs.records import Records, distinct_names, text_array
from atena_parsers.memory import has_room
from atena_parsers.text import printable

if TYPE_CHECKING:
    import pandas as pd

_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)
_PANDAS_INDEXES = ("__index_level_", "Unnamed: 0")


def read_parquet(file: BinaryIO, progress: Progress) -> Iterator[Records]:
    from pyarrow import parquet

    rows = 0
    try:
        metadata = parquet.read_metadata(file)
        check_shape(0, metadata.num_columns)
        # One long text may stand in every row, so its copies are counted before they are made.
        texts = [column.path for column in metadata.schema if column.path == column.name]
        reader = parquet.ParquetFile(
            file, metadata=metadata, read_dictionary=texts, buffer_size=1 << 16, pre_buffer=False
        )
        for batch in reader.iter_batches(use_threads=False):
            batch.validate(full=True)
            rows += len(batch)
            yield flat_records(pa.table(batch), "Parquet")
            progress(rows / max(1, metadata.num_rows))
        if not rows:
            yield flat_records(reader.schema_arrow.empty_table(), "Parquet")
    except MemoryError:  # Arrow's is one of its own errors too
        raise
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        cause = printable(str(error).partition("\n")[0][:150])
        raise AtenaError(f"damaged or unsupported Parquet file: {cause}") from None


def frame_records(frame: "pd.DataFrame") -> Records:
    check_shape(*frame.shape)
    if any(name is not None and name not in frame.columns for name in frame.index.names) or (
        frame.index.dtype.kind == "M" and frame.index.name is None
    ):
        frame = frame.reset_index(allow_duplicates=True)
    if not len(frame.columns):
        raise AtenaError("the DataFrame has no columns")
    names = [".".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    arrays = [_arrow_cells(series) for _, series in frame.items()]
    return flat_records(pa.table(arrays, names=names), "DataFrame")


def _arrow_cells(series: "pd.Series[Any]") -> pa.Array:
    try:
        # Copied, since columns are built later and the caller may change the frame before then.
        return pa.array(series.copy(), from_pandas=True)
    except (
        pa.ArrowException,
        OverflowError,
        UnicodeEncodeError,
    ):  # mixed types, or objects such as addresses
        return text_array(
            [None if gap else str(cell) for cell, gap in zip(series, series.isna(), strict=True)]
        )


def flat_records(table: pa.Table, format: str) -> Records:
    """Nested keys are joined with points, and the items of a list with commas."""
    leaves = [
        leaf
        for name, cells in zip(table.column_names, table.columns, strict=True)
        if not name.startswith(_PANDAS_INDEXES)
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
