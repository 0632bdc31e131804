"""Numbers, spans and values as they are said."""

from collections.abc import Mapping

import numpy as np

from atena_models.engine.selection import Selection
from atena_parsers.column import NULL, Column, Kind
from atena_parsers.table import Table

Names = Mapping[str, str]  # address -> asset name
LONGEST_VALUE = 48


def counted(count: int, noun: str) -> str:
    if count == 1:
        return f"1 {noun}"
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + ("es" if noun.endswith("s") else "s")
    return f"{count:,} {plural}"


def row_noun(table: Table) -> str:
    return "row" if table.provenance.frame is None else "packet"


def rows_of(selection: Selection) -> str:
    return counted(len(selection), row_noun(selection.table))


def share(part: int, whole: int) -> str:
    """Never 0% for some, or 100% for fewer than all."""
    percent = round(100 * part / max(whole, 1))
    return "<1%" if percent == 0 < part else ">99%" if percent == 100 and part < whole else f"{percent}%"


def lasting(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 1 else "under 1 s"


def volume(size: float) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale:
            return f"{size / scale:.1f} {unit}"
    return f"{size:.0f} bytes"


def value(text: str | None, names: Names) -> str:
    if not text:
        return "(none)"
    if text in names:
        return f"{text} ({names[text]})"
    return text if len(text) <= LONGEST_VALUE else text[: LONGEST_VALUE - 3] + "..."


def distinct(column: Column) -> int:
    return int(np.count_nonzero(column.counts[1:]))


def commonest(column: Column) -> tuple[str | None, int]:
    """The commonest value that is not null, and its rows."""
    if not distinct(column):
        return None, 0
    code = int(column.counts[1:].argmax()) + 1
    return column.dictionary.text(code), int(column.counts[code])


def one_or_many(column: Column, noun: str, names: Names) -> str:
    """The value where there is one, or else how many there are."""
    count = distinct(column)
    return value(commonest(column)[0], names) if count == 1 else counted(count, noun)


def time_range(time: Column) -> tuple[int, int] | None:
    """The codes of the earliest and the latest time."""
    codes = time.codes[time.codes != NULL]
    if time.kind is not Kind.TIME or not len(codes):
        return None
    nanos = time.dictionary.numbers.take(codes)
    return int(codes[nanos.argmin()]), int(codes[nanos.argmax()])


def within(time: Column) -> str:
    """Such as " in 2 min"; nothing where the times are unknown or there is only one row."""
    if len(time) < 2 or (ends := time_range(time)) is None:
        return ""
    first, last = time.dictionary.numbers[list(ends)]
    return f" in {lasting((int(last) - int(first)) / 1e9)}"
