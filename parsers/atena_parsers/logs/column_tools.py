"""Small steps from one column to another, each taken once for each distinct value."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from atena_parsers.column import NULL, Column, Dictionary, Kind, Mask, unified
from atena_parsers.table import Lazy


def lazily(build: Callable[[], Column]) -> Lazy:
    return Lazy(lambda _: build())


def by_value(column: Column, read: Callable[[Any], str | None], kind: Kind = Kind.LABEL) -> Column:
    """A text for each distinct value. Null stays null."""
    values = column.dictionary.values.to_pylist()
    return column.mapped(pa.array([None if v is None else read(v) for v in values], pa.string()), kind)


def normalised(column: Column, read: Callable[[str], str], plain: str, kind: Kind = Kind.LABEL) -> Column:
    """As `by_value`, where a value that matches `plain` is known to stay as it is."""
    values = column.dictionary.values
    is_odd = pc.invert(pc.match_substring_regex(values, plain)).fill_null(False)
    if not (odd := values.filter(is_odd).to_pylist()):
        return of_kind(column, kind)
    return column.mapped(pc.replace_with_mask(values, is_odd, pa.array(map(read, odd), pa.string())), kind)


def matching(column: Column, pattern: str) -> Mask:
    """The rows of a text column in whose value the pattern is found."""
    return column.dictionary.matches(pattern).take(column.codes)


def of_kind(column: Column, kind: Kind) -> Column:
    return Column(column.codes, Dictionary(column.dictionary.values, kind))


def constant(text: str, rows: Mask) -> Column:
    return Column.coded(rows.astype(np.int32), [text], Kind.LABEL)


def first_of(columns: Sequence[Column]) -> Column:
    """In each row, the first value that is not null."""
    first, *others = unified(*columns)
    codes = first.codes
    for other in others:
        codes = np.where(codes == NULL, other.codes, codes)
    return Column(codes, first.dictionary)
