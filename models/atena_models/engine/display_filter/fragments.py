"""Wireshark shows a datagram on the IP fragment that completes it, and the table on its first."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from atena_models.engine.display_filter.wire import (
    RAW_IP,
    Elsewhere,
    Nested,
    capture_of,
    fragment_header_at,
    in_pieces,
    kept_with_table,
    layouts,
    read_nested,
    wire_of,
)
from atena_parsers.column import Rows
from atena_parsers.table import Table

_KEPT_BYTES = 512  # every field lies within this much of a datagram
_LARGEST = 1 << 17
_UNIT = 8  # of an offset


class Datagrams(NamedTuple):
    elsewhere: Elsewhere
    overlapping: Rows  # Wireshark may put these together in another way
    firsts: Rows  # for each datagram, the fragment that starts it
    lasts: Rows  # and the one that completes it


class _Fragment(NamedTuple):
    key: tuple[bytes, int, int]  # addresses, protocol and identification
    offset: int
    is_last: bool
    body: bytes


@dataclass
class _Datagram:
    size: int | None = None
    units: int = 0  # a bit for each that has come
    first: int = 0
    bodies: list[tuple[int, bytes]] = field(default_factory=list)  # each after its offset

    def start(self, most: int) -> bytearray:
        joined = bytearray(most)
        for offset, body in self.bodies:
            joined[offset : offset + len(body)] = body
        return joined[:most]


class _Arrival(NamedTuple):
    row: int
    body: bytes
    is_overlapping: bool
    first: int
    whole: bytes  # the IP packet, if this fragment completes one


def _arrivals(table: Table, kept_bytes: int) -> Iterator[_Arrival]:
    capture, overlapped = capture_of(table), set()
    pending: dict[tuple[bytes, int, int], _Datagram] = {}
    for layout in layouts(capture, wire_of(table).fragments) if capture else ():
        if layout.start is None or not (fragment := _fragment(layout.frame.data[layout.start :])):
            continue
        key, offset, is_last, body = fragment
        datagram, whole = pending.setdefault(key, _Datagram()), b""
        units = _units(len(body)) << offset // _UNIT
        if datagram.units & units:
            overlapped.add(key)
        datagram.units |= units
        if offset < kept_bytes:
            datagram.bodies.append((offset, body[: kept_bytes - offset]))
        if not offset:
            datagram.first = layout.row
        if is_last:
            datagram.size = offset + len(body)
        if datagram.size is not None and not _units(datagram.size) & ~datagram.units:
            whole = _header(key, datagram.size) + pending.pop(key).start(min(datagram.size, kept_bytes))
        yield _Arrival(layout.row, body, key in overlapped, datagram.first, whole)


@kept_with_table
def datagrams_of(table: Table) -> Datagrams:
    hidden, overlapping, firsts, wholes = [], [], [], []
    for row, _, is_overlapping, first, whole in _arrivals(table, _KEPT_BYTES):
        hidden.append(row)
        overlapping += [row] * is_overlapping
        if whole:
            firsts.append(first)
            wholes.append((row, whole))
    elsewhere = Elsewhere(np.array(hidden, np.intp), (read_nested(RAW_IP, wholes),) if wholes else ())
    lasts = [row for row, _ in wholes]
    return Datagrams(elsewhere, *(np.array(rows, np.intp) for rows in (overlapping, firsts, lasts)))


def whole_datagrams(table: Table) -> Iterator[Nested]:
    """With all their bytes, a batch at a time."""
    wholes = ((arrival.row, arrival.whole) for arrival in _arrivals(table, _LARGEST) if arrival.whole)
    return (read_nested(RAW_IP, piece) for piece in in_pieces(wholes))


def unfinished_fragments(table: Table) -> Iterator[tuple[int, bytes]]:
    """The bodies of those that complete no datagram."""
    return ((arrival.row, arrival.body) for arrival in _arrivals(table, 0) if not arrival.whole)


def _units(size: int) -> int:
    return (1 << -(-size // _UNIT)) - 1


def _fragment(ip: bytes) -> _Fragment | None:
    """None for one that is a whole datagram, or that was cut short: Wireshark reads those alone."""
    if ip[0] >> 4 != 6:
        end, identification, place, protocol = struct.unpack_from(">HHHxB", ip, 2)
        addresses, start = ip[12:20], 4 * (ip[0] & 0x0F)
        offset, is_last = _UNIT * (place & 0x1FFF), not place & 0x2000
    elif (at := fragment_header_at(ip)) and len(ip) >= at + 8:
        protocol, place, identification = struct.unpack_from(">BxHI", ip, at)
        addresses, start, end = ip[8:40], at + 8, 40 + int.from_bytes(ip[4:6])
        offset, is_last = place & 0xFFF8, not place & 1
    else:
        return None
    if (is_last and not offset) or not start < end <= len(ip):
        return None
    return _Fragment((addresses, protocol, identification), offset, is_last, ip[start:end])


def _header(key: tuple[bytes, int, int], size: int) -> bytes:
    addresses, protocol, _ = key
    if len(addresses) == 8:
        return struct.pack(">BxH5xB2x", 0x45, min(20 + size, 0xFFFF), protocol) + addresses
    return struct.pack(">B3xHBx", 0x60, min(size, 0xFFFF), protocol) + addresses
