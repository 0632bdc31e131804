"""A loaded capture: its packets, their streams, and the protocol that each is found to speak."""

import re
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from atena_parsers.arrays import run_starts
from atena_parsers.captures.cursor import among
from atena_parsers.captures.packets import Excerpt, Packets
from atena_parsers.captures.protocols import CODES, TCP_PORT_CODES, by_ports, is_one_of
from atena_parsers.captures.signatures import word
from atena_parsers.captures.store import Store
from atena_parsers.captures.streams import Streams
from atena_parsers.column import Mask, Rows
from atena_parsers.events import ACK_BIT, RST_BIT, SYN_BIT
from atena_parsers.table import Frame

_Protocols = NDArray[np.uint8]
# These name only the packets that show them. The rest of such a stream stays TCP or UDP.
_PER_MESSAGE = ("SMB", "SMB2", "DCERPC", "KRB5", "STUN", "DTLS", "SSDP", "BT-DHT", "SIP", "DNS")
# Their greetings look alike, and mail or a file may quote anything, so the port has the last word.
_LINE_BASED = ("FTP", "SMTP", "POP", "IMAP")
_FTP_DATA_PORT = re.compile(rb"(\d{1,3}),(\d{1,3})\D*$|\|(\d{1,5})\|\D*$")
_FTP_ANNOUNCEMENTS = [word(text) for text in ("227", "229", "PORT", "EPRT")]
_LAST_TFTP_OPCODE = 6


