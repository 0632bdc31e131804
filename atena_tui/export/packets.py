"""The packets under a display as a capture file, with their own bytes, times and wire lengths."""

import struct
from collections.abc import Iterator
from typing import IO

import numpy as np

from atena_models.engine.display_filter.wire import batches, capture_of
from atena_parsers.captures.capture import Capture
from atena_parsers.captures.packets import NO_TIME
from atena_parsers.column import Rows
from atena_parsers.errors import AtenaError
from atena_parsers.table import Frame, Table

_SNAP_LENGTH = 262_144
_MICROSECOND_MAGIC, _NANOSECOND_MAGIC = 0xA1B2C3D4, 0xA1B23C4D
_SECTION, _INTERFACE, _PACKET = 0x0A0D0D0A, 1, 6
_TIME_RESOLUTION, _TIME_OFFSET = 9, 14
_SECOND = 10**9


def _capture(table: Table) -> Capture:
    if capture := capture_of(table):
        return capture
    raise AtenaError(f"{table.provenance.name} is not a capture, so it has no packets to export")


def _times(capture: Capture, rows: Rows) -> np.ndarray:
    times = capture.packets.time[rows]
    return np.where(times == NO_TIME, 0, times)


def _packets(capture: Capture, rows: Rows) -> Iterator[tuple[Frame, int, int]]:
    """Each with its time and its length on the wire."""
    for batch in batches(capture, rows):
        lengths = capture.packets.length[batch].tolist()
        yield from zip(capture.frames(batch), _times(capture, batch).tolist(), lengths, strict=True)


def _link_types(capture: Capture, rows: Rows) -> list[int]:
    link_types = capture.packets.link_type
    return list(np.unique(link_types[rows] if len(rows) else link_types[:1]).tolist())


def _snap_length(capture: Capture, rows: Rows) -> int:
    return int(capture.packets.captured[rows].max(initial=_SNAP_LENGTH))


def write_pcap(table: Table, rows: Rows, out: IO[bytes]) -> None:
    capture = _capture(table)
    link_type, *others = _link_types(capture, rows)
    times = _times(capture, rows)
    if others or ((times < 0) | (times >= _SECOND << 32)).any():
        cause = "have several link types" if others else "have times outside 1970 to 2106"
        raise AtenaError(f"these packets {cause}, which pcap cannot hold; export pcapng")
    magic, tick = (_NANOSECOND_MAGIC, 1) if (times % 1000).any() else (_MICROSECOND_MAGIC, 1000)
    out.write(struct.pack("<IHH8xII", magic, 2, 4, _snap_length(capture, rows), link_type))
    header = struct.Struct("<IIII").pack
    for frame, time, length in _packets(capture, rows):
        out.write(header(time // _SECOND, time % _SECOND // tick, len(frame.data), length) + frame.data)


def write_pcapng(table: Table, rows: Rows, out: IO[bytes]) -> None:
    capture = _capture(table)
    out.write(_block(_SECTION, struct.pack("<IHHq", 0x1A2B3C4D, 1, 0, -1)))
    # Stamps are unsigned, so times before 1970 count from an offset.
    offset = int(_times(capture, rows).min(initial=0)) // _SECOND
    options = struct.pack("<HHB3xHHq4x", _TIME_RESOLUTION, 1, 9, _TIME_OFFSET, 8, offset)
    interfaces = {link_type: number for number, link_type in enumerate(_link_types(capture, rows))}
    for link_type in interfaces:
        out.write(_block(_INTERFACE, struct.pack("<H2xI", link_type, _snap_length(capture, rows)) + options))
    header = struct.Struct("<IIIII").pack
    for frame, time, length in _packets(capture, rows):
        stamp = divmod(time - offset * _SECOND, 1 << 32)
        fields = header(interfaces[frame.link_type], *stamp, len(frame.data), length)
        out.write(_block(_PACKET, fields + frame.data))


def _block(kind: int, body: bytes) -> bytes:
    padding = -len(body) % 4
    size = len(body) + padding + 12
    return struct.pack("<II", kind, size) + body + bytes(padding) + struct.pack("<I", size)
