"""The pcapng container: sections, interfaces and three kinds of packet block."""

import struct
from collections.abc import Iterator
from itertools import repeat
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from atena_parsers.captures.cursor import Bytes, Numbers, gather
from atena_parsers.captures.lanes import Lanes
from atena_parsers.captures.packets import NO_TIME, Packets
from atena_parsers.captures.records import MAX_RECORD_BYTES, Walk, first_fault
from atena_parsers.column import Mask
from atena_parsers.errors import AtenaError

MAX_INTERFACES = 100_000
MAGIC = b"\n\r\r\n"
BYTE_ORDERS = {b"\x4d\x3c\x2b\x1a": "<", b"\x1a\x2b\x3c\x4d": ">"}
_SECTION, _INTERFACE, _OBSOLETE_PACKET, _SIMPLE_PACKET, _ENHANCED_PACKET = 0x0A0D0D0A, 1, 2, 3, 6
_SMALLEST = {_SECTION: 28, _INTERFACE: 20, _OBSOLETE_PACKET: 32, _SIMPLE_PACKET: 16, _ENHANCED_PACKET: 32}
_TIME_RESOLUTION, _TIME_OFFSET = 9, 14
_LAST_SECOND = 9_223_372_035  # nanoseconds fit 64 bits until the year 2262
_BAD_LENGTH = "a block has an impossible length"
_Size = TypeVar("_Size", int, Numbers)


class _Interface(NamedTuple):
    link_type: int
    snap_length: int
    ticks_per_second: int
    seconds_offset: int


class _Context(NamedTuple):
    """What holds for the packet blocks of a buffer from `first_block` on."""

    first_block: int
    is_big_endian: bool
    first_interface: int
    interface_count: int