class Capture:
    def __init__(self, packets: Packets, store: Store) -> None:
        self.packets = packets
        self.store = store
        self.streams = Streams(packets)
        self.application = packets.protocol.copy()  # as `protocol`, but retransmissions keep theirs
        order = self.streams.order
        carries_data = (packets.size > 0) & packets.has_ports & (packets.flags & RST_BIT == 0)
        is_tcp = packets.transport == CODES["TCP"]
        self._segments = order[(carries_data & is_tcp).take(order)]
        if isinstance(packets, Excerpt) and packets.application.all():
            self.application, self.retransmitted = packets.application, packets.is_resent
            return
        self._follow_tcp(self._segments)
        self._follow_udp(order[(carries_data & ~is_tcp).take(order)])

    @cached_property
    def retransmitted(self) -> Mask:
        return self.streams.retransmitted(self._segments)

    def numbers(self, rows: Rows) -> NDArray[np.int64]:
        """The rows' places in the files, from 1."""
        return self.packets.number[rows] if isinstance(self.packets, Excerpt) else rows + 1

    def protocol(self) -> _Protocols:
        return np.where(self.retransmitted, CODES["TCP"], self.application)

    def __call__(self, row: int) -> Frame:
        """A row's packet. The capture itself is its table's `Provenance.frame`, which leads back to it."""
        return self.frames(np.array([row]))[0]

    def frames(self, rows: Rows) -> list[Frame]:
        return list(map(Frame, self.packets.link_type[rows].tolist(), self.frame_bytes(rows)))

    def frame_bytes(self, rows: Rows) -> list[bytes]:
        return self.store.read(self.packets.offset[rows], self.packets.captured[rows])

    def payloads(self, rows: Rows, most: int = 1 << 31) -> list[bytes]:
        """What was captured of each row's payload."""
        packets = self.packets
        start = np.minimum(packets.payload[rows], packets.captured[rows])
        sizes = np.minimum(np.minimum(packets.size[rows], packets.captured[rows] - start), most)
        return self.store.read(packets.offset[rows] + start, sizes)

    def _follow_tcp(self, rows: NDArray[np.int32]) -> None:
        """A segment with no signature continues the last protocol seen in its stream, or else the port's."""
        if not len(rows):
            return
        own, streams = self.application.take(rows), self.streams.codes.take(rows)
        by_port = self._service_protocols().take(streams)
        overruled = is_one_of(own, *_LINE_BASED) & is_one_of(
            by_port, *_LINE_BASED, "FTP-DATA", "HTTP", "TELNET"
        )
        own[overruled] = by_port[overruled]
        is_silent = own == CODES["TCP"]
        last = _carried_forward(own, is_silent, streams)
        guess = np.where(last == CODES["TCP"], by_port, last)
        if (guess == 0).any():  # a greeting may come before the line that gives the protocol away
            following = _carried_forward(own[::-1], is_silent[::-1], streams[::-1])[::-1]
            guess = np.where((guess == 0) & is_one_of(following, *_LINE_BASED), following, guess)
        continues = (
            is_silent & (guess != 0) & (~is_one_of(last, *_PER_MESSAGE) | self._is_relayed(rows, last))
        )
        self.application[rows] = np.where(continues, guess, own)
        self._mark_ftp_data(rows)

    def _service_protocols(self) -> _Protocols:
        """By stream code. Where the handshake shows the server, the client's port says nothing."""
        rows = self.streams.first_rows
        src, dst, flags = self.packets.src_port[rows], self.packets.dst_port[rows], self.packets.flags[rows]
        server = np.where(flags & ACK_BIT, src, dst)
        shows_server = (flags & SYN_BIT != 0) & (np.minimum(src, dst) != 20)  # FTP servers call from port 20
        protocols = np.where(shows_server, TCP_PORT_CODES.take(server), by_ports(TCP_PORT_CODES, src, dst))
        return np.concatenate([np.zeros(1, np.uint8), protocols])

    def _mark_ftp_data(self, segments: NDArray[np.int32]) -> None:
        packets = self.packets
        control = np.flatnonzero(self.application == CODES["FTP"])
        control = control[among(packets.gist[control], _FTP_ANNOUNCEMENTS)]
        if not len(control):
            return
        endpoints = []
        for host, line in zip(packets.src[control].tolist(), self.payloads(control, 200), strict=True):
            if found := _FTP_DATA_PORT.search(line):
                port = int(found[3]) if found[3] else int(found[1]) * 256 + int(found[2])
                endpoints.append(host << 16 | port & 0xFFFF)
        rows = segments[self.application.take(segments) == CODES["TCP"]]
        self.application[rows[self._touches(rows, np.array(endpoints, np.int64))]] = CODES["FTP-DATA"]

    def _follow_udp(self, rows: NDArray[np.int32]) -> None:
        packets, own = self.packets, self.application.take(rows)
        is_silent = own == CODES["UDP"]
        if not is_silent.any():
            return
        last = _carried_forward(own, is_silent, self.streams.codes.take(rows))[is_silent]
        requests, rows = rows[own == CODES["TFTP"]], rows[is_silent]
        continues = is_one_of(last, "QUIC", "WireGuard") | self._is_relayed(rows, last)
        self.application[rows[continues]] = last[continues]
        if len(requests):  # the transfer comes from a fresh port
            clients = packets.src[requests].astype(np.int64) << 16 | packets.src_port[requests]
            is_transfer = self._touches(rows, clients) & (packets.gist[rows] >> 16 <= _LAST_TFTP_OPCODE)
            self.application[rows[is_transfer]] = CODES["TFTP"]

    def _is_relayed(self, rows: NDArray[np.int32], last: _Protocols) -> Mask:
        """After STUN, a TURN server relays data in channels, whose header is a number and a length."""
        relayed: Mask = last == CODES["STUN"]
        header, size = self.packets.gist[rows[relayed]], self.packets.size[rows[relayed]]
        relayed[relayed] = (header >> 30 == 1) & (size - (header & 0xFFFF) - 4 < 4)
        return relayed

    def _touches(self, rows: NDArray[np.int32], endpoints: NDArray[np.int64]) -> Mask:
        """Whether either end of each row is one of `endpoints`: an address shifted left of a port."""
        packets = self.packets
        ends = (packets.src, packets.src_port), (packets.dst, packets.dst_port)
        src, dst = (np.isin(host[rows].astype(np.int64) << 16 | port[rows], endpoints) for host, port in ends)
        return src | dst


def _carried_forward(values: _Protocols, is_gap: Mask, groups: NDArray[np.int32]) -> _Protocols:
    """Each gap filled with the last value before it in its run of `groups`, if there is one."""
    sources = np.flatnonzero(~is_gap | run_starts(groups))
    return np.repeat(values.take(sources), np.diff(sources, append=len(values)))
