"""How a display's rows fall in time, on the scale of the whole input."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from atena_models.engine.selection import Selection
from atena_parsers.column import NULL, Kind
from atena_parsers.table import Table

BINS = 8192  # many to a screen cell, so that any width divides them evenly enough


@dataclass(frozen=True)
class Activity:
    counts: NDArray[np.intp]
    first: str
    last: str
    start: int  # of the first row, in nanoseconds
    nanoseconds: int

    def resampled(self, width: int) -> list[int]:
        return [int(n) for n in np.add.reduceat(self.counts, np.arange(width) * BINS // width)]


def time_attribute(table: Table) -> str | None:
    """A log's `time` is mere text while the order of its day and month is unsettled."""
    names = ("time",) if table.is_network else table.shown
    return next((name for name in names if table.kind(name) is Kind.TIME), None)


class TimeScale:
    def __init__(self, table: Table, attribute: str) -> None:
        self._time = table.column(attribute)
        numbers = self._time.dictionary.numbers.astype(np.float64)
        used = numbers[self._time.codes[self._time.codes != NULL]]
        start, end = (used.min(), used.max()) if len(used) else (0.0, 0.0)
        places = (numbers - start) * (BINS / max(end - start, 1))
        self._bins = places.clip(0, BINS - 1).astype(np.int16)

    def activity(self, selection: Selection) -> Activity | None:
        codes, dictionary = self._time.codes.take(selection.rows), self._time.dictionary
        codes = codes[codes != NULL]
        if not len(codes):
            return None
        numbers = dictionary.numbers.take(codes)
        first, last = dictionary.texts(codes[[numbers.argmin(), numbers.argmax()]]).to_pylist()
        counts = np.bincount(self._bins.take(codes), minlength=BINS)
        return Activity(counts, first, last, int(numbers.min()), int(numbers.max()) - int(numbers.min()))
