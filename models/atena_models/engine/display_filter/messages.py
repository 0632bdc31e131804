"""Wireshark shows a message on the TCP segment that completes it, and the table on the one that begins it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from atena_models.engine.display_filter.framing import HTTP, UNTIL_FIN, Framing, Part, Reader, http_head
from atena_models.engine.display_filter.wire import Elsewhere, Nested, batches, capture_of, kept_with_table
from atena_parsers.captures.capture import Capture
from atena_parsers.captures.protocols import CODES, TCP_PORT_CODES, by_ports, is_one_of, name_of
from atena_parsers.column import Column, Kind, Rows
from atena_parsers.events import FIN_BIT, SYN_BIT
from atena_parsers.table import Table

Body = TypeVar("Body", bound=bytearray)
Placed = tuple[Part, int | None, int]  # a message's start, first and last
_LONGEST_HEAD = 1 << 16
_SEQUENCE_SPACE = 1 << 32


class Message(NamedTuple, Generic[Body]):
    start: Part
    first: int | None  # the row that it begins, unless it starts within a segment
    last: int
    sender: int
    body: Body


class _Unkept(bytearray):
    def extend(self, _: Any, /) -> None:
        """Most fields need no more of a message than its start tells."""


@dataclass
class _Sender(Generic[Body]):
    """One direction of a connection."""

    number: int
    new_body: Callable[[], Body]
    body: Body
    next_seq: int | None = None
    start: Part | None = None  # of the message under way
    first: int | None = None
    unread: bytes = b""  # too few to tell the next part's size
    to_skip: int = 0
    then: Reader | None = None
    is_whole: bool = True
    last_event: str | None = None

    def take(self, row: int, payload: bytes, read: Reader, asked: str | None) -> Iterator[Message[Body]]:
        data, self.unread = memoryview(self.unread + payload), b""
        while data:
            if not self.to_skip:
                if self.start is None and len(data) <= len(payload):
                    self.first = row if len(data) == len(payload) else None
                part = (self.then or read)(data, asked)
                if part is None and len(data) < _LONGEST_HEAD:
                    self.unread = bytes(data)
                    return
                part = part or Part(len(data))
                if part.protocol == "TLS" and part.size > len(data):  # its bare name shows from the start
                    yield Message(part, None, row, self.number, self.new_body())
                self.start, self.to_skip, self.then = self.start or part, part.size, part.then
            self.body.extend(data[: self.to_skip])
            data, self.to_skip = data[self.to_skip :], max(self.to_skip - len(data), 0)
            if not self.to_skip and not self.then:
                yield from self.end(row)

    def end(self, row: int) -> Iterator[Message[Body]]:
        if self.start and self.is_whole:
            self.last_event = self.start.event or self.last_event
            yield Message(self.start, self.first, row, self.number, self.body)
        self.drop()

    def drop(self) -> None:
        self.start, self.unread, self.to_skip, self.then, self.is_whole = None, b"", 0, None, True
        self.body = self.new_body()

    def advance(self, seq: int, size: int) -> None:
        """A message with a gap never shows, but its later segments still belong to it."""
        gap = 0 if self.next_seq is None else (seq - self.next_seq) % _SEQUENCE_SPACE
        if 0 < gap < self.to_skip:
            self.to_skip, self.is_whole = self.to_skip - gap, False
        elif gap:
            self.drop()
        self.next_seq = seq + size


@kept_with_table
def messages_of(table: Table, framing: Framing) -> Elsewhere:
    """The segments whose fields are not those of their row, and the messages that show in their place."""
    capture = capture_of(table)
    assert capture is not None
    plain, others = [], _ssdp(capture) if framing is HTTP else []
    for start, first, last, _, _ in messages(capture, framing, _Unkept):
        if first == last and not start.event and capture.application[last] == CODES[start.protocol]:
            plain.append(last)
        else:
            others.append((start, first, last))
    return Elsewhere(np.setdiff1d(segments_of(capture, framing), plain), listed(table, others))


def segments_of(capture: Capture, framing: Framing) -> Rows:
    packets, streams = capture.packets, capture.streams
    is_tcp = packets.transport == CODES["TCP"]
    is_followed = np.zeros(len(streams) + 1, np.bool_)
    is_followed[streams.codes[is_tcp & is_one_of(capture.application, *framing.protocols)]] = True
    may_end_one = (packets.size > 0) | (packets.flags & FIN_BIT != 0)
    return np.flatnonzero(is_tcp & may_end_one & is_followed[streams.codes])


def senders_of(capture: Capture, rows: Rows) -> Rows:
    """A number for each direction of a stream. The two differ in the last bit."""
    return np.asarray(2 * capture.streams.codes[rows] + capture.streams.reverse[rows])


def messages(capture: Capture, framing: Framing, new_body: Callable[[], Body]) -> Iterator[Message[Body]]:
    packets, rows = capture.packets, segments_of(capture, framing)
    # Whatever is sent to these ports, Wireshark reads as the port's protocol.
    by_port = by_ports(TCP_PORT_CODES, packets.src_port[rows], packets.dst_port[rows])
    rows = rows[~capture.retransmitted[rows] & ~is_one_of(by_port, "SSH", "TELNET")]
    senders: dict[int, _Sender[Body]] = {}
    for batch in batches(capture, rows):
        flags = packets.flags[batch]
        fields = (
            batch,
            senders_of(capture, batch),
            packets.seq[batch].astype(np.int64) + (flags & SYN_BIT != 0),
            packets.size[batch],
            flags & FIN_BIT,
            capture.application[batch],
        )
        described = zip(capture.payloads(batch), *(field.tolist() for field in fields), strict=True)
        for payload, row, side, seq, size, is_fin, application in described:
            if side not in senders:
                senders |= {end: _Sender(end, new_body, new_body()) for end in (side, side ^ 1)}
            sender, peer = senders[side], senders[side ^ 1]
            sender.advance(seq, size)
            if len(payload) < size:  # a segment that was cut short is read alone
                sender.drop()
                (body := new_body()).extend(payload)
                found = [Message(Part(size, name_of(application)), row, row, side, body)]
            else:
                found = list(sender.take(row, payload, framing.read, peer.last_event))
            if is_fin and sender.to_skip > UNTIL_FIN // 2:
                found += sender.end(row)
            # Bytes that are no message count as a continuation, but in HTTP only after a message.
            continues = framing is not HTTP or sender.last_event or peer.last_event
            for message in found:
                if message.start.protocol:
                    yield message
                elif continues:
                    yield message._replace(start=Part(size, name_of(application)))


def _ssdp(capture: Capture) -> list[Placed]:
    """Wireshark gives SSDP the fields of HTTP."""
    rows = np.flatnonzero(capture.application == CODES["SSDP"])
    heads = (http_head(payload)._replace(protocol="SSDP") for payload in capture.payloads(rows))
    return [(head, row, row) for head, row in zip(heads, rows.tolist(), strict=True)]


def listed(table: Table, placed: list[Placed]) -> tuple[Nested, ...]:
    """The messages as a table. What the start of one does not say, its first row may."""
    if not placed:
        return ()
    starts, firsts, lasts = zip(*placed, strict=True)
    labels: dict[str, list[str | None]] = {"protocol": [start.protocol for start in starts]}
    rows = np.array([first or 0 for first in firsts])
    for attr in "event", "name":
        shown = table.column_at(attr, rows).texts().to_pylist()
        labels[attr] = [
            getattr(start, attr) or (None if first is None else text)
            for start, first, text in zip(starts, firsts, shown, strict=True)
        ]
    columns = {attr: Column.of(pa.array(texts, pa.string()), Kind.LABEL) for attr, texts in labels.items()}
    return (Nested(Table(len(placed), columns, list(columns), is_network=False), np.array(lasts)),)
