"""`contains` and `matches` on the bytes of packets, which are read back a piece at a time."""

import struct
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from atena_models.engine.conditions import Condition
from atena_models.engine.display_filter.fragments import datagrams_of, unfinished_fragments, whole_datagrams
from atena_models.engine.display_filter.frames import Frames
from atena_models.engine.display_filter.framing import FRAMINGS
from atena_models.engine.display_filter.grammar import Test
from atena_models.engine.display_filter.messages import messages, segments_of
from atena_models.engine.display_filter.patterns import Found, Pattern, Scan
from atena_models.engine.display_filter.wire import (
    DEEPEST,
    Nested,
    batches,
    capture_of,
    kept_with_table,
    wire_of,
)
from atena_parsers.captures.capture import Capture
from atena_parsers.captures.packets import FLAGS_PRESENT
from atena_parsers.captures.protocols import CODES, is_one_of
from atena_parsers.column import Mask, Rows
from atena_parsers.table import Table

Read = Callable[[Rows], list[bytes]]  # the frames of some rows
Cut = Callable[[Capture, Rows, Read], Found]  # a field's bytes, in those of the rows that have it

_UDP_HEADER = _ECHO_HEADER = 8
_ECHO_TYPES = {"ICMP": (0, 8), "ICMPv6": (128, 129)}


def _payloads(which: Callable[[Capture, Rows], Mask], capture: Capture, rows: Rows, read: Read) -> Found:
    packets = capture.packets
    rows = rows[which(capture, rows) & (packets.size[rows] > 0)]
    spans = zip(read(rows), packets.payload[rows].tolist(), packets.size[rows].tolist(), strict=True)
    return zip(rows.tolist(), [frame[at : at + size] for frame, at, size in spans], strict=True)


def _speaking(*protocols: str) -> Cut:
    def which(capture: Capture, rows: Rows) -> Mask:
        return is_one_of(capture.application[rows], *protocols) & ~capture.retransmitted[rows]

    return partial(_payloads, which)


def _is_tcp(capture: Capture, rows: Rows) -> Mask:
    return np.asarray(capture.packets.flags[rows] & FLAGS_PRESENT != 0)


def _with_ports(transport: str, capture: Capture, rows: Rows, read: Read) -> Iterator[Any]:
    packets = capture.packets
    rows = rows[(packets.transport[rows] == CODES[transport]) & packets.has_ports[rows]]
    fields = packets.payload, packets.size, packets.src_port, packets.dst_port, packets.seq
    return zip(rows.tolist(), read(rows), *(field[rows].tolist() for field in fields), strict=True)


def _tcp(capture: Capture, rows: Rows, read: Read) -> Found:
    """No row says where its header starts, but the header starts with what the row says."""
    for row, frame, at, size, src, dst, seq in _with_ports("TCP", capture, rows, read):
        start = frame.rfind(struct.pack(">HHI", src, dst, seq), 0, at)
        yield row, frame[start : at + size] if start >= 0 else frame[at:]  # the header was cut short


def _udp(skipped: int, capture: Capture, rows: Rows, read: Read) -> Found:
    """In a tunnel, the row's payload starts further in than UDP's."""
    for row, frame, at, size, src, dst, _ in _with_ports("UDP", capture, rows, read):
        start = frame.rfind(struct.pack(">HH", src, dst), 0, at - 4)
        length = int.from_bytes(frame[start + 4 : start + 6])
        yield row, frame[start + skipped : start + length if length else at + size]


def _is_echo(capture: Capture, rows: Rows) -> Mask:
    protocols, types = capture.packets.protocol[rows], capture.packets.gist[rows] >> 8
    is_echo = [(protocols == CODES[name]) & np.isin(types, echoes) for name, echoes in _ECHO_TYPES.items()]
    return np.asarray(np.any(is_echo, axis=0))


def _data(capture: Capture, rows: Rows, read: Read) -> Found:
    """What no protocol claims."""
    yield from _speaking("TCP", "UDP", "IPv4", "IPv6")(capture, rows, read)
    yield from ((row, echo[_ECHO_HEADER:]) for row, echo in _payloads(_is_echo, capture, rows, read))


