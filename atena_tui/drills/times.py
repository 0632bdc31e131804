"""Times as people write them, placed within one input."""

import re
from datetime import UTC, date, datetime, time, timedelta

import numpy as np
import pyarrow as pa

from atena_parsers.column import NULL
from atena_parsers.errors import AtenaError
from atena_parsers.table import Table
from atena_tui.clock import Clock, Moment
from atena_tui.drills.answers import TimeStyle

LONGEST_UNDATED_SECONDS = 23 * 3600
_MARGIN_SECONDS = 60  # a time may be rounded to the minute
_NUMBER = re.compile(r"(#|frame|packet|row)\s*([0-9]{1,12})", re.IGNORECASE)
_SECONDS = re.compile(r"(\+?)([0-9]{1,12}(?:\.[0-9]*)?)\s*s?")


def clock_text(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes}:{rest:02}"


def moment_of(seconds: float, style: TimeStyle, clock: Clock) -> Moment:
    """As the workbench shows it, to the millisecond."""
    if style == "relative":
        return clock.read(f"{seconds:.6f}", "milliseconds")
    stamp = datetime.fromtimestamp(seconds, UTC).replace(tzinfo=UTC if style == "zoned" else None)
    return clock.read(stamp.isoformat(), "milliseconds")


def time_text(seconds: float, style: TimeStyle, clock: Clock, *, dated: bool = False) -> str:
    """Short, and such that `Times.read` takes it back."""
    moment = moment_of(seconds, style, clock)
    return str(moment) if style == "relative" else f"{moment.date} " * dated + moment.time


class Times:
    def __init__(self, table: Table, clock: Clock) -> None:
        self._table, self.clock = table, clock
        self._column = column = table.column("time")
        kind = column.dictionary.values.type
        self.style: TimeStyle = "relative"
        if pa.types.is_timestamp(kind):
            self.style = "zoned" if kind.tz else "zoneless"
        used = column.dictionary.numbers[1:][column.counts[1:] > 0]
        self.span = (int(used.min()) / 1e9, int(used.max()) / 1e9) if len(used) else None

    def text(self, seconds: float) -> str:
        is_long = self.span is not None and self.span[1] - self.span[0] > LONGEST_UNDATED_SECONDS
        return time_text(seconds, self.style, self.clock, dated=is_long)

    def of_row(self, row: int) -> float | None:
        code = self._column.codes[row]
        return None if code == NULL else int(self._column.dictionary.numbers[code]) / 1e9

    def read(self, text: str) -> float:
        """A time of day, a date and time, `#` and a packet's number, `+` and seconds, or bare seconds."""
        if self.span is None:
            raise AtenaError("this input has no times")
        first, last = self.span
        if found := _NUMBER.fullmatch(text := text.strip()):
            readings = [self._of_number(int(found[2]))]
        elif found := _SECONDS.fullmatch(text):
            readings = [float(found[2]) + first * bool(found[1])]
        else:
            readings = self._readings(text, first, last)
        margin = 1 if self.style == "relative" else _MARGIN_SECONDS
        inside = sorted({reading for reading in readings if first - margin <= reading <= last + margin})
        if not inside:
            raise AtenaError(f"{text} is outside the data: {self.text(first)} to {self.text(last)}")
        if len(inside) > 1:
            raise AtenaError(f"the data holds {text} more than once; add the date and the zone")
        return inside[0]

    def _of_number(self, number: int) -> float:
        column = self._table.column("number")
        rows = np.flatnonzero((column.dictionary.numbers == number)[column.codes] & (column.codes != NULL))
        if not len(rows) or (seconds := self.of_row(int(rows[0]))) is None:
            raise AtenaError(f"no row with a time has the number {number}")
        return seconds

    def _readings(self, text: str, first: float, last: float) -> list[float]:
        if self.style == "relative":
            raise AtenaError("this input's times are seconds from its start; write one like 12.5, or #120")
        iso = re.sub(r"\s*(UTC|GMT|Z)$", "Z", re.sub(r"^(?=\d:)", "0", text.upper()))
        try:
            if re.match(r"\d\d:", iso):
                moments = [datetime.combine(day, time.fromisoformat(iso)) for day in _days(first, last)]
            else:
                moments = [datetime.fromisoformat(iso)]
            return [self._seconds(moment, fold) for moment in moments for fold in (0, 1)]
        except (ValueError, OverflowError):
            raise AtenaError(f"{text!r} is no time; write one like {self.text(first)}, or #120") from None

    def _seconds(self, moment: datetime, fold: int) -> float:
        zone = UTC if self.style == "zoneless" else moment.tzinfo or self.clock.zone
        return moment.replace(tzinfo=zone, fold=fold).timestamp()


def _days(first: float, last: float) -> list[date]:
    """Enough dates, in any zone, to tell whether a time of day comes once or more."""
    start = datetime.fromtimestamp(first, UTC).date()
    return [start + timedelta(days) for days in range(-1, 3 + (last - first > 86_400))]
