"""The classic pcap container."""

import struct
from itertools import repeat

import numpy as np

from atena_parsers.captures.cursor import Bytes, Numbers, among, gather
from atena_parsers.captures.lanes import Lanes
from atena_parsers.captures.packets import Packets
from atena_parsers.captures.records import MAX_RECORD_BYTES, Walk, first_fault
from atena_parsers.column import Mask
from atena_parsers.errors import AtenaError

MAX_JOINED_FILES = 10_000
_FILE_HEADER = 24
# Magic number: nanoseconds a tick, and the size of a record's header.
_VARIANTS = {0xA1B2C3D4: (1000, 16), 0xA1B23C4D: (1, 16), 0xA1B2CD34: (1000, 24)}
MAGICS = {
    struct.pack(f"{order}I", magic): (order, *rest) for magic, rest in _VARIANTS.items() for order in "<>"
}
_FILE_STARTS = [  # a magic number, then the version
    int.from_bytes(magic + struct.pack(f"{order}HH", 2, 4), "little") for magic, (order, *_) in MAGICS.items()
]
_USUAL_LARGEST_FRAME = 262_144
_JUMBO_FRAME = 9216  # a length that is read a byte early comes out larger than this


class Pcap:
    """One file, or several that were joined end to end, as `zcat *.pcap.gz` joins them."""

    format = "pcap"

    def __init__(self) -> None:
        self._files = 0

    def walk(self, buffer: Bytes, size: int) -> Walk:
        start = 0
        if not self._files or int.from_bytes(buffer.data[:8], "little") in _FILE_STARTS:
            if size < _FILE_HEADER:
                return Walk(Packets(0), 0)
            self._begin_file(buffer[:_FILE_HEADER].tobytes())
            start = _FILE_HEADER
        bounds = self._record_bounds(buffer, start, size)
        headers = self._headers(buffer, bounds[:-1])
        empty = np.flatnonzero(headers[3] == 0)  # which is how the header of a further file reads
        if len(joints := empty[among(gather(buffer, bounds[empty], "<u8"), _FILE_STARTS)]):
            headers = headers[:, : joints[0]]
        seconds, ticks, captured, length = headers
        is_blank = (seconds | ticks | captured | length) == 0
        count, damage = first_fault(
            (captured > self._largest, "a record has an impossible length"),
            (is_blank[:-1] & is_blank[1:], "the data turns to zeros"),
        )
        count = min(count, int(np.searchsorted(bounds[1:], size, side="right")))
        packets = Packets(count)
        packets.offset[:] = bounds[:count] + self._header_size
        packets.time[:] = seconds[:count] * 10**9 + ticks[:count] * self._tick
        packets.captured[:], packets.length[:] = captured[:count], length[:count]
        packets.link_type[:] = self._link_type
        return Walk(packets, int(bounds[count]), damage)

    def _begin_file(self, header: bytes) -> None:
        self._files += 1
        if self._files > MAX_JOINED_FILES:
            raise AtenaError(f"a capture joins more than the limit of {MAX_JOINED_FILES:,} files")
        self._order, self._tick, self._header_size = MAGICS[header[:4]]
        snap_length, link_type = struct.unpack_from(f"{self._order}II", header, 16)
        self._link_type = link_type & 0xFFFF  # the upper bits describe the frame check sequence
        self._largest = min(max(snap_length, _USUAL_LARGEST_FRAME), MAX_RECORD_BYTES)

    def _headers(self, buffer: Bytes, places: Numbers) -> Numbers:
        """Four rows: seconds, ticks, bytes captured and bytes on the wire."""
        return gather(buffer, places, (f"{self._order}u4", (4,))).T.astype(np.int64, order="C")

    def _looks_like_record(self, buffer: Bytes, places: Numbers) -> Mask:
        _, ticks, captured, length = self._headers(buffer, places)
        fits = (captured > 0) & (captured <= length) & (length <= _JUMBO_FRAME)
        return np.asarray(fits & (ticks * self._tick < 10**9))

    def _record_bounds(self, buffer: Bytes, start: int, size: int) -> Numbers:
        """Where each record starts, and where the last ends."""
        data, header_size, last = buffer.data, self._header_size, size - self._header_size
        known = Lanes(self._order, 8, header_size, self._looks_like_record).bounds(buffer, start, size)
        known = known[: np.searchsorted(known, last, side="right") + 1]
        captured_length = struct.Struct(f"{self._order}8xI").unpack_from
        at, bounds = int(known[-1]), []
        for _ in repeat(None):  # Python 3.11 speeds up a for loop as it runs, but not a while loop
            if at > last:
                break
            at += captured_length(data, at)[0] + header_size
            bounds.append(at)
        return np.append(known, np.fromiter(bounds, np.int64, len(bounds)))
