"""Keep only a window's packets, chunk by chunk, each with the number that it has in the whole."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import pyarrow as pa

from atena_parsers.arrays import representatives
from atena_parsers.captures.capture import Capture
from atena_parsers.captures.columns import Columns, time_column
from atena_parsers.captures.cursor import Numbers
from atena_parsers.captures.packets import NO_TIME, Collector, Excerpt, Packets
from atena_parsers.captures.protocols import is_one_of
from atena_parsers.captures.store import Store
from atena_parsers.column import Rows
from atena_parsers.derived import network_table
from atena_parsers.table import Provenance
from atena_parsers.window import OF_CONVERSATIONS, Window, nothing_kept, untimed_warnings

_REMEMBERED_STREAMS = 30_000
_PIECE_PACKETS = 150_000  # enough that the remembered packets are a small part


class Sieve:
    def __init__(self, window: Window, store: Store) -> None:
        self._window = window
        self._store = store
        self._counts = np.zeros(len(store.files), np.int64)
        self._clocks = np.full((len(store.files), 2), NO_TIME)  # each file's first and latest time
        self._span = np.zeros(0, np.int64)
        self._untimed = 0
        self._context = Excerpt(0)

    @property
    def total(self) -> int:
        return int(self._counts.sum())

    @property
    def warnings(self) -> tuple[str, ...]:
        return untimed_warnings(self._untimed)

    def timely(self, packets: Packets, file: int) -> Excerpt:
        """The records in the window's time. The rest need not be dissected."""
        clock = np.maximum(np.maximum.accumulate(packets.time), self._clocks[file, 1])
        has_time, rows = packets.time != NO_TIME, np.arange(len(packets))
        if len(times := np.append(self._span, packets.time[has_time])):
            self._span = np.array([times.min(), times.max()])
        if self._window.is_timed:
            rows = rows[has_time & self._window.holds(packets.time, pa.timestamp("ns", "UTC"))]
            self._untimed += len(packets) - int(has_time.sum())
        excerpt = Excerpt.of(packets, rows if len(rows) < len(packets) else slice(None))
        excerpt.number[:], excerpt.clock[:] = self._counts[file] + rows + 1, clock[rows]
        if len(packets):
            self._clocks[file] = self._clocks[file, 0] if self._counts[file] else clock[0], clock[-1]
        self._counts[file] += len(packets)
        return excerpt

    def kept(self, batches: Iterator[Packets]) -> Iterator[Packets]:
        """The dissected packets that the window's filter keeps."""
        if self._window.keep is None:
            yield from batches
            return
        for first in batches:
            piece = Collector(Excerpt(0))
            piece.add(self._context)
            for batch in chain([first], batches):
                piece.add(batch)
                if piece.count >= _PIECE_PACKETS:
                    break
            if piece.count > len(self._context):
                yield self._filtered(piece.finish())

    def _filtered(self, packets: Packets) -> Excerpt:
        """`packets` start with the context that the piece before them left."""
        earlier = len(self._context)
        capture = Capture(packets, self._store)
        unknown = OF_CONVERSATIONS + ("number",) * (len(self._store.files) > 1)
        # With the frames at hand, a filter also sees tunnel headers and packets that ICMP errors quote.
        table = network_table(len(packets), Columns(capture).sources(), provenance=Provenance(frame=capture))
        is_kept = self._window.kept(table, unknown)
        self._context = Excerpt.of(packets, _telling_rows(capture))
        rows = earlier + np.flatnonzero(is_kept[earlier:])
        excerpt = Excerpt.of(packets, rows)
        excerpt.application[:] = capture.application[rows]
        excerpt.is_resent[:] = capture.retransmitted[rows]
        return excerpt

    def merge(self, packets: Excerpt, times_of_files: Iterable[Iterable[Numbers]]) -> None:
        """Put the packets in the order, and give them the numbers, of all the files merged by time."""
        if not len(packets):
            span = time_column(self._span) if len(self._span) else None
            raise nothing_kept(self._store.name, self.total, span)
        clocks = self._clocks[self._counts > 0]
        if (clocks[1:, 0] >= clocks[:-1, 1]).all():
            packets.number += (np.cumsum(self._counts) - self._counts)[self._store.owners(packets.offset)]
            return
        packets.reorder(np.argsort(packets.clock, kind="stable"))
        owners = self._store.owners(packets.offset)
        for file, chunks in enumerate(times_of_files):  # files that overlap take a second pass
            steps, latest = np.zeros((2, len(packets) + 1), np.int64), NO_TIME
            for times in filter(len, chunks):
                clock = np.maximum(np.maximum.accumulate(times), latest)
                latest = clock[-1]
                np.add.at(steps[0], np.searchsorted(packets.clock, clock, "left"), 1)
                np.add.at(steps[1], np.searchsorted(packets.clock, clock, "right"), 1)
            up_to, before = np.cumsum(steps[:, :-1], axis=1)
            packets.number += np.select([owners > file, owners < file], [up_to, before], 0)


def _telling_rows(capture: Capture) -> Rows:
    """The last packet that showed each recent stream's protocol, which the next piece continues."""
    packets = capture.packets
    rows = np.flatnonzero(packets.has_ports & ~is_one_of(packets.protocol, "TCP", "UDP", "DNS"))
    last = np.full(len(capture.streams) + 1, -1)
    last[capture.streams.codes[rows]] = rows
    latest = representatives(capture.streams.codes, len(last))
    recent = np.flatnonzero(last >= 0)
    return np.sort(last[recent[np.argsort(latest[recent])[-_REMEMBERED_STREAMS:]]])
