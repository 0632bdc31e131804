"""TLS handshake messages, over TCP and in QUIC's Initial packets, on the packets that complete them."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from atena_models.engine.display_filter.framing import FRAMINGS, Part
from atena_models.engine.display_filter.messages import Placed, listed, messages, senders_of
from atena_models.engine.display_filter.numbers import HELLOS, handshake_event
from atena_models.engine.display_filter.wire import Nested, batches, capture_of, kept_with_table
from atena_parsers import events
from atena_parsers.captures.applications import CLIENT_HELLO, TLS_HANDSHAKE
from atena_parsers.captures.capture import Capture
from atena_parsers.captures.protocols import CODES
from atena_parsers.captures.quic import Initials
from atena_parsers.table import Table

_RECORD_HEADER, _HEADER = 5, 4
_BEFORE_SESSION = _HEADER + 2 + 32  # a version and a random number
_LONG_HEADER = 1 << 31
_SHORTEST_ENCRYPTED = 16


@kept_with_table
def in_quic(table: Table) -> tuple[Nested, ...]:
    capture = capture_of(table)
    return listed(table, list(_from_initials(capture))) if capture else ()


@kept_with_table
def in_tcp(table: Table, with_hellos: bool) -> tuple[Nested, ...]:
    capture = capture_of(table)
    found = _from_records(capture) if capture else ()
    return listed(table, [each for each in found if with_hellos or each[0].event not in HELLOS])


def _from_initials(capture: Capture) -> Iterator[Placed]:
    initials, unread = Initials(), defaultdict[int, bytearray](bytearray)
    rows = np.flatnonzero((capture.application == CODES["QUIC"]) & (capture.packets.gist & _LONG_HEADER != 0))
    for batch in batches(capture, rows):
        datagrams = zip(
            batch.tolist(), senders_of(capture, batch).tolist(), capture.payloads(batch), strict=True
        )
        for row, sender, datagram in datagrams:
            if data := initials.handshake_bytes(datagram, sender, sender ^ 1):
                unread[sender] += data
                yield from ((part, None, row) for part in [*_taken(unread[sender])] or [Part(0, "TLS")])


def _from_records(capture: Capture) -> Iterator[Placed]:
    unread = defaultdict[int, bytearray](bytearray)
    for message in messages(capture, FRAMINGS["tls"], bytearray):
        record, begun = message.body, unread[message.sender]
        if _is_sslv2_hello(record):
            yield Part(0, "TLS", events.TLS_CLIENT_HELLO), None, message.last
        if len(record) <= _RECORD_HEADER or record[0] != TLS_HANDSHAKE or record[1] != 3:
            continue
        if not begun and _looks_encrypted(record[_RECORD_HEADER:]):
            continue
        begun += record[_RECORD_HEADER:]
        yield from ((part, None, message.last) for part in _taken(begun))
        if begun and len(record) < message.start.size:  # the capture cut it short
            yield _described(bytes(begun)), None, message.last
            begun.clear()


def _is_sslv2_hello(record: bytearray) -> bool:
    return int.from_bytes(record[:2]) == 0x8000 + len(record) - 2 and record[2:3] == bytes([CLIENT_HELLO])


def _looks_encrypted(data: bytearray) -> bool:
    """It starts with a counter, or with noise where a message of under 64 KiB has a zero."""
    return len(data) >= _SHORTEST_ENCRYPTED and (data[1] != 0 or not any(data[:5]))


def _taken(unread: bytearray) -> Iterator[Part]:
    """Take the whole messages off the front."""
    while (size := _HEADER + int.from_bytes(unread[1:_HEADER])) <= len(unread):
        yield _described(bytes(unread[:size]))
        del unread[:size]


def _described(message: bytes) -> Part:
    name = _server_name(message) if message[0] == CLIENT_HELLO else None
    return Part(len(message), "TLS", handshake_event(message[0]), name)


def _server_name(hello: bytes) -> str | None:
    def past(at: int, width: int) -> int:
        return at + width + int.from_bytes(hello[at : at + width])

    at = past(past(past(_BEFORE_SESSION, 1), 2), 1) + 2  # the session, cipher suites and compression methods
    while any(hello[at : at + 2]):  # the name's extension is number 0
        at = past(at + 2, 2)
    end = past(at + 7, 2)
    return hello[at + 9 : end].decode("ascii", "backslashreplace") if end <= len(hello) else None
