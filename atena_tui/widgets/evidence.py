"""Pages of evidence. The worker reads what each needs; the function that it returns only draws."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np
from rich.cells import chop_cells
from rich.text import Text

from atena_models.engine.sheet import Sheet
from atena_models.words.phrases import counted, row_noun
from atena_parsers.column import NULL, Kind, Rows
from atena_parsers.errors import AtenaError
from atena_parsers.schema import ATTRIBUTES
from atena_parsers.table import Table
from atena_parsers.text import printable
from atena_tui.clock import Clock
from atena_tui.desk.desk import Desk
from atena_tui.desk.view import View
from atena_tui.widgets.lines import Draw
from atena_tui.widgets.text import (
    ACCENT,
    BAD,
    KEY,
    NOTED,
    QUIET,
    STRONG,
    flowing,
    hanging,
    plain,
    side_by_side,
    wrapped,
)

Fields = Sequence[tuple[str, str]]
Record = dict[str, str | None]
CONVERSATION_BYTES = 256 << 10
CONVERSATION_ROWS = 1000
_BINARY_BYTES_A_TURN = 128
_LONGEST_FIELD = 20_000
_HEX_WIDTH = 73
_TEXT_BYTES = bytes([9, 10, 13, *range(32, 127)])
_LINES_OF_TEXT = re.compile(rb"(?:[\t -~]{4,}\r?\n)+(?:\r?\n)?")


def row_page(table: Table, row: int, clock: Clock) -> tuple[str, Draw]:
    (record,) = _records(table, np.array([row]), table.shown)
    for name, value in record.items():
        if value is not None and table.kind(name) is Kind.TIME:
            record[name] = str(clock.read(value, "microseconds"))
    number = record["number"] if table.is_network else row + 1
    if table.provenance.frame is None:
        fields = [(name, value or "") for name, value in record.items() if value or name not in ATTRIBUTES]
        return f"Row {number}", partial(_fields, fields)
    from atena_parsers.captures.detail import layers  # scapy is slow to import

    frame = table.provenance.frame(row)
    summary = [("from", _end(record, "src")), ("to", _end(record, "dst"))]
    summary += [(name, record[name] or "") for name in ("time", "protocol", "info")]
    sections = [(layer.name, layer.fields) for layer in layers(frame)]
    return f"Packet {number}", partial(_packet, summary, sections, frame.data)


def _records(table: Table, rows: Rows, columns: tuple[str, ...]) -> list[Record]:
    return list(Sheet(table, rows, columns).texts().to_pylist())


def _ends(record: Record) -> str:
    return f"{_end(record, 'src')} → {_end(record, 'dst')}"


def _end(record: Record, side: str) -> str:
    address, port = record[f"{side}_ip"] or record[f"{side}_mac"] or "?", record[f"{side}_port"]
    return address if port is None else f"[{address}]:{port}" if ":" in address else f"{address}:{port}"


def _fields(fields: Fields, width: int) -> list[Text]:
    column = min(max((len(name) for name, _ in fields), default=0), width // 3)
    lines = []
    for name, value in fields:
        rest = len(value) - _LONGEST_FIELD
        body = plain(value[:_LONGEST_FIELD]) + plain(f" … {rest:,} more characters" * (rest > 0), QUIET)
        if (label := plain(name.ljust(column), QUIET)).cell_len > column:
            lines += hanging(Text(), label, width, 3)
            label = Text(" " * column)
        lines += hanging(label + "  ", body, width)
    return lines


def _packet(summary: Fields, sections: Sequence[tuple[str, Fields]], data: bytes, width: int) -> list[Text]:
    beside = width >= 2 * _HEX_WIDTH + 3
    room = (width - 3) // 2 if beside else width
    layers = []
    for name, fields in sections:
        layers += [plain(name, KEY), *(Text("  ") + line for line in flowing(fields, room - 2))]
    dump = [plain(counted(len(data), "byte"), KEY), *_hex_dump(data, room)]
    body = side_by_side([layers, dump], room) if beside else [*layers, Text(), *dump]
    return [*_fields(summary, width), Text(), *body]


def _hex_dump(data: bytes, width: int) -> Iterator[Text]:
    step = 16 if width >= _HEX_WIDTH else 8
    for offset in range(0, len(data), step):
        piece = data[offset : offset + step]
        pairs = f"{piece[:8].hex(' ')}  {piece[8:].hex(' ')}".ljust(3 * step)
        letters = "".join(chr(byte) if 32 <= byte < 127 else "." for byte in piece)
        yield Text.assemble((f"{offset:04x}  ", QUIET), pairs, "  ", letters)


def conversation_page(table: Table, row: int, clock: Clock) -> tuple[str, Draw]:
    streams = table.column("stream")
    if streams.codes[row] == NULL:
        raise AtenaError("this row is part of no TCP or UDP stream")
    rows = np.flatnonzero(streams.codes == streams.codes[row])
    records = _records(table, rows[:CONVERSATION_ROWS], table.shown)
    opener = _end(records[0], "src")
    noun = row_noun(table)
    title = f"Stream {records[0]['stream']}"
    timer = clock if table.kind("time") is Kind.TIME else None
    turns: list[tuple[bool, str, bytes]] = []
    if table.provenance.frame is not None:
        from atena_parsers.captures.detail import conversation

        found = conversation(table, np.array([row]), CONVERSATION_BYTES)
        firsts = _records(table, np.array([turn.row for turn in found], np.intp), table.shown)
        for turn, first in zip(found, firsts, strict=True):
            gap = f", after {counted(turn.missing, 'byte')} that were not captured" * (turn.missing > 0)
            words = f"{_end(first, 'src')}, {counted(len(turn.data), 'byte')}, packet {first['number']}{gap}"
            turns.append((_end(first, "src") == opener, words, turn.data))

    def draw(width: int) -> list[Text]:
        lines = [*wrapped(plain(_ends(records[0]), STRONG), width), *_turns(turns, width)]
        if sum(len(data) for _, _, data in turns) >= CONVERSATION_BYTES:
            lines.append(plain(f"Only the first {CONVERSATION_BYTES >> 10} KiB are shown.", QUIET))
        count = counted(len(rows), noun) + f"; the first {CONVERSATION_ROWS:,}" * (len(rows) > len(records))
        lines += [Text(), plain(count, STRONG)]
        return lines + [_row_line(record, _end(record, "src") == opener, timer) for record in records]

    return title, draw


def _arrow(is_forward: bool) -> tuple[str, str]:
    return ("→ ", ACCENT) if is_forward else ("← ", NOTED)


def _row_line(record: Record, is_forward: bool, clock: Clock | None) -> Text:
    moment = clock.read(record["time"], "milliseconds") if clock and record["time"] else None
    when = f"{record['number'] or '':>7} " + (f"{moment.time} {moment.zone} " if moment else "")
    return Text.assemble((when, QUIET), _arrow(is_forward), printable((record["info"] or "")[:500]))


def _turns(turns: Iterable[tuple[bool, str, bytes]], width: int) -> Iterator[Text]:
    for is_forward, words, data in turns:
        arrow, colour = _arrow(is_forward)
        yield plain(arrow + words, f"{STRONG} {colour}")
        text, binary = _text_and_binary(data)
        if text:
            for line in text.decode(errors="backslashreplace").rstrip("\r\n").split("\n"):
                pieces = chop_cells(printable(line.removesuffix("\r").expandtabs(4)), max(width - 2, 2))
                yield from (Text(f"  {piece}") for piece in pieces or [""])
        yield from (Text("  ") + line for line in _hex_dump(binary[:_BINARY_BYTES_A_TURN], width - 2))
        if len(binary) > _BINARY_BYTES_A_TURN:
            yield plain(f"  … {len(binary) - _BINARY_BYTES_A_TURN:,} more bytes, mostly not text", QUIET)


def _text_and_binary(data: bytes) -> tuple[bytes, bytes]:
    """Headers stay readable before a body that is compressed, or a program."""
    if len(data.translate(None, _TEXT_BYTES)) * 4 <= len(data):
        return data, b""
    headers = _LINES_OF_TEXT.match(data)
    return (headers[0], data[headers.end() :]) if headers else (b"", data)


def input_page(desk: Desk, view: View, shows_name: bool, width: int) -> list[Text]:
    exploration, clock, part = desk.exploration, desk.clock, desk.request.reading.part
    table, source = exploration.table, exploration.table.provenance
    facts = [("name", source.name)] * shows_name + [("format", source.format), ("rows", f"{len(table):,}")]
    if source.left_out:
        facts.append(("not read", f"{counted(source.left_out, 'row')}; read only {part}"))
    if view.overall is not None:
        facts.append(("time", clock.span(view.overall.first, view.overall.last)))
    lines = [line for text in source.warnings for line in hanging(plain("! ", BAD), plain(text, BAD), width)]
    lines += _fields(facts, width)
    if source.mapping:
        lines += [Text(), plain("Read from these columns; --map ATTR=COLUMN changes one", KEY)]
        lines += _fields(source.mapping, width)
    lines += [Text(), plain("Attributes", KEY), *wrapped(plain(", ".join(table.attributes)), width)]
    if exploration.exclusions:
        lines += [Text(), plain(f"{counted(view.hidden_rows, 'row')} hidden as known-good", KEY)]
        lines += _fields([(rule.attr, rule.term or "null") for rule in exploration.exclusions], width)
    return lines
