"""Columns that few rows fill, such as the hundreds of counters in Suricata's stats, kept as runs."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from atena_parsers.column import Rows

_SPARSE_SHARE = 0.05


def is_packed(cells: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_run_end_encoded(cells.type))


def packed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    is_sparse = len(cells) - cells.null_count < _SPARSE_SHARE * len(cells)
    return pa.chunked_array([pc.run_end_encode(cells.combine_chunks())]) if is_sparse else cells


def unpacked(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.run_end_decode(cells) if is_packed(cells) else cells


def values_of(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Enough of the cells to see what they hold: a packed column gives one for each run."""
    if is_packed(cells):
        cells = pa.chunked_array([chunk.values for chunk in cells.chunks], cells.type.value_type)
    return cells.drop_null() if 2 * cells.null_count > len(cells) else cells


def scattered(values: pa.Array, rows: Rows, size: int) -> pa.ChunkedArray:
    """A column with the values in the given rows, which ascend, and null elsewhere."""
    if len(rows) >= _SPARSE_SHARE * size:
        places = np.full(size, -1)
        places[rows] = np.arange(len(rows))
        return pa.chunked_array([values.take(pa.array(places, mask=places < 0))])
    ends = np.unique(np.concatenate([rows[rows > 0], rows + 1, [size]]))
    runs = values.take(pc.index_in(ends - 1, pa.array(rows)))
    return pa.chunked_array([pa.RunEndEncodedArray.from_arrays(ends.astype(np.int32), runs)])


def stacked(parts: Sequence[pa.ChunkedArray | None], sizes: Sequence[int]) -> pa.ChunkedArray:
    """One column of all the parts, with null for a part that is None. It is packed if they all are."""
    filled = {at: cells for at, cells in enumerate(parts) if cells and cells.null_count < len(cells)}
    types = {cells.type for cells in filled.values()}
    if len(types) != 1:
        filled = {at: unpacked(cells) for at, cells in filled.items()}
    type = common_type(filled.values())
    chunks: list[pa.Array] = []
    for at, size in enumerate(sizes):
        chunks += filled[at].cast(type).chunks if at in filled else [_nulls(size, type)]
    cells = pa.chunked_array(chunks, type)
    return packed(cells) if len(types) > 1 and all(map(pa.types.is_run_end_encoded, types)) else cells


@lru_cache(maxsize=64)  # shared, so that a rare column costs no memory
def _nulls(size: int, type: pa.DataType) -> pa.Array:
    return pa.nulls(size, type)


def common_type(columns: Iterable[pa.ChunkedArray]) -> pa.DataType:
    """The type that all the columns have, or else text, which any cell can be read from."""
    types = {cells.type for cells in columns if cells.null_count < len(cells)}
    return types.pop() if len(types) == 1 else pa.string()
