"""Parquet files."""

from collections.abc import Iterator
from typing import BinaryIO

import pyarrow as pa

from atena_parsers.errors import AtenaError
from atena_parsers.inputs import Progress
from atena_parsers.logs.formats.nested import flat_records
from atena_parsers.logs.limits import check_shape
from atena_parsers.logs.records import Records
from atena_parsers.text import printable


def read_parquet(file: BinaryIO, progress: Progress) -> Iterator[Records]:
    from pyarrow import parquet  # slow to import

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