class Pcapng:
    format = "pcapng"

    def __init__(self) -> None:
        self._order = "<"
        self._interfaces: list[_Interface] = []  # of all sections so far
        self._first_interface = 0

    def walk(self, buffer: Bytes, size: int) -> Walk:
        known, at = self._leading_packets(buffer, size)
        data, last = buffer.data, size - 12
        starts: list[int] = []
        contexts = [self._context(0)]
        damage = None
        while at <= last:
            at, kind = self._pass_packets(data, at, last, starts)
            length, damage = self._checked_length(data, at, size)
            if damage or at + length > size:
                break
            if kind in (_OBSOLETE_PACKET, _SIMPLE_PACKET, _ENHANCED_PACKET):
                starts.append(at)
            elif kind in (_SECTION, _INTERFACE):
                if len(self._interfaces) >= MAX_INTERFACES:
                    raise AtenaError(f"a capture has more than the limit of {MAX_INTERFACES:,} interfaces")
                self._describe(kind, data[at : at + length])
                contexts.append(self._context(len(known) + len(starts)))
            at += length
        places = np.append(known, np.fromiter(starts, np.int64, len(starts)))
        packets, fault = self._packets(buffer, places, contexts)
        return Walk(packets, int(places[len(packets)]), fault) if fault else Walk(packets, at, damage)

    def _leading_packets(self, buffer: Bytes, size: int) -> tuple[Numbers, int]:
        """The places of the ordinary packet blocks that a buffer begins with, and of the block after them."""
        if self._order != "<" or buffer[0] != _ENHANCED_PACKET:
            return np.zeros(0, np.int64), 0
        bounds = Lanes("<", 4, 0, _is_enhanced_packet).bounds(buffer, 0, size)
        lengths = np.diff(bounds)
        is_ordinary = _is_enhanced_packet(buffer, bounds[:-1]) & (bounds[1:] <= size - 12)
        count = int(np.append(is_ordinary & (lengths >= 32) & (lengths & 3 == 0), False).argmin())
        return bounds[:count], int(bounds[count])

    def _pass_packets(self, data: memoryview, at: int, last: int, starts: list[int]) -> tuple[int, int]:
        """Note a run of ordinary packet blocks, and return the place and kind of the block after it."""
        block_head = struct.Struct(f"{self._order}II").unpack_from
        for _ in repeat(None):  # see the same loop for pcap
            kind, length = block_head(data, at)
            if kind != _ENHANCED_PACKET or length < 32 or length & 3 or at + length > last:
                break
            starts.append(at)
            at += length
        return at, kind

    def _context(self, first_block: int) -> _Context:
        count = len(self._interfaces) - self._first_interface
        return _Context(first_block, self._order == ">", self._first_interface, count)

    def _checked_length(self, data: memoryview, at: int, size: int) -> tuple[int, str | None]:
        order = BYTE_ORDERS.get(bytes(data[at + 8 : at + 12])) if data[at : at + 4] == MAGIC else self._order
        if order is None:
            return 0, "a section has no byte order"
        kind, stated = struct.unpack_from(f"{order}II", data, at)
        length = _padded(stated)
        if not _SMALLEST.get(kind, 12) <= length <= MAX_RECORD_BYTES:
            return 0, _BAD_LENGTH
        end = at + length
        if end <= size and _padded(struct.unpack_from(f"{order}I", data, end - 4)[0]) != length:
            return 0, _BAD_LENGTH
        return length, None

    def _describe(self, kind: int, block: memoryview) -> None:
        if kind == _SECTION:
            self._order = BYTE_ORDERS[bytes(block[8:12])]
            self._first_interface = len(self._interfaces)
            return
        link_type, snap_length = struct.unpack_from(f"{self._order}H2xI", block, 8)
        ticks, offset = 10**6, 0
        for code, value in self._options(block[16:-4]):
            if code == _TIME_RESOLUTION and len(value) == 1:
                ticks = min((2 if value[0] & 0x80 else 10) ** (value[0] & 0x7F), 2**63 - 1)
            elif code == _TIME_OFFSET and len(value) == 8:
                offset = min(max(struct.unpack(f"{self._order}q", value)[0], -(2**40)), 2**40)
        self._interfaces.append(_Interface(link_type, snap_length or MAX_RECORD_BYTES, ticks, offset))

    def _options(self, data: memoryview) -> Iterator[tuple[int, memoryview]]:
        while len(data) >= 4:
            code, length = struct.unpack_from(f"{self._order}HH", data)
            yield code, data[4 : 4 + length]
            data = data[4 + _padded(length) :]

    def _packets(
        self, buffer: Bytes, starts: Numbers, contexts: list[_Context]
    ) -> tuple[Packets, str | None]:
        """The packets of the blocks at `starts`, up to the first that is faulty."""
        firsts, *facts = np.array(contexts, np.int64).T
        repeats = np.diff(firsts, append=len(starts))
        # Where one value holds for all, an array of one stands for them, and saves much of the work.
        big_endian, first_interface, interface_count = (
            fact if len(fact) == 1 else np.repeat(fact, repeats) for fact in facts
        )

        def words(places: Numbers, count: int) -> NDArray[np.int64]:
            values = gather(buffer, places, ("<u4", (count,)))
            if big_endian.any():
                values = np.where(big_endian[:, None], values.byteswap(), values)
            return values.T.astype(np.int64, order="C")

        kind, block_size, third, high, low, captured, length = words(starts, 7)
        is_simple = kind == _SIMPLE_PACKET
        interface = third
        if (kind != _ENHANCED_PACKET).any():
            short_id = np.where(big_endian, third >> 16, third & 0xFFFF)
            interface = np.select([is_simple, kind == _OBSOLETE_PACKET], [0, short_id], third)
            length = np.where(is_simple, third, length)
        bad_size = (words(starts + _padded(block_size) - 4, 1)[0] != block_size) | (
            ~is_simple & (captured > block_size - 32)
        )
        count, fault = first_fault(
            (bad_size, _BAD_LENGTH), (interface >= interface_count, "a packet names no known interface")
        )
        packets, whole = Packets(count), slice(count)
        if count:
            used = (first_interface + interface)[whole]
            used = used[:1] if used.min() == used.max() else used
            link_type, snap_length, ticks, offset = np.array(self._interfaces, np.int64).T.take(used, axis=1)
            packets.offset[:], packets.captured[:] = starts[whole] + 28, captured[whole]
            packets.length[:], packets.link_type[:] = length[whole], link_type
            packets.time[:] = _nanoseconds((high << 32 | low)[whole].view(np.uint64), ticks, offset)
            if (simple := is_simple[whole]).any():
                packets.offset[simple] -= 16
                size = np.minimum(np.minimum(length, block_size - 16)[whole], snap_length)
                packets.captured[simple], packets.time[simple] = size[simple], NO_TIME
        return packets, fault


def _is_enhanced_packet(buffer: Bytes, places: Numbers) -> Mask:
    return np.asarray(gather(buffer, places, "<u4") == _ENHANCED_PACKET)


def _padded(length: _Size) -> _Size:
    return (length + 3) & ~3


def _nanoseconds(stamps: NDArray[np.uint64], ticks_per_second: Numbers, offset: Numbers) -> Numbers:
    tick, rest = divmod(10**9, int(ticks_per_second[0]))
    if len(offset) == 1 and not (rest or offset[0]) and int(stamps.max()) * tick < _LAST_SECOND * 10**9:
        return stamps.view(np.int64) * tick
    whole, ticks = np.divmod(stamps, ticks_per_second.view(np.uint64))
    seconds = np.minimum(whole, 2**42).view(np.int64) + offset
    nanos = (ticks * (1e9 / ticks_per_second)).astype(np.int64)
    return np.where(np.abs(seconds) <= _LAST_SECOND, seconds * 10**9 + nanos, NO_TIME)
