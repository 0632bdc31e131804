"""A pandas DataFrame."""

from typing import Any

import pandas as pd
import pyarrow as pa

from atena_parsers.errors import AtenaError
from atena_parsers.logs.formats.nested import flat_records
from atena_parsers.logs.limits import check_shape
from atena_parsers.logs.records import Records, text_array


def frame_records(frame: pd.DataFrame) -> Records:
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
