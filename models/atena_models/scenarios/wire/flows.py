"""Conversations between two hosts. Each keeps its own clock, which moves on as they take turns."""

import struct
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from atena_models.scenarios.wire.record import (
    ACK,
    ARP,
    FIN,
    ICMP,
    ICMPV6,
    PSH,
    RST,
    SYN,
    TCP,
    UDP,
    Filler,
    Host,
    pack_message,
)
from atena_models.scenarios.wire.stacks import CLOCK_WORD, Options

_WORD = 0xFFFFFFFF
_UNSPLIT = 1 << 16
_MORE_FRAGMENTS = 0x2000
_SEGMENT_SIZES = (1460, 1460, 1460, 1440, 1412, 1400, 1380)
_ACK_EVERY = (1, 1, 2, 2, 2, 2, 3, 6)
ECHO_REQUEST, ECHO_REPLY = 0x0800, 0
# ICMP type and code, in IPv4 and in IPv6.
PORT_UNREACHABLE = (0x0303, 0x0104)
HOST_UNREACHABLE = (0x0301, 0x0103)
NO_ROUTE = (0x0300, 0x0100)
PROHIBITED = (0x030D, 0x0101)
TIME_EXCEEDED = (0x0B00, 0x0300)


class Flow:
    """Datagrams of any protocol. The client asks and the server answers."""

    protocol = UDP
    ttl = 0  # of the client's packets, where it is not the host's own
    pace = 0.0
    mss = _UNSPLIT
    ack_every = 0

    def __init__(self, client: Host, server: Host, port: int, at: float, client_port: int | None = None):
        self.client = client
        self.server = server
        self.port = port
        self.client_port = client.next_port() if client_port is None else client_port
        self.time = at
        self.wire = client.wire
        self.dice = client.wire.dice
        self._server_spoke = False

    def wait(self, seconds: float) -> Self:
        self.time += seconds
        return self

    def ask(self, head: bytes = b"", extra: int = 0, filler: int = Filler.NOISE) -> Self:
        """The client sends `head` and then `extra` bytes of filler."""
        return self.send(False, head, extra, filler)

    def answer(self, head: bytes = b"", extra: int = 0, filler: int = Filler.NOISE) -> Self:
        return self.send(True, head, extra, filler)

    def send(self, is_reply: bool, head: bytes = b"", extra: int = 0, filler: int = Filler.NOISE) -> Self:
        self._emit(is_reply, head, extra, filler)
        return self

    def fragments(self, offsets: Sequence[int], size: int, head: bytes = b"") -> Self:
        """The client sends one IPv4 datagram in pieces of up to `size` bytes, at these offsets."""
        for offset in offsets:
            more = _MORE_FRAGMENTS * (offset != offsets[-1])
            if not more:  # the last piece is what is left over
                size -= hash((self.wire.salt, offset)) % (size - 23)
            start = head[: size - 8] * (offset == 0)
            self._emit(False, start, size - 8 - len(start), Filler.LETTERS, window=more | offset // 8)
        return self

    def bounce(self, error: tuple[int, int] = PORT_UNREACHABLE, router: Host | None = None) -> Self:
        """The server, or a router on the way, answers the client's last packet with an ICMP error."""
        sender = router or self.server
        notice = Icmp(self.client, sender, self.time)
        notice.message(True, error[sender.is_v6], 0, _quote(self))
        self.time = notice.time
        return self

    def first_bytes(self) -> bytes:
        """The start of the client's transport header, as an ICMP error quotes it."""
        checksum = _checksum(self._pseudo_header() + self.client_port + self.port + 8)
        return struct.pack("!4H", self.client_port, self.port, 8, checksum or 0xFFFF)

    def _pseudo_header(self) -> int:
        return int.from_bytes(self.client.address + self.server.address) + self.protocol + 8

    def _emit(
        self,
        is_reply: bool,
        head: bytes,
        extra: int,
        filler: int,
        seq: int = 0,
        ack: int = 0,
        flags: int = 0,
        options: int = 0,
        window: int = 0,
    ) -> None:
        wire = self.wire
        if is_reply:
            src, dst, src_port, dst_port = self.server, self.client, self.port, self.client_port
        else:
            src, dst, src_port, dst_port = self.client, self.server, self.client_port, self.port
        jitter = self.dice.random()
        if is_reply != self._server_spoke:
            self.time += src.latency * (1 + 0.5 * jitter * jitter)
            self._server_spoke = is_reply
        self.time = time = self.time + 5e-6 + 6e-5 * jitter
        size = len(head) + extra
        ack_every = self.ack_every if size else 0
        wire.messages += pack_message(
            time, src.index, dst.index, self.protocol, src_port, dst_port, seq, ack, flags, options, window,
            src.ttl if is_reply else self.ttl or src.ttl, is_reply, filler, ack_every,
            wire.store(head) if head else 0, len(head), size, self.mss, self.pace, wire.scope_index,
        )  # fmt: skip
        segments = -(-size // self.mss) or 1
        self.time += (segments - 1) * self.pace
        scope = wire.scope
        if scope.start <= time <= scope.end:
            acks = segments // ack_every if ack_every else 0
            wire.packets += (acks if is_reply else segments) if scope.one_way else segments + acks


class Udp(Flow):
    def stream(
        self,
        is_reply: bool,
        head: bytes,
        times: NDArray[np.float64],
        sizes: NDArray[np.integer] | None = None,
    ) -> Self:
        """Datagrams that all start with `head`: one now, and one at each of `times`."""
        self.send(is_reply, head, 0 if sizes is None else 40)
        self.wire.repeat_last(times, sizes)
        return self


class Bare(Flow):
    """Payloads straight on IP or on Ethernet."""

    def __init__(self, client: Host, server: Host, protocol: int, at: float) -> None:
        super().__init__(client, server, 0, at, 0)
        self.protocol = protocol


class Icmp(Flow):
    def __init__(self, client: Host, server: Host, at: float, identifier: int = 1) -> None:
        super().__init__(client, server, 0, at, 0)
        self.protocol = ICMPV6 if client.is_v6 else ICMP
        self.identifier = identifier
        self._word = 0

    def message(
        self, is_reply: bool, kind: int, word: int, head: bytes = b"", extra: int = 0, filler: int = 0
    ) -> Self:
        """`kind` is the type and code; `word` is the rest of the header."""
        self._word = word
        self.carrying(kind)._emit(is_reply, head, extra, filler, word)
        return self

    def carrying(self, kind: int) -> Self:
        self.port = self.client_port = kind
        return self

    def echo(self, sequence: int, size: int, answered: bool, filler: int = Filler.COUNTING) -> Self:
        word = self.identifier << 16 | sequence & 0xFFFF
        self.message(False, 0x8000 if self.client.is_v6 else ECHO_REQUEST, word, b"", size, filler)
        return self.echo_reply(size, filler) if answered else self

    def echo_reply(self, size: int, filler: int) -> Self:
        return self.message(True, 0x8100 if self.client.is_v6 else ECHO_REPLY, self._word, b"", size, filler)

    def first_bytes(self) -> bytes:
        checksum = _checksum(self._pseudo_header() * self.client.is_v6 + self.port + self._word)
        return struct.pack("!HHI", self.port, checksum, self._word)


class Tcp(Flow):
    protocol = TCP

    def __init__(self, client: Host, server: Host, port: int, at: float, client_port: int | None = None):
        super().__init__(client, server, port, at, client_port)
        self._next = [self.dice.getrandbits(32), self.dice.getrandbits(32)]
        self._options = Options.NONE
        self._windows = (client.stack.window, server.stack.window)

    def _habit(self, topic: int) -> float:
        """A draw from 0 to 1. Most pairs of programs behave alike in every connection."""
        pair = self.client.index, self.server.index, self.wire.salt
        return hash((*pair, topic)) % 1000 / 1000 if hash(pair) % 10 < 7 else self.dice.random()

    def segment(
        self, is_reply: bool, flags: int, options: int | None = None, window: int = -1, padding: int = 0
    ) -> Self:
        """A segment with no data that counts."""
        seq = self._next[is_reply]
        ack = self._next[not is_reply] if flags & ACK else 0
        if options is None:
            options = Options.NONE if flags & RST else self._options
        if window < 0:
            window = 0 if flags & RST else self._windows[is_reply]
        self._emit(is_reply, b"", padding, Filler.LETTERS, seq, ack, flags, options, window)
        if flags & (SYN | FIN):
            self._next[is_reply] = seq + 1 & _WORD
        return self

    def again(self, is_reply: bool = False) -> Self:
        """Step back over a SYN or FIN, so that the next one is its retransmission."""
        self._next[is_reply] = self._next[is_reply] - 1 & _WORD
        return self

    def syn(self) -> Self:
        return self.segment(False, SYN, self.client.stack.options)

    def syn_ack(self, options: int | None = None) -> Self:
        return self.segment(True, SYN | ACK, self.server.stack.options if options is None else options)

    def refuse(self) -> Self:
        self._next[True] = 0
        return self.segment(True, RST | ACK)

    def open(self) -> Self:
        dice, offered, known = self.dice, self.client.stack.options, self.server.stack.options
        has_clock = offered in CLOCK_WORD and known in CLOCK_WORD
        self.syn().syn_ack(known if has_clock or known not in CLOCK_WORD else Options.WINDOWS)
        self._options = Options.TIMESTAMP if has_clock else Options.NONE
        if {offered, known}.isdisjoint((Options.MSS, Options.OLD_WINDOWS)):
            self._windows = (dice.between(501, 4096), dice.between(501, 2048))
        self.mss = _SEGMENT_SIZES[int(self._habit(0) * len(_SEGMENT_SIZES))] - 12 * has_clock
        self.mss -= 20 * self.client.is_v6
        # Offloading hands the sensor several segments as one.
        self.mss *= dice.count(1, 8) if self.wire.offloads and self.client.index % 2 else 1
        self.ack_every = _ACK_EVERY[int(self._habit(1) * len(_ACK_EVERY))]
        self.pace = dice.scale(2e-5, 2e-3)
        return self.segment(False, ACK)

    def time_out(self, retries: int = 9) -> Self:
        """The client's SYN goes unanswered, and it tries again as its stack does."""
        self.syn()
        for pause in self.client.stack.syn_retries[:retries]:
            self.wait(self.dice.around(pause, 0.02)).again().syn()
        return self

    def send(self, is_reply: bool, head: bytes = b"", extra: int = 0, filler: int = Filler.NOISE) -> Self:
        seq, ack = self._next[is_reply], self._next[not is_reply]
        self._emit(is_reply, head, extra, filler, seq, ack, PSH | ACK, self._options, self._windows[is_reply])
        self._next[is_reply] = seq + len(head) + extra & _WORD
        return self

    def keep_alive(self) -> Self:
        self.again().segment(False, ACK)
        self._next[False] = self._next[False] + 1 & _WORD
        return self.segment(True, ACK)

    def finish(self, by_server: bool = False) -> Self:
        self.segment(by_server, FIN | ACK)
        if self._habit(2) < 0.4:
            self.segment(not by_server, ACK)
        return self.segment(not by_server, FIN | ACK).segment(by_server, ACK)

    def close(self) -> Self:
        """End in any of the ways that programs do."""
        way = self._habit(3)
        if way < 0.75:
            return self.finish(by_server=way < 0.25)
        if way < 0.87:
            return self.segment(way < 0.78, RST | ACK)
        self.segment(False, FIN | ACK).segment(True, FIN | ACK)
        for _ in range(self.dice.between(1, 3)):
            self.segment(False, RST)
        return self

    def first_bytes(self) -> bytes:
        seq = self._next[False] - 1 & _WORD
        return struct.pack("!HHIIBBHI", self.client_port, self.port, seq, 0, 0x50, SYN, 1024, 0)


def arp(
    sender: Host, receiver: Host, at: float, *, asks: bytes | None = None, claims: bytes | None = None
) -> None:
    """Ask who has an address or, without `asks`, reply. `claims` replaces the sender's own address."""
    target = bytes(6) + asks if asks else receiver.mac + receiver.address
    head = b"\0\1\x08\0\6\4\0" + (b"\1" if asks else b"\2") + sender.mac + (claims or sender.address) + target
    if asks:
        Bare(sender, receiver, ARP, at).ask(head)
    else:
        Bare(receiver, sender, ARP, at).answer(head)


def _quote(flow: Flow) -> bytes:
    transport, addresses = flow.first_bytes(), flow.client.address + flow.server.address
    if flow.client.is_v6:
        return struct.pack("!IHBB", 6 << 28, len(transport), flow.protocol, 1) + addresses + transport
    start = struct.pack("!HHIBB", 0x4500, 20 + len(transport), 0x4000, flow.ttl or 60, flow.protocol)
    return start + _checksum(int.from_bytes(start + addresses)).to_bytes(2) + addresses + transport


def _checksum(total: int) -> int:
    return -total % 0xFFFF
