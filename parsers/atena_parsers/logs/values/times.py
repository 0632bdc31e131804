"""A column of times in any spelling, read exactly and on whole arrays.

With every digit set to 0, a column has only a few shapes. Each shape is matched once, and tells where the
digits of each part stand in all of its cells.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from atena_parsers.arrays import grouped_order
from atena_parsers.column import Column, Kind, Mask, Rows
from atena_parsers.logs.limits import MAX_TIME_SHAPES
from atena_parsers.logs.options import DateOrder
from atena_parsers.logs.values.time_forms import MONTHS, ZONE_MINUTES, TimeForm, time_form

Numbers = NDArray[np.int64]
_SECOND = 10**9
_UNREAD, _RELATIVE, _LOCAL, _UTC = range(4)
_TYPES = {_RELATIVE: pa.duration("ns"), _LOCAL: pa.timestamp("ns"), _UTC: pa.timestamp("ns", "UTC")}
_EARLIEST_EPOCH = 10**8  # 1973: fewer seconds count from the start of a capture
_LATEST_EPOCH = 9 * 10**9  # 2255: nanoseconds still fit 64 bits
_MONTH_STARTS = (
    np.arange("1700-01", "2250-02", dtype="datetime64[M]").astype("datetime64[D]").astype(np.int64)
)
_ZEROED = bytes.maketrans(b"123456789", b"000000000")


@dataclass
class Times:
    nanos: Numbers
    clocks: NDArray[np.uint8]  # what each row counts from
    shown_order: DateOrder | None = None  # where the dates themselves settle it
    open_order: bool = False  # day and month could be either way round
    unknown_zones: set[str] = field(default_factory=set)

    @property
    def is_read(self) -> Mask:
        return self.clocks.astype(np.bool_)

    @property
    def is_relative(self) -> bool:
        return int(self.clocks.max(initial=_UNREAD)) == _RELATIVE

    @property
    def mixes_zones(self) -> bool:
        return bool((self.clocks == _LOCAL).any() and (self.clocks == _UTC).any())

    def column(self) -> Column:
        type = _TYPES.get(int(self.clocks.max(initial=_UNREAD)), _TYPES[_UTC])
        return Column.of(pa.array(self.nanos, mask=~self.is_read).cast(type), Kind.TIME)


@dataclass(frozen=True)
class _Shape:
    form: TimeForm
    rows: Rows
    texts: pa.Array

    def number(self, part: str, digits: int | None = None) -> Numbers:
        """A part's value in each cell, or 0 if there is none. `digits` cuts or pads a fraction."""
        places = [at for at in range(*self.form.spans.get(part, (0, 0))) if self.form.text[at] == ord("0")]
        width = len(self.form.text)
        cells = np.frombuffer(self.texts.buffers()[2], np.uint8, len(self.rows) * width).reshape(-1, width)
        value = np.zeros(len(self.rows), np.int64)
        for place in places[:digits]:
            value *= 10
            value += cells[:, place] & 15
        return value * 10 ** max(0, digits - len(places)) if digits else value


def are_plain_times(cells: pa.ChunkedArray) -> bool:
    """A quick way to know that `read_times` will read every cell and have nothing to tell."""
    if cells.null_count == len(cells):
        return True
    with suppress(pa.ArrowInvalid):
        cells[:1].cast(pa.float64())  # a cast that fails is slow: it describes every bad cell
        least, most = (end.as_py() for end in pc.min_max(cells.cast(pa.float64())).values())
        return bool(0 <= least <= most < _EARLIEST_EPOCH or _EARLIEST_EPOCH <= least <= most < _LATEST_EPOCH)
    return False


def read_times(cells: pa.ChunkedArray, usual_order: DateOrder | None, is_epoch: bool = False) -> Times:
    """`usual_order` counts only where the column does not settle it. `is_epoch` rules out relative times."""
    shapes = list(_shapes(cells.cast(pa.string()).cast(pa.large_string()).combine_chunks()))
    times = Times(np.zeros(len(cells), np.int64), np.zeros(len(cells), np.uint8))
    times.shown_order, matters = _date_order([shape for shape in shapes if "first" in shape.form])
    order = times.shown_order or usual_order or (None if matters else "dmy")
    times.open_order = order is None
    for shape in shapes:
        if shape.form.is_number:
            nanos, clocks = _counted(shape, is_epoch)
        else:
            nanos, clocks = _spelled(shape, order)
            if (zone := shape.form.word("zone")) and zone not in ZONE_MINUTES:
                times.unknown_zones.add(zone.upper())
        times.nanos[shape.rows], times.clocks[shape.rows] = nanos, clocks
    _keep_one_clock(times, all(shape.form.is_number for shape in shapes))
    return times


def _keep_one_clock(times: Times, are_numbers: bool) -> None:
    """Relative and absolute times cannot share a column."""
    relative, absolute = times.clocks == _RELATIVE, times.clocks > _RELATIVE
    if not (relative.any() and absolute.any()):
        return
    elapsed = np.count_nonzero(times.nanos[relative] > 0)  # 0 and -1 often stand for "unknown"
    if are_numbers and elapsed and relative[0]:
        times.clocks[absolute] = _RELATIVE  # merged captures, years apart
    else:
        times.clocks[absolute if elapsed > absolute.sum() else relative] = _UNREAD


