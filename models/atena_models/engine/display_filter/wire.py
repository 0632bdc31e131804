"""What Wireshark sees in a capture beyond the table's one row a packet.

A row has one pair of addresses and ports. Wireshark's fields also match the headers around a tunnel
and the packet that an ICMP error quotes. Those are cut out and read as small captures of their own.
"""

import io
import struct
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import wraps
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from atena_parsers.arrays import factorize
from atena_parsers.captures import read_captures
from atena_parsers.captures.capture import Capture
from atena_parsers.captures.packets import Packets
from atena_parsers.captures.protocols import CODES, is_one_of
from atena_parsers.column import Mask, Rows
from atena_parsers.events import ICMP_ERRORS, ICMPV6_ERRORS
from atena_parsers.inputs import Input
from atena_parsers.table import Frame, Table

T = TypeVar("T")
ETHERNET, RAW_IP = 1, 101
DEEPEST = 6  # headers within headers
_ETHERNET_BYTES, _IPV4_BYTES, _IPV6_BYTES, _ICMP_BYTES = 14, 20, 40, 8
_LINK_BYTES = {0: 4, ETHERNET: _ETHERNET_BYTES, 113: 16, 276: 20}
_ERROR_TYPES = {"ICMP": ICMP_ERRORS, "ICMPv6": ICMPV6_ERRORS}
_IPV6_FRAGMENT, _BEFORE_FRAGMENT = 44, (0, 43, 60)  # hop-by-hop, routing and destination options
_SMALLEST_LONE_FRAGMENT = 500
_BATCH_ROWS, _BATCH_BYTES = 20_000, 8 << 20


@dataclass(frozen=True, eq=False)
class Nested:
    table: Table
    owners: Rows  # for each row of `table`, the row that it was cut from
    is_quoted: bool = False


class Elsewhere(NamedTuple):
    """Where some protocol's fields are not those of the rows."""

    hidden: Rows  # have none of their own
    nested: tuple[Nested, ...]


@dataclass(frozen=True, eq=False)
class Wire:
    nested: tuple[Nested, ...]
    fragments: Rows
    unclear: Rows  # may hold headers that Wireshark reads and the table does not


def capture_of(table: Table) -> Capture | None:
    return table.provenance.frame if isinstance(table.provenance.frame, Capture) else None


def kept_with_table(survey: Callable[..., T]) -> Callable[..., T]:
    """As `functools.cache`, but an answer goes when the table does."""
    answers: WeakKeyDictionary[Table, dict[Any, T]] = WeakKeyDictionary()

    @wraps(survey)
    def kept(table: Table, *arguments: Hashable) -> T:
        known = answers.setdefault(table, {})
        if arguments not in known:
            known[arguments] = survey(table, *arguments)
        return known[arguments]

    return kept


def batches(capture: Capture, rows: Rows) -> Iterator[Rows]:
    """Few enough at a time that their bytes fit in memory."""
    while len(rows):
        sizes = np.cumsum(capture.packets.captured[rows[:_BATCH_ROWS]])
        batch, rows = np.split(rows, [min(int(np.searchsorted(sizes, _BATCH_BYTES)) + 1, _BATCH_ROWS)])
        yield batch


def in_pieces(parts: Iterable[tuple[int, bytes]]) -> Iterator[list[tuple[int, bytes]]]:
    """As `batches`, for rows that come with their bytes. Those with none are dropped."""
    piece, size = [], 0
    for part in parts:
        if part[1]:
            piece.append(part)
            if (size := size + len(part[1])) > _BATCH_BYTES or len(piece) == _BATCH_ROWS:
                yield piece
                piece, size = [], 0
    if piece:
        yield piece


@kept_with_table
def wire_of(table: Table) -> Wire:
    if (capture := capture_of(table)) is None:
        return Wire((), np.arange(0), np.arange(0))
    packets = capture.packets
    is_fragment = packets.is_later_fragment()
    is_unclear = is_one_of(packets.protocol, "sFlow", "UNKNOWN")
    is_unclear |= is_one_of(packets.transport, "TCP", "UDP") & ~packets.has_ports & ~is_fragment
    suspects = np.flatnonzero(_may_be_unusual(packets, is_fragment))
    # Packets of one shape between two hosts are laid out alike, so one of each shape is read first.
    shapes, distinct = factorize(_shapes(packets, suspects))
    examples = np.zeros(len(distinct), np.intp)
    examples[shapes] = suspects
    is_unusual = np.array([not layout.is_usual for layout in layouts(capture, examples)], np.bool_)
    outer_parts: dict[int, list[tuple[int, bytes]]] = defaultdict(list)
    for layout in layouts(capture, suspects[is_unusual[shapes]]):
        is_fragment[layout.row] |= layout.is_fragment
        is_unclear[layout.row] |= layout.start is None
        if outer := layout.outer:
            outer_parts[layout.frame.link_type].append((layout.row, outer))
            if layout.frame.link_type == ETHERNET:  # a tunnel may carry MAC addresses of its own
                outer_parts[ETHERNET].append((layout.row, outer[:_ETHERNET_BYTES]))
    nested = [read_nested(link_type, parts) for link_type, parts in outer_parts.items()]
    if quoted := _quoted(capture):
        nested.append(read_nested(RAW_IP, quoted, is_quoted=True))
    return Wire(tuple(nested), np.flatnonzero(is_fragment), np.flatnonzero(is_unclear))


