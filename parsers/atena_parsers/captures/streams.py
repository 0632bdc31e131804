"""TCP connections and UDP flows, split where Wireshark splits them."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from atena_parsers.arrays import flow_ids, grouped_order, run_starts
from atena_parsers.captures.packets import Packets
from atena_parsers.captures.protocols import CODES
from atena_parsers.column import Mask
from atena_parsers.events import ACK_BIT, SYN_BIT

_LONGEST_REWIND = 1 << 26  # further back than any window, a sequence number is a fresh start


class Streams:
    """TCP connections are numbered first, in order of appearance, so that the numbers are Wireshark's."""

    def __init__(self, packets: Packets) -> None:
        self._packets = packets
        self.reverse = np.zeros(len(packets), np.bool_)  # which of its stream's two directions a row takes
        self.order, self._starts = self._by_flow()  # the rows of all streams, one stream after another
        self._split_reused_ports()
        first_rows = self.order[self._starts]
        is_tcp = self.transport_of(first_rows) == CODES["TCP"]
        by_appearance = np.argsort(first_rows + len(packets) * ~is_tcp)
        self.first_rows = first_rows[by_appearance]
        numbers = np.empty(len(first_rows) + 1, np.int32)
        numbers[by_appearance + 1] = np.arange(1, len(numbers), dtype=np.int32)
        self.codes = np.zeros(len(packets), np.int32)  # the stream's number plus one, or 0
        self.codes[self.order] = numbers.take(np.cumsum(self._starts, dtype=np.int32))

    def __len__(self) -> int:
        return len(self.first_rows)

    def transport_of(self, rows: NDArray[np.integer] | slice) -> NDArray[np.uint8]:
        """An ICMP error belongs to the stream that it is about."""
        quoted = self._packets.quoted_transport[rows]
        return np.where(quoted, quoted, self._packets.transport[rows])

    def _by_flow(self) -> tuple[NDArray[np.int32], Mask]:
        packets = self._packets
        transport, is_error = self.transport_of(slice(None)), packets.quoted_transport != 0
        is_tcp = transport == CODES["TCP"]
        in_flow = (is_tcp | (transport == CODES["UDP"])) & (packets.has_ports | is_error)
        in_flow &= ~packets.is_later_fragment()
        rows = slice(None) if in_flow.all() else in_flow
        src = np.where(is_error, packets.quoted_dst, packets.src) if is_error.any() else packets.src
        kinds = is_tcp.view(np.uint8) + np.uint8(2) * (packets.ip_version == 6)
        flows, self.reverse[rows] = flow_ids(
            (src[rows], packets.dst[rows]), (packets.src_port[rows], packets.dst_port[rows]), kinds[rows]
        )
        order = grouped_order(flows)
        starts = run_starts(flows.take(order))
        return (order if in_flow.all() else np.flatnonzero(in_flow).take(order)).astype(np.int32), starts

    def _split_reused_ports(self) -> None:
        """A SYN opens a new connection unless it repeats the initial sequence number of the present one."""
        packets, starts = self._packets, self._starts
        flags = packets.flags.take(self.order)
        is_syn = flags & (SYN_BIT | ACK_BIT) == SYN_BIT
        if not (is_syn & ~starts).any():
            return
        # Only flows with a late SYN are replayed, each up to the acknowledgement that settles both sides.
        flows = np.cumsum(starts, dtype=np.int32)
        is_reused = np.zeros(flows[-1] + 1, np.bool_)
        is_reused[flows[is_syn & ~starts]] = True
        marks = np.flatnonzero(is_syn | starts | (flags & ACK_BIT != 0))
        is_settled = np.zeros(len(flags), np.bool_)
        is_settled[1:] = np.repeat(flags[marks] & ACK_BIT != 0, np.diff(marks, append=len(flags)))[:-1]
        matters = starts | (flags & SYN_BIT != 0) | (~is_settled & (flags != 0))
        places = np.flatnonzero(matters & is_reused.take(flows))
        rows = self.order[places]
        fields = starts[places], self.reverse[rows], flags[places], packets.seq[rows], packets.ack[rows]
        starts[places] = list(_openings(zip(*(field.tolist() for field in fields), strict=True)))

    @cached_property
    def initial_sequences(self) -> NDArray[np.uint32]:
        """By stream code and direction: the number that relative sequence numbers count from."""
        packets, since = self._packets, np.flatnonzero(self._starts)
        flags, directions = packets.flags.take(self.order), self.reverse.take(self.order)
        bases = np.zeros((len(self) + 1, 2), np.uint32)
        for direction in 0, 1:
            is_telling = ((directions == direction) & (flags != 0)) | (flags & ACK_BIT != 0)
            telling = np.append(np.flatnonzero(is_telling), len(flags) - 1)
            rows = self.order[telling[np.searchsorted(telling, since)]]
            own = packets.seq[rows] - (packets.flags[rows] & SYN_BIT == 0)
            bases[self.codes[self.order[since]], direction] = np.where(
                self.reverse[rows] == direction, own, packets.ack[rows] - np.uint32(1)
            )
        return bases

    def retransmitted(self, segments: NDArray[np.int32]) -> Mask:
        """Which rows start in bytes already passed. `segments` are the rows of TCP data, as in `order`."""
        result = np.zeros(len(self.codes), np.bool_)
        is_reverse = self.reverse.take(segments)
        for rows in segments[is_reverse], segments[~is_reverse]:
            if not len(rows):
                continue
            seq = self._packets.seq.take(rows)
            steps = np.diff(seq, prepend=seq[:1]).view(np.int32).astype(np.int64)  # sequence numbers wrap
            starts = np.flatnonzero(run_starts(self.codes.take(rows)) | (np.abs(steps) > _LONGEST_REWIND))
            # Each run is lifted above the one before, so that one running maximum serves them all.
            travel = np.add.reduceat(np.abs(steps), starts)
            steps[starts] = travel + np.roll(travel, 1) + (1 << 32)
            places = np.cumsum(steps)
            passed = np.maximum.accumulate(places + self._packets.size.take(rows))
            result[rows[1:][places[1:] < passed[:-1]]] = True
        return result


def _openings(segments: Iterable[tuple[bool, bool, int, int, int]]) -> Iterator[bool]:
    """For each (starts a flow, direction, flags, seq, ack), whether a connection starts there."""
    initial: list[int | None] = []
    for opens, side, flags, seq, ack in segments:
        if opens or (flags & (SYN_BIT | ACK_BIT) == SYN_BIT and initial[side] not in (None, seq)):
            opens, initial = True, [None, None]
        if flags & SYN_BIT:
            initial[side] = seq
        elif flags and initial[side] is None:
            initial[side] = (seq - 1) % 2**32
        if flags & ACK_BIT and initial[not side] is None:
            initial[not side] = (ack - 1) % 2**32
        yield opens
