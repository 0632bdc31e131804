"""A closer look: one packet's layers, and one stream's payload."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from atena_parsers.arrays import run_starts
from atena_parsers.captures.capture import Capture
from atena_parsers.captures.protocols import CODES
from atena_parsers.captures.scapy_frames import dissected
from atena_parsers.captures.summaries.wording import text_of
from atena_parsers.column import Rows
from atena_parsers.errors import AtenaError
from atena_parsers.events import RST_BIT, SYN_BIT
from atena_parsers.table import Frame, Table
from atena_parsers.text import printable

MAX_CONVERSATION_BYTES = 16 << 20
_LONGEST_VALUE = 2000


@dataclass(frozen=True)
class Layer:
    name: str
    fields: tuple[tuple[str, str], ...]  # (name, printable text)


@dataclass(frozen=True)
class Turn:
    """What one side sent before the other spoke."""

    row: int  # the first that carries it
    from_client: bool
    data: bytes
    missing: int = 0  # bytes just before `data` that were sent but not captured


def layers(frame: Frame) -> list[Layer]:
    """The frame's headers, outermost first. Bytes that are not understood end it as a layer named Raw."""
    found = dissected(frame)
    return [Layer(printable(layer.name), tuple(_fields(layer))) for layer in found.iterpayloads() if layer]


def _fields(layer: Any, prefix: str = "") -> list[tuple[str, str]]:
    fields = []
    for field in layer.fields_desc:
        value = layer.fields.get(field.name)
        nested = value if isinstance(value, list) else [value]
        if value is None or not nested:
            continue
        if all(hasattr(part, "fields_desc") for part in nested):
            for index, part in enumerate(nested):
                fields += _fields(part, f"{prefix}{field.name}[{index}].")
        else:
            text = text_of(value) if isinstance(value, bytes) else printable(str(field.i2repr(layer, value)))
            fields.append((prefix + field.name, text[:_LONGEST_VALUE]))
    return fields


def conversation(table: Table, rows: Rows, limit: int = MAX_CONVERSATION_BYTES) -> list[Turn]:
    """The payload of the streams that `rows` touch, cut after about `limit` bytes.

    TCP is put in sequence order with each byte once. Every UDP datagram is a turn of its own.
    """
    capture = table.provenance.frame
    if not isinstance(capture, Capture):
        raise AtenaError("only a capture holds payloads")
    packets, codes = capture.packets, capture.streams.codes
    is_wanted = np.zeros(len(capture.streams) + 1, np.bool_)
    is_wanted[codes[rows]] = True
    is_wanted[0] = False
    rows = np.flatnonzero(
        is_wanted[codes] & (packets.size > 0) & packets.has_ports & (packets.flags & RST_BIT == 0)
    )
    rows = rows[: np.searchsorted(np.cumsum(packets.size[rows], dtype=np.int64), limit) + 1]
    src, _ = table.ends("host")
    src_port, _ = table.ends("port")
    from_server = (src.codes[rows] == table.column("server").codes[rows]) & (
        src_port.codes[rows] == table.column("service_port").codes[rows]
    )
    sides = 2 * codes[rows].astype(np.int64) + from_server
    order = np.argsort(sides, kind="stable")
    pieces = []
    for places in np.split(order, np.flatnonzero(run_starts(sides[order]))[1:]) if len(rows) else ():
        pieces += _pieces(capture, rows[places], from_client=not from_server[places[0]])
    pieces.sort(key=lambda piece: (codes[piece[1].row], piece[0]))
    return _merged(capture, [turn for _, turn in pieces])


def _pieces(capture: Capture, rows: Rows, from_client: bool) -> list[tuple[int, Turn]]:
    """One direction's payloads in order, each with the row at which it could first be read."""
    packets, payloads = capture.packets, capture.payloads(rows)
    if packets.transport[rows[0]] != CODES["TCP"]:
        return [
            (row, Turn(row, from_client, data)) for row, data in zip(rows.tolist(), payloads, strict=True)
        ]
    seq = packets.seq[rows] + (packets.flags[rows] & SYN_BIT != 0)
    starts = (seq - seq[0]).view(np.int32).tolist()
    pieces, reached, ready = [], min(starts), 0
    for start, row, data in sorted(zip(starts, rows.tolist(), payloads, strict=True)):
        if fresh := data[max(reached - start, 0) :]:
            ready = max(ready, row)
            pieces.append((ready, Turn(row, from_client, fresh, max(start - reached, 0))))
            reached = start + len(data)
    return pieces


def _merged(capture: Capture, pieces: list[Turn]) -> list[Turn]:
    runs: list[list[Turn]] = []
    for piece in pieces:
        last = runs[-1][-1] if runs else None
        if (
            last
            and not piece.missing
            and last.from_client == piece.from_client
            and capture.streams.codes[last.row] == capture.streams.codes[piece.row]
            and capture.packets.transport[piece.row] == CODES["TCP"]
        ):
            runs[-1].append(piece)
        else:
            runs.append([piece])
    return [
        replace(run[0], row=min(piece.row for piece in run), data=b"".join(piece.data for piece in run))
        for run in runs
    ]
