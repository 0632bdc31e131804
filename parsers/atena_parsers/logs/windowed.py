"""Keep only a window's rows, piece by piece.

A first pass takes a sample of the whole log and settles how it is read, so that every piece, and then the
few rows that are kept, are read alike.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from atena_parsers.column import Column, Kind, Mask, Rows
from atena_parsers.errors import AtenaError
from atena_parsers.logs.attributes.own_columns import shown_date_order
from atena_parsers.logs.fields import Field
from atena_parsers.logs.options import LogOptions
from atena_parsers.logs.records import Records, concatenated, gathered
from atena_parsers.logs.sparse import unpacked
from atena_parsers.logs.tables import Plan, build_table
from atena_parsers.table import Table
from atena_parsers.window import OF_CONVERSATIONS, Window, nothing_kept, untimed_warnings

_SAMPLED_CELLS = 64  # of each column
_PIECES_BETWEEN_RELEASES = 4


class WindowedLog:
    def __init__(self, name: str, options: LogOptions, window: Window, pieces: Iterable[Records]) -> None:
        self._name, self._window = name, window
        sample, order = Records(0, {}, ""), None
        for piece in _releasing_memory(pieces):
            order = order or shown_date_order(Field(*column) for column in piece.columns.items())
            sample = _sample(concatenated([sample, _sample(piece)]) if sample.columns else piece)
        self._options = replace(options, date_order=order or options.date_order)
        self._plan = Plan.of(name, sample, self._options)
        # These rows give a piece every column, and the kind of values that it has elsewhere.
        has_role = {column for columns in self._plan.roles.values() for column in columns}
        self._blank = sample.take(np.arange(0))
        self._padding = replace(
            sample, columns={n: c for n, c in sample.columns.items() if n not in has_role}
        )
        self._numbers: list[Rows] = []
        self._total = self._untimed = 0
        self._span: list[pa.Array] = []

    def table(self, pieces: Iterable[Records], share: Callable[[], float]) -> Table:
        records = gathered(self._name, self._kept(pieces), share)
        if not records.size:
            raise nothing_kept(self._name, self._total, self._time_span())
        records = replace(records, warnings=(*records.warnings, *untimed_warnings(self._untimed)))
        table = build_table(self._name, records, self._options, self._plan, np.concatenate(self._numbers))
        table.provenance = replace(table.provenance, left_out=self._total - records.size)
        return table

    def _kept(self, pieces: Iterable[Records]) -> Iterator[Records]:
        yield self._blank
        for piece in _releasing_memory(pieces):
            padded = concatenated([self._blank, piece, self._padding])
            numbers = np.arange(padded.size) + self._total + 1
            table = build_table(self._name, padded, self._options, self._plan, numbers)
            is_kept = self._timely(table, piece.size)
            if is_kept.any():
                unknown = set(OF_CONVERSATIONS) - set(self._plan.stated) if table.is_network else ()
                is_kept &= self._window.kept(table, unknown)[: piece.size]
            rows = np.flatnonzero(is_kept)
            self._numbers.append(numbers[rows])
            self._total += piece.size
            yield piece.take(rows)

    def _timely(self, table: Table, size: int) -> Mask:
        if not self._window.is_timed or not size:
            return np.ones(size, np.bool_)
        time = self._time(table).take(np.arange(size))
        nanos, has_time = time.numbers(), time.codes.astype(np.bool_)
        self._untimed += size - int(has_time.sum())
        if not has_time.any():
            return has_time
        clock = time.dictionary.values.type
        self._span.append(pa.array([nanos[has_time].min(), nanos[has_time].max()]).cast(clock))
        return has_time & self._window.holds(nanos, clock)

    def _time(self, table: Table) -> Column:
        """A table that is no network log goes by its first column of times."""
        names = ["time"] * ("time" in self._plan.roles) if table.is_network else table.shown
        if name := next((name for name in names if table.kind(name) is Kind.TIME), None):
            return table.column(name)
        causes = [warning for warning in table.provenance.warnings if "kept as typed" in warning]
        raise AtenaError(
            f"--since and --until need times, and {self._name} has none that can be read"
            + "".join(f": {cause}" for cause in causes[:1])
        )

    def _time_span(self) -> Column | None:
        if not self._span:
            return None
        nanos = np.concatenate([np.asarray(ends.cast(pa.int64())) for ends in self._span])
        return Column.of(pa.array([nanos.min(), nanos.max()]).cast(self._span[0].type), Kind.TIME)


def _releasing_memory(pieces: Iterable[Records]) -> Iterator[Records]:
    """The few rows that are kept would otherwise pin the freed memory around them."""
    for count, piece in enumerate(pieces, 1):
        yield piece
        if count % _PIECES_BETWEEN_RELEASES == 0:
            pa.default_memory_pool().release_unused()


def _sample(records: Records) -> Records:
    """Rows from all over, among which every column has values."""
    is_chosen = np.zeros(records.size, np.bool_)
    for cells in records.columns.values():
        filled = np.flatnonzero(unpacked(cells).is_valid())
        if is_chosen[filled].sum() < _SAMPLED_CELLS:
            is_chosen[filled[:: max(1, len(filled) // _SAMPLED_CELLS)]] = True
    return replace(records.take(np.flatnonzero(is_chosen)), warnings=())
