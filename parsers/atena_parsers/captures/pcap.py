"""The classic pcap container."""

import struct
from itertools import repeat

import numpy as np

from atena_parsers.captures.cursor import Bytes, Numbers, gather
from atena_parsers.captures.lanes import Lanes
from atena_parsers.captures.packets import Packets
from atena_parsers.captures.records import MAX_RECORD_BYTES, Walk

FILE_HEADER = 24
# Magic number: nanoseconds a tick, and the size of a record's header.
_VARIANTS = {0xA1B2C3D4: (1000, 16), 0xA1B23C4D: (1, 16), 0xA1B2CD34: (1000, 24)}
MAGICS = {
    struct.pack(f"{order}I", magic): (order, *rest) for magic, rest in _VARIANTS.items() for order in "<>"
}
_USUAL_LARGEST_FRAME = 262_144


class Pcap:
    format = "pcap"

    def __init__(self, magic: bytes) -> None:
        self._order, self._tick, self._header_size = MAGICS[magic]
        self._link_type: int | None = None
        self._largest = _USUAL_LARGEST_FRAME
        self._lanes = Lanes(f"{self._order}u4", 8, self._header_size)

    def walk(self, buffer: Bytes, size: int) -> Walk:
        start = 0
        if self._link_type is None:
            if size < FILE_HEADER:
                return Walk(Packets(0), 0)
            snap_length, link_type = struct.unpack_from(f"{self._order}II", buffer.data, 16)
            self._link_type = link_type & 0xFFFF  # the upper bits describe the frame check sequence
            self._largest = min(max(snap_length, _USUAL_LARGEST_FRAME), MAX_RECORD_BYTES)
            start = FILE_HEADER
        bounds = self._record_bounds(buffer, start, size)
        seconds, ticks, captured, length = gather(buffer, bounds[:-1], f"{self._order}4u4").T.astype(
            np.int64, order="C"
        )
        count = int(np.searchsorted(bounds[1:], size, side="right"))
        blank = (seconds | ticks | captured | length) == 0
        damage = None
        for faulty, cause in (
            (captured > self._largest, "a record has an impossible length"),
            (blank[:-1] & blank[1:], "the data turns to zeros"),
        ):
            if faulty[: count + 1].any():
                count, damage = int(faulty.argmax()), cause
        packets = Packets(count)
        packets.offset[:] = bounds[:count] + self._header_size
        packets.time[:] = seconds[:count] * 10**9 + ticks[:count] * self._tick
        packets.captured[:], packets.length[:] = captured[:count], length[:count]
        packets.link_type[:] = self._link_type
        return Walk(packets, int(bounds[count]), damage)

    def _record_bounds(self, buffer: Bytes, at: int, size: int) -> Numbers:
        """Where each record starts, and where the last ends."""
        high_seconds = slice(2, 4) if self._order == "<" else slice(0, 2)  # the same for 18 hours
        known = self._lanes.bounds(buffer, at, size, high_seconds)
        known = known[: np.searchsorted(known, size - self._header_size, side="right") + 1]
        captured_length = struct.Struct(f"{self._order}8xI").unpack_from
        data, header_size, last = buffer.data, self._header_size, size - self._header_size
        at, bounds = int(known[-1]), []
        for _ in repeat(None):  # Python 3.11 speeds up a for loop as it runs, but not a while loop
            if at > last:
                break
            at += captured_length(data, at)[0] + header_size
            bounds.append(at)
        return np.append(known, np.fromiter(bounds, np.int64, len(bounds)))
