"""The `info` of chosen packets. The commonest kinds are worded on whole arrays; the rest are read back."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from atena_parsers.captures.capture import Capture
from atena_parsers.captures.packets import FLAGS_PRESENT, LATER_FRAGMENT
from atena_parsers.captures.protocols import CODES, IP_PROTOCOLS, is_one_of, name_of
from atena_parsers.captures.scapy_frames import dissected
from atena_parsers.captures.summaries import SUMMARIES
from atena_parsers.column import Column, Kind, Mask, Rows
from atena_parsers.events import ACK_BIT, SYN_BIT

_FLAG_NAMES = ("FIN", "SYN", "RST", "PSH", "ACK", "URG", "ECE", "CWR")
_BLOCK = 1 << 16
_READ_BYTES = 2048
_APPLICATION_DATA = 23 << 24
# What to say of a packet that continues a message, or is encrypted, without reading it.
_CONTINUATIONS = {"HTTP": "Continuation", "TLS": "Continuation Data", "QUIC": "Protected Payload"}
_SCAPY_LINKS = ("HCI", "LE LL", "IEEE 802.15.4", "CAN", "USB")
_LONGEST_SSH_HANDSHAKE = 1 << 16
_SUMMARIES_BY_CODE = {int(CODES[name]): summary for name, summary in SUMMARIES.items()}


def info_column(capture: Capture, rows: Rows, names: Callable[[], Column]) -> Column:
    blocks = [_Lines(capture, rows[at : at + _BLOCK], names).texts() for at in range(0, len(rows), _BLOCK)]
    return Column.of(pa.chunked_array(blocks, pa.string()), Kind.PROSE)


def _joined(*parts: Any) -> pa.Array:
    texts = (pa.array(part).cast(pa.string()) if isinstance(part, np.ndarray) else part for part in parts)
    return pc.binary_join_element_wise(*texts, "", null_handling="replace")


@cache
def _flag_texts() -> pa.Array:
    lists = ([name for bit, name in enumerate(_FLAG_NAMES) if flags >> bit & 1] for flags in range(256))
    return pa.array([", ".join(names) or "<None>" for names in lists])


def _summary(protocol: int, payload: bytes) -> str | None:
    try:
        return _SUMMARIES_BY_CODE[protocol](payload) or None
    except IndexError:
        return None


class _Lines:
    """Each step words some of the rows that no step before it has."""

    def __init__(self, capture: Capture, rows: Rows, names: Callable[[], Column]) -> None:
        self._capture, self._packets, self._rows, self._names = capture, capture.packets, rows, names
        self._parts: list[pa.Array] = []
        self._places = np.full(len(rows), -1, np.int64)  # in the parts laid end to end

    def texts(self) -> pa.Array:
        packets, rows = self._packets, self._rows
        protocol, gist = self._capture.application[rows], packets.gist[rows]
        is_continued = packets.protocol[rows] != protocol
        is_resent = self._capture.retransmitted[rows]
        is_opaque = (protocol == CODES["TLS"]) & ~is_continued & (gist == _APPLICATION_DATA)
        is_ciphered = (protocol == CODES["SSH"]) & is_continued & (gist >= _LONGEST_SSH_HANDSHAKE)
        is_silent = is_opaque | is_ciphered | (is_continued & is_one_of(protocol, *_CONTINUATIONS))
        self._word(is_one_of(protocol, *SUMMARIES) & ~is_silent, self._read_back)
        self._word(is_opaque & ~is_resent, _constant("Application Data"))
        for name, text in _CONTINUATIONS.items():
            self._word((protocol == CODES[name]) & is_continued & ~is_resent, _constant(text))
        self._word((protocol == CODES["SSH"]) & ~is_resent, self._encrypted)
        self._word(packets.flags[rows] & FLAGS_PRESENT != 0, self._tcp)
        self._word(packets.has_ports[rows] & ~is_one_of(protocol, "IPv4", "IPv6"), self._ports)
        self._word(is_one_of(protocol, *_SCAPY_LINKS), self._scapy_layers)
        self._word(np.ones(len(rows), np.bool_), self._other)
        lines = pa.concat_arrays(self._parts).take(self._places)
        if not is_resent.any():
            return lines
        return _joined(pc.if_else(is_resent, "[TCP Retransmission] ", ""), lines)

    def _word(self, chosen: Mask, wording: Callable[[Rows], pa.Array]) -> None:
        """`wording` gives null for a row that it leaves to later steps."""
        if len(places := np.flatnonzero(chosen & (self._places < 0))):
            texts = wording(self._rows[places])
            worded = np.flatnonzero(texts.is_valid())
            self._places[places[worded]] = sum(map(len, self._parts)) + worded
            self._parts.append(texts)

    def _read_back(self, rows: Rows) -> pa.Array:
        protocols = self._capture.application[rows]
        payloads = self._capture.payloads(rows, _READ_BYTES)
        is_dns_over_tcp = (protocols == CODES["DNS"]) & (self._packets.transport[rows] == CODES["TCP"])
        for place in np.flatnonzero(is_dns_over_tcp):
            is_message = self._packets.protocol[rows[place]] == CODES["DNS"]
            payloads[place] = payloads[place][2:] if is_message else b""  # TCP puts a length first
        texts = pa.array(map(_summary, protocols.tolist(), payloads), pa.string())
        if not (is_tls := protocols == CODES["TLS"]).any():
            return texts
        names = self._names()
        server = names.dictionary.values.take(names.codes[rows] * is_tls)
        return pc.coalesce(pc.binary_join_element_wise(texts, " (SNI=", server, ")", ""), texts)

    def _encrypted(self, rows: Rows) -> pa.Array:
        return _joined("Encrypted packet (len=", self._packets.size[rows], ")")

    def _tcp(self, rows: Rows) -> pa.Array:
        packets, streams = self._packets, self._capture.streams
        flags, codes = packets.flags[rows], streams.codes[rows]
        direction = streams.reverse[rows].view(np.uint8)
        seq = packets.seq[rows] - streams.initial_sequences[codes, direction]
        ack = packets.ack[rows] - streams.initial_sequences[codes, 1 - direction]
        has_ack = flags & ACK_BIT != 0
        # Only a SYN's window is true as it stands: later ones are scaled.
        has_window = flags & SYN_BIT != 0
        return _joined(
            *(packets.src_port[rows], " > ", packets.dst_port[rows]),
            *(" [", _flag_texts().take(flags.astype(np.uint8)), "] Seq=", seq),
            *_optional(" Ack=", ack, has_ack),
            *_optional(" Win=", packets.window[rows], has_window),
            *(" Len=", packets.size[rows]),
        )

    def _ports(self, rows: Rows) -> pa.Array:
        packets = self._packets
        return _joined(packets.src_port[rows], " > ", packets.dst_port[rows], " Len=", packets.size[rows])

    def _scapy_layers(self, rows: Rows) -> pa.Array:
        stacks = (dissected(frame).iterpayloads() for frame in self._capture.frames(rows))
        return pa.array(
            [" / ".join(layer.name for layer in stack if layer) or None for stack in stacks], pa.string()
        )

    def _other(self, rows: Rows) -> pa.Array:
        fields = self._packets.protocol, self._packets.gist, self._packets.link_type
        return pa.array(map(_bare, *(field[rows].tolist() for field in fields)), pa.string())


def _constant(text: str) -> Callable[[Rows], pa.Array]:
    return lambda rows: pa.repeat(text, len(rows))


def _optional(label: str, values: np.ndarray, present: Mask) -> Sequence[pa.Array]:
    return pc.if_else(present, label, ""), pa.array(values, mask=~present).cast(pa.string())


def _bare(code: int, gist: int, link_type: int) -> str:
    """For a packet with no summary and no ports."""
    protocol = name_of(code)
    if protocol in ("IPv4", "IPv6") and gist & LATER_FRAGMENT:
        carried = f"{IP_PROTOCOLS.get(gist & 0xFF, 'Unknown')} {gist & 0xFF}"
        return f"Fragmented IP protocol (proto={carried}, off={8 * (gist >> 16 & 0x1FFF)})"
    if protocol in ("IPv4", "IPv6") and gist <= 0xFF:
        return f"{protocol}, next protocol {gist}"
    if protocol in ("Ethernet", "VLAN") and gist:
        return f"Ethernet II, type 0x{gist:04x}"
    if protocol == "UNKNOWN":
        return f"Unknown link type {link_type}"
    has_wording = protocol in SUMMARIES or protocol in ("TCP", "UDP", "IPv4", "IPv6")
    return f"{protocol} [cut off or malformed]" if has_wording else protocol
