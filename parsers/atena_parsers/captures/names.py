"""The `name` of each packet: what a DNS message, TLS Client Hello or HTTP request asks for."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from atena_parsers.captures.applications import CLIENT_HELLO, TLS_HANDSHAKE, read_server_names
from atena_parsers.captures.capture import Capture
from atena_parsers.captures.cursor import PADDING, Cursor
from atena_parsers.captures.packets import Packets
from atena_parsers.captures.protocols import CODES
from atena_parsers.captures.summaries.wording import text_of
from atena_parsers.column import Column, Kind, Rows

_LOOK_AHEAD = 8  # packets of the stream in which the rest of a hello is looked for


def name_column(capture: Capture) -> Column:
    packets = capture.packets
    numbers = packets.name.astype(np.int32)
    pages = [pa.nulls(1, pa.large_binary()), *packets.names.pages]
    is_hello = (packets.protocol == CODES["TLS"]) & (packets.gist == TLS_HANDSHAKE << 24 | CLIENT_HELLO)
    if len(unnamed := np.flatnonzero(is_hello & (numbers == 0))):
        rows, hellos = _rejoined_hellos(capture, unnamed)
        numbers[rows] = np.where(hellos.name, hellos.name + packets.names.size, 0)
        pages += hellos.names.pages
    names = Column.of(_printable(pa.concat_arrays(pages)), Kind.LABEL)
    return Column(names.codes.take(numbers), names.dictionary)


def _printable(names: pa.Array) -> pa.Array:
    is_odd = pc.match_substring_regex(names, r"[^ -~]").fill_null(False)
    escaped = [text_of(name).encode() for name in names.filter(is_odd).to_pylist()]
    return pc.replace_with_mask(names, is_odd, pa.array(escaped, names.type)).cast(pa.string())


def _rejoined_hellos(capture: Capture, unnamed: Rows) -> tuple[Rows, Packets]:
    """Post-quantum keys make a hello too long for one segment, and the name may be in the second."""
    packets, streams = capture.packets, capture.streams
    is_unnamed = np.zeros(len(packets), np.bool_)
    is_unnamed[unnamed] = True
    places = np.flatnonzero(is_unnamed[streams.order])
    first = streams.order[places].astype(np.intp)[:, None]
    nearby = streams.order.take(places[:, None] + np.arange(1, _LOOK_AHEAD + 1), mode="clip")
    continues = (
        (streams.codes[nearby] == streams.codes[first])
        & (streams.reverse[nearby] == streams.reverse[first])
        & (packets.seq[nearby] == packets.seq[first] + packets.size[first])
        & (packets.size[nearby] > 0)
    )
    found = continues.any(axis=1)
    rows, second = first[found, 0], nearby[found, continues[found].argmax(axis=1)].astype(np.intp)
    parts = zip(capture.payloads(rows), packets.size[rows].tolist(), capture.payloads(second), strict=True)
    # A segment that the snap length cut short does not meet the next one.
    records = [start + rest * (len(start) == size) for start, size, rest in parts]
    bounds = np.cumsum([0, *map(len, records)])
    buffer = np.frombuffer(b"".join(records) + bytes(PADDING), np.uint8)
    hellos = Packets(len(rows))
    read_server_names(Cursor(buffer, hellos, np.arange(len(rows)), bounds[:-1], bounds[1:], bounds[1:]))
    return rows, hellos
