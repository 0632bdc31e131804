"""Wireshark shows a message on the TCP segment that completes it, and the table on the one that begins it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from atena_models.engine.display_filter.framing import HTTP, UNTIL_FIN, Framing, Part, Reader, http_head
from atena_models.engine.display_filter.wire import Elsewhere, Nested, batches, capture_of, kept_with_table
from atena_parsers.captures.capture import Capture
from atena_parsers.captures.protocols import CODES, TCP_PORT_CODES, by_ports, is_one_of, name_of
from atena_parsers.column import Column, Kind, Rows
from atena_parsers.events import FIN_BIT, SYN_BIT
from atena_parsers.table import Table

_MID_SEGMENT = -1
_LONGEST_HEAD = 1 << 16
_SEQUENCE_SPACE = 1 << 32


class _Message(NamedTuple):
    start: Part
    first: int  # the row that it begins, or _MID_SEGMENT
    last: int


@dataclass
class _Sender:
    """One direction of a connection."""

    next_seq: int | None = None
    start: Part | None = None  # of the message under way
    first: int = _MID_SEGMENT
    unread: bytes = b""  # too few to tell the next part's size
    to_skip: int = 0
    then: Reader | None = None
    is_whole: bool = True
    last_event: str | None = None

    def take(self, row: int, payload: bytes, read: Reader, asked: str | None) -> Iterator[_Message]:
        data, self.unread = memoryview(self.unread + payload), b""
        while data:
            if not self.to_skip:
                if self.start is None and len(data) <= len(payload):
                    self.first = row if len(data) == len(payload) else _MID_SEGMENT
                part = (self.then or read)(data, asked)
                if part is None and len(data) < _LONGEST_HEAD:
                    self.unread = bytes(data)
                    return
                part = part or Part(len(data))
                if part.protocol == "TLS" and part.size > len(data):  # its bare name shows from the start
                    yield _Message(part, _MID_SEGMENT, row)
                self.start, self.to_skip, self.then = self.start or part, part.size, part.then
            data, self.to_skip = data[self.to_skip :], max(self.to_skip - len(data), 0)
            if not self.to_skip and not self.then:
                yield from self.end(row)

    def end(self, row: int) -> Iterator[_Message]:
        if self.start and self.is_whole:
            self.last_event = self.start.event or self.last_event
            yield _Message(self.start, self.first, row)
        self.drop()

    def drop(self) -> None:
        self.start, self.unread, self.to_skip, self.then, self.is_whole = None, b"", 0, None, True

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
    packets, streams = capture.packets, capture.streams
    is_tcp = packets.transport == CODES["TCP"]
    is_followed = np.zeros(len(streams) + 1, np.bool_)
    is_followed[streams.codes[is_tcp & is_one_of(capture.application, *framing.protocols)]] = True
    may_end_one = (packets.size > 0) | (packets.flags & FIN_BIT != 0)
    segments = np.flatnonzero(is_tcp & may_end_one & is_followed[streams.codes])
    rows = segments[~capture.retransmitted[segments]]
    # Whatever is sent to these ports, Wireshark reads as the port's protocol.
    by_port = by_ports(TCP_PORT_CODES, packets.src_port[rows], packets.dst_port[rows])
    messages = list(_messages(capture, rows[~is_one_of(by_port, "SSH", "TELNET")], framing))
    if framing is HTTP:
        messages += _ssdp(capture)
    is_plain = [
        first == last and not start.event and capture.application[first] == CODES[start.protocol]
        for start, first, last in messages
    ]
    plain = [message.last for message, found in zip(messages, is_plain, strict=True) if found]
    others = [message for message, found in zip(messages, is_plain, strict=True) if not found]
    return Elsewhere(np.setdiff1d(segments, plain), (_listed(table, others),) if others else ())


def _messages(capture: Capture, rows: Rows, framing: Framing) -> Iterator[_Message]:
    packets, streams = capture.packets, capture.streams
    senders: dict[int, _Sender] = defaultdict(_Sender)
    for batch in batches(rows):
        flags = packets.flags[batch]
        fields = (
            batch,
            2 * streams.codes[batch] + streams.reverse[batch],
            packets.seq[batch].astype(np.int64) + (flags & SYN_BIT != 0),
            packets.size[batch],
            flags & FIN_BIT,
            capture.application[batch],
        )
        described = zip(capture.payloads(batch), *(field.tolist() for field in fields), strict=True)
        for payload, row, side, seq, size, is_fin, application in described:
            sender, peer = senders[side], senders[side ^ 1]
            sender.advance(seq, size)
            if len(payload) < size:  # a segment that was cut short is read alone
                sender.drop()
                found = [_Message(Part(size, name_of(application)), row, row)]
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


def _ssdp(capture: Capture) -> list[_Message]:
    """Wireshark gives SSDP the fields of HTTP."""
    rows = np.flatnonzero(capture.application == CODES["SSDP"])
    heads = (http_head(payload)._replace(protocol="SSDP") for payload in capture.payloads(rows))
    return [_Message(head, row, row) for head, row in zip(heads, rows.tolist(), strict=True)]


def _listed(table: Table, messages: list[_Message]) -> Nested:
    starts, firsts, lasts = zip(*messages, strict=True)
    labels: dict[str, list[str | None]] = {"protocol": [start.protocol for start in starts]}
    rows = np.array(firsts)
    for attr in "event", "name":
        shown = table.column_at(attr, np.maximum(rows, 0)).texts().to_pylist()
        labels[attr] = [
            getattr(start, attr) or (None if first == _MID_SEGMENT else text)
            for start, first, text in zip(starts, firsts, shown, strict=True)
        ]
    columns = {attr: Column.of(pa.array(texts, pa.string()), Kind.LABEL) for attr, texts in labels.items()}
    return Nested(Table(len(messages), columns, list(columns), is_network=False), np.array(lasts))