_CUTS: dict[str, Cut] = {
    "frame": lambda _, rows, read: zip(rows.tolist(), read(rows), strict=True),
    "tcp": _tcp,
    "udp": partial(_udp, 0),
    "http": _speaking("HTTP"),
    "dns": _speaking("DNS"),
    "tcp.payload": partial(_payloads, _is_tcp),
    "udp.payload": partial(_udp, _UDP_HEADER),
    **dict.fromkeys(("data", "data.data"), _data),
}
BYTE_FIELDS = ("tcp.payload", "udp.payload", "data", "data.data")


def is_search(test: Test) -> bool:
    name = test.field.text.lower()
    return name in BYTE_FIELDS or (name in _CUTS and test.relation in ("contains", "matches"))


def searched(table: Table, test: Test, *, reassembles: bool) -> Condition:
    if test.bits or test.relation not in (None, "contains", "matches"):
        raise test.field.error(f"{test.field.text} goes with contains and matches only")
    return Frames.of(table, _rows(table, test.field.text.lower(), Pattern.of(test), reassembles), test.text)


@kept_with_table
def _rows(table: Table, name: str, pattern: Pattern, reassembles: bool) -> Rows:
    capture = capture_of(table)
    assert capture is not None
    cut, read = _CUTS[name], capture.frame_bytes
    if name == "frame":
        return _in_rows(capture, np.arange(len(table)), cut, pattern, read)
    is_own, found = np.ones(len(table), np.bool_), []
    if reassembles:
        is_own[datagrams_of(table).elsewhere.hidden] = False
        found += [_in_nest(nest, name, pattern, None, 0) for nest in whole_datagrams(table)]
        if cut is _data:
            found.append(pattern.rows_in(unfinished_fragments(table)))
            for framing in set(FRAMINGS.values()):  # their rows may read TCP in the middle of a message
                is_own[segments_of(capture, framing)] = False
        if name in FRAMINGS:
            is_own[segments_of(capture, FRAMINGS[name])] = False
            found.append(_in_messages(capture, name, pattern))
    found.append(_in_rows(capture, np.flatnonzero(is_own), cut, pattern, read))
    return np.unique(np.concatenate([*found, *_in_other_headers(table, name, pattern, read, 0)]))


def _in_rows(capture: Capture, rows: Rows, cut: Cut, pattern: Pattern, read: Read) -> Rows:
    return pattern.rows_in(chain.from_iterable(cut(capture, batch, read) for batch in batches(capture, rows)))


def _in_other_headers(table: Table, name: str, pattern: Pattern, read: Read, depth: int) -> Iterator[Rows]:
    for nest in wire_of(table).nested if depth < DEEPEST else ():
        if nest.is_quoted:
            yield _in_nest(nest, name, pattern, None, depth)
        elif name.startswith("udp"):  # around a tunnel, and so its payload is the rest of the frame
            yield _in_nest(nest, name, pattern, read, depth)


def _in_nest(nest: Nested, name: str, pattern: Pattern, read_owners: Read | None, depth: int) -> Rows:
    capture = capture_of(nest.table)
    assert capture is not None

    def read(rows: Rows) -> list[bytes]:
        return read_owners(nest.owners[rows]) if read_owners else capture.frame_bytes(rows)

    own = _in_rows(capture, np.arange(len(nest.table)), _CUTS[name], pattern, read)
    found: Rows = np.concatenate([own, *_in_other_headers(nest.table, name, pattern, read, depth + 1)])
    return nest.owners[found]


def _in_messages(capture: Capture, name: str, pattern: Pattern) -> Rows:
    long = []

    def short() -> Found:
        for message in messages(capture, FRAMINGS[name], partial(Scan, pattern)):
            if message.start.protocol.lower() != name:
                continue
            if not message.body.is_cut:
                yield message.last, bytes(message.body)
            elif message.body.is_found():
                long.append(message.last)

    return np.concatenate([pattern.rows_in(short()), np.array(long, np.intp)])
