"""Columns that few rows fill, such as the hundreds of counters in Suricata's stats, kept as runs."""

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


def taken(cells: pa.ChunkedArray, rows: Rows) -> pa.ChunkedArray:
    return unpacked(cells).take(pa.array(rows, pa.int64()))


def values_of(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Enough of the cells to see what they hold: a packed column gives one for each run."""
    if is_packed(cells):
        cells = pa.chunked_array([chunk.values for chunk in cells.chunks], cells.type.value_type)
    return cells.drop_null() if 2 * cells.null_count > len(cells) else cells
