"""Walk the headers of a batch of packets, a layer at a time."""

from collections import defaultdict

import numpy as np

from atena_parsers.captures import internet, links, transports, tunnels
from atena_parsers.captures.applications import recognise
from atena_parsers.captures.cursor import Bytes, Cursor, Following
from atena_parsers.captures.packets import Packets
from atena_parsers.captures.protocols import CODES, LINK_TYPES, is_one_of

_LAYERS = links.LAYERS | internet.LAYERS | transports.LAYERS | tunnels.LAYERS
_MOST_LAYERS = 100
_DIRECTION_HEADERS = {201: 4, 204: 1}  # by link type: bytes that the capturing tool adds to each frame


def dissect(buffer: Bytes, packets: Packets) -> None:
    """Fill in the fields of packets whose offsets point into `buffer`. The buffer is used up."""
    start = packets.offset
    stop = start + packets.captured
    frames = Cursor(
        buffer, packets, np.arange(len(packets)), start, np.maximum(start + packets.length, stop), stop
    )
    frames.mark("UNKNOWN")
    for link_type, size in _DIRECTION_HEADERS.items():
        packets.length[(packets.link_type == link_type) & (packets.length >= size)] -= size
    pending: Following = frames.split(packets.link_type, LINK_TYPES)
    for _ in range(_MOST_LAYERS):
        if not (pending := _next_layers(pending)):
            break
    carries_data = is_one_of(packets.transport, "TCP", "UDP") & packets.has_ports & (packets.size > 0)
    carries_data &= ~is_one_of(packets.protocol, *(_LAYERS.keys() & CODES.keys() - {"TCP", "UDP"}))
    payloads = frames.skip(packets.payload).limited(packets.size)
    recognise(payloads.where(carries_data & (payloads.at < payloads.stop)))


def _next_layers(pending: Following) -> Following:
    parts = defaultdict(list)
    for protocol, cursor in pending:
        if len(cursor):
            parts[protocol].append(cursor)
    following: list[tuple[str, Cursor]] = []
    for protocol, cursors in parts.items():
        cursor = Cursor.joined(cursors)
        cursor.mark(protocol)
        if protocol in _LAYERS:
            following += _LAYERS[protocol](cursor)
        else:
            cursor.mark_payload()
    return following