def _shapes(texts: pa.Array) -> Iterator[_Shape]:
    if texts.null_count == len(texts):
        return
    validity, offsets, characters = texts.buffers()
    zeroed = pa.py_buffer(characters.to_pybytes().translate(_ZEROED))
    buffers = [validity, offsets, zeroed]
    shapes = Column.of(
        pa.Array.from_buffers(pa.large_binary(), len(texts), buffers, offset=texts.offset), Kind.LABEL
    )
    order, ends = grouped_order(shapes.codes), np.cumsum(shapes.counts)
    commonest = 1 + np.argsort(-shapes.counts[1:], kind="stable")[:MAX_TIME_SHAPES]
    for code, text in zip(commonest, shapes.dictionary.values.take(commonest).to_pylist(), strict=True):
        if form := time_form(text):
            rows = order[ends[code - 1] : ends[code]]
            yield _Shape(form, rows, texts.take(rows))


def _date_order(shapes: list[_Shape]) -> tuple[DateOrder | None, bool]:
    """The order that the dates show, and whether any of them depends on it."""
    day_first = month_first = differing = 0
    for shape in shapes:
        first, second = shape.number("first"), shape.number("next")
        day_first += int(((first > 12) & (second <= 12)).sum())
        month_first += int(((second > 12) & (first <= 12)).sum())
        differing += int((first != second).sum())
    if bool(day_first) != bool(month_first):
        return "dmy" if day_first else "mdy", True
    return None, differing > 0


def _counted(shape: _Shape, is_epoch: bool) -> tuple[Numbers, NDArray[Any]]:
    """Seconds since the start, or seconds to nanoseconds since 1970, told apart by their size."""
    if "float" in shape.form:
        floats = np.array([float(text.strip().strip("[]")) for text in shape.texts.to_pylist()])
        size = np.minimum(np.abs(floats), 9e18)
        whole, fraction = size.astype(np.int64), np.rint(size % 1 * _SECOND).astype(np.int64)
        fraction = np.where(whole < _EARLIEST_EPOCH, fraction, (fraction + 500) // 1000 * 1000)
        sign = np.where(floats < 0, -1, 1)
    else:
        whole, fraction = shape.number("whole"), shape.number("fraction", 9)
        sign = np.array(-1 if "minus" in shape.form else 1)
    per_second = 1000 ** np.searchsorted([10**11, 10**14, 10**17], whole, side="right")
    nanos = sign * (whole * (_SECOND // per_second) + fraction // per_second)
    is_sane = (whole >= 0) & (whole // per_second < _LATEST_EPOCH)
    return nanos, np.where((whole >= _EARLIEST_EPOCH) | is_epoch, _UTC, _RELATIVE) * is_sane


def _spelled(shape: _Shape, order: DateOrder | None) -> tuple[Numbers, NDArray[Any]]:
    form = shape.form
    hour, minute, second = map(shape.number, ("hour", "minute", "second"))
    is_sane = (hour < 24) & (minute < 60) & (second <= 60)
    if "am" in form or "pm" in form:
        hour = np.where(hour > 12, hour, hour % 12 + 12 * ("pm" in form))
    seconds = hour * 3600 + minute * 60 + second
    clock = _RELATIVE
    if "year" in form:
        days, is_date = _days(shape, order)
        is_sane &= is_date
        east = (shape.number("zone_hour") * 60 + shape.number("zone_minute")) * (
            -1 if form.word("sign") == "-" else 1
        )
        seconds += days * 86400 - (east + ZONE_MINUTES.get(form.word("zone"), 0)) * 60
        clock = _UTC if "sign" in form or form.word("zone") in ZONE_MINUTES else _LOCAL
    return seconds * _SECOND + shape.number("fraction", 9), is_sane * clock


def _days(shape: _Shape, order: DateOrder | None) -> tuple[Numbers, Mask]:
    """Days since 1970, and whether each date exists."""
    parts = (
        ("day", "month") if "first" not in shape.form else ("first", "next")[:: -1 if order == "mdy" else 1]
    )
    day, month, year = map(shape.number, (*parts, "year"))
    if "day_of_year" in shape.form:
        first = (year - 1970).astype("datetime64[Y]").astype("datetime64[D]").astype(np.int64)
        day = shape.number("day_of_year")
        return first + day - 1, (year >= 1700) & (year < 2250) & (day >= 1) & (day <= 366)
    if "month_name" in shape.form:
        month += MONTHS.index(shape.form.word("month_name")) + 1
    if len(shape.form.word("year")) == 2:
        year += np.where(year < 69, 2000, 1900)
    starts = _MONTH_STARTS
    months = np.clip((year - 1700) * 12 + month - 1, 0, len(starts) - 2)
    days = starts[months] + day - 1
    in_range = (year >= 1700) & (year < 2250) & (month >= 1) & (month <= 12)
    return days, in_range & (day >= 1) & (days < starts[months + 1])