def _may_be_unusual(packets: Packets, is_later_fragment: Mask) -> Mask:
    """Rows whose headers leave room for a tunnel or an extension, or whose size fits a first fragment."""
    link_bytes = np.zeros(1 << 16, np.int8)
    link_bytes[list(_LINK_BYTES)] = list(_LINK_BYTES.values())
    transport_bytes = np.zeros(256, np.int8)
    transport_bytes[[CODES["TCP"], CODES["UDP"], CODES["ARP"]]] = 20, 8, -_IPV4_BYTES
    is_ipv6, is_tcp = packets.ip_version == 6, packets.transport == CODES["TCP"]
    spare = packets.payload.astype(np.int32) - link_bytes.take(packets.link_type)
    spare -= transport_bytes.take(packets.transport) + np.where(is_ipv6, np.int8(_IPV6_BYTES), _IPV4_BYTES)
    unusual = (spare >= _IPV4_BYTES) | (spare < 0) | (is_ipv6 & (spare >= 8))
    unusual |= ~is_tcp & (packets.size >= _SMALLEST_LONE_FRAGMENT) & (packets.size % 8 == 0)
    if is_later_fragment.any():
        unusual |= np.isin(packets.src, packets.src[is_later_fragment])
    return np.asarray(unusual & (packets.ip_version > 0))


def _shapes(packets: Packets, rows: Rows) -> np.ndarray:
    keys = np.zeros(len(rows), np.uint64)
    for field in packets.src, packets.dst, packets.src_mac, packets.length, packets.payload, packets.flags:
        keys = keys * np.uint64(0x9E3779B97F4A7C15) + field[rows]
    return keys


class Layout(NamedTuple):
    row: int
    frame: Frame
    start: int | None  # of the innermost IP or ARP header; None if the row's addresses come from an option
    is_fragment: bool = False

    @property
    def outer(self) -> bytes:
        """What comes before that header, if a tunnel fits there."""
        least = _LINK_BYTES.get(self.frame.link_type, 0) + _ETHERNET_BYTES
        return self.frame.data[: self.start] if self.start is not None and self.start >= least else b""

    @property
    def is_usual(self) -> bool:
        return not (self.outer or self.is_fragment or self.start is None)


def layouts(capture: Capture, rows: Rows) -> Iterator[Layout]:
    packets = capture.packets
    ipv6 = packets.ipv6.pages[0].to_pylist() if packets.ipv6.size and len(rows) else []
    fields = packets.ip_version, packets.src, packets.dst, packets.payload, packets.transport
    for batch in batches(capture, rows):
        columns = batch.tolist(), capture.frames(batch), *(field[batch].tolist() for field in fields)
        for row, frame, version, src, dst, payload, transport in zip(*columns, strict=True):
            if transport == CODES["ARP"]:
                yield Layout(row, frame, payload)
            else:
                addresses = ipv6[src - 1] + ipv6[dst - 1] if version == 6 else struct.pack(">II", src, dst)
                yield _layout(row, frame, addresses, payload)


def _layout(row: int, frame: Frame, addresses: bytes, payload: int) -> Layout:
    """The innermost IP header is the last one before the payload that holds the row's addresses."""
    data, is_ipv6 = frame.data, len(addresses) > 8
    found = data.rfind(addresses, 0, payload)
    start = (found if found >= 0 else data.find(addresses)) - (8 if is_ipv6 else 12)
    if start < 0:
        return Layout(row, frame, None)
    is_fragment = fragment_header_at(data[start:]) if is_ipv6 else data[start + 6] & 0x20
    return Layout(row, frame, start, bool(is_fragment))


def fragment_header_at(ipv6: bytes) -> int | None:
    following, at = ipv6[6], _IPV6_BYTES
    while following in _BEFORE_FRAGMENT and at + 1 < len(ipv6):
        following, at = ipv6[at], at + 8 + 8 * ipv6[at + 1]
    return at if following == _IPV6_FRAGMENT else None


def _quoted(capture: Capture) -> list[tuple[int, bytes]]:
    packets = capture.packets
    icmp = np.flatnonzero(is_one_of(packets.protocol, *_ERROR_TYPES) & (packets.size > _ICMP_BYTES))
    is_error = np.zeros(len(icmp), np.bool_)
    for protocol, types in _ERROR_TYPES.items():
        is_error |= (packets.protocol[icmp] == CODES[protocol]) & np.isin(packets.gist[icmp] >> 8, types)
    rows = icmp[is_error]
    return [
        (row, data[_ICMP_BYTES:]) for row, data in zip(rows.tolist(), capture.payloads(rows), strict=True)
    ]


def read_nested(link_type: int, parts: list[tuple[int, bytes]], *, is_quoted: bool = False) -> Nested:
    """Each part is a row, and the start of a packet that is found in it."""
    pcap = io.BytesIO()
    pcap.write(struct.pack("<IHH8xII", 0xA1B2C3D4, 2, 4, 1 << 18, link_type))
    pcap.writelines(struct.pack("<8xII", len(data), max(len(data), 0xFFFF)) + data for _, data in parts)
    table = read_captures([Input("nested headers", pcap)])
    return Nested(table, np.array([row for row, _ in parts[: len(table)]], np.intp), is_quoted)
