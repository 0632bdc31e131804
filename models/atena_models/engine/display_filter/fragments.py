"""Wireshark shows a datagram on the IP fragment that completes it, and the table on its first."""

import struct
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from atena_models.engine.display_filter.wire import (
    RAW_IP,
    Elsewhere,
    capture_of,
    fragment_header_at,
    kept_with_table,
    layouts,
    read_nested,
    wire_of,
)
from atena_parsers.column import Rows
from atena_parsers.table import Table

_KEPT_BYTES = 512  # every field lies within this much of a datagram
_UNIT = 8  # of an offset


class Datagrams(NamedTuple):
    elsewhere: Elsewhere
    overlapping: Rows  # Wireshark may put these together in another way


class _Fragment(NamedTuple):
    key: tuple[bytes, int, int]  # addresses, protocol and identification
    offset: int
    is_last: bool
    body: bytes


@dataclass
class _Datagram:
    size: int | None = None
    units: int = 0  # a bit for each that has come
    start: bytearray = field(default_factory=lambda: bytearray(_KEPT_BYTES))


@kept_with_table
def datagrams_of(table: Table) -> Datagrams:
    capture, hidden, overlapping, whole = capture_of(table), [], [], []
    pending: dict[tuple[bytes, int, int], _Datagram] = {}
    overlapped = set()
    for layout in layouts(capture, wire_of(table).fragments) if capture else ():
        if layout.start is None or not (fragment := _fragment(layout.frame.data[layout.start :])):
            continue
        key, offset, is_last, body = fragment
        datagram = pending.setdefault(key, _Datagram())
        units = _units(len(body)) << offset // _UNIT
        if datagram.units & units:
            overlapped.add(key)
        datagram.units |= units
        if offset < _KEPT_BYTES:
            datagram.start[offset : offset + len(body)] = body[: _KEPT_BYTES - offset]
        if is_last:
            datagram.size = offset + len(body)
        if datagram.size is not None and not _units(datagram.size) & ~datagram.units:
            whole.append((layout.row, _header(key, datagram.size) + pending.pop(key).start[: datagram.size]))
        hidden.append(layout.row)
        overlapping += [layout.row] * (key in overlapped)
    nested = (read_nested(RAW_IP, whole),) if whole else ()
    return Datagrams(Elsewhere(np.array(hidden, np.intp), nested), np.array(overlapping, np.intp))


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
