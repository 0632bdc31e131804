"""The most that a log may hold. Each limit is far above real use, and bounds time or memory."""

from atena_parsers.errors import AtenaError
from atena_parsers.memory import WAY_FORWARD

MAX_COLUMN_BYTES = 2 << 30  # the most that one Arrow array of text holds
MAX_ROWS = 100_000_000
MAX_COLUMNS = 4_000
MAX_CELLS = 2_000_000_000
MAX_LINE_BYTES = 8 << 20
MAX_OBJECT_BYTES = 512 << 20  # an export may be one JSON object around all its rows
MAX_NESTING = 64
MAX_SECTIONS = 10_000
MAX_TIME_SHAPES = 10_000  # spellings in one column, digits aside; rarer ones are reported as no time


def check_column(size: int) -> None:
    if size > MAX_COLUMN_BYTES:
        raise AtenaError(f"a column passes the limit of {MAX_COLUMN_BYTES >> 30} GiB; {WAY_FORWARD}")


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise AtenaError(f"more than the limit of {MAX_COLUMNS:,} columns")
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise AtenaError(f"more than the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells; {WAY_FORWARD}")


def check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise too_deep()


def too_deep() -> AtenaError:
    return AtenaError(f"nested deeper than the limit of {MAX_NESTING} levels")
