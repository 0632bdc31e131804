"""One JSON object a line, maybe after a syslog header.

A block that Arrow refuses (a broken line, a key of two types) goes through Python.
"""

import re
from collections.abc import Iterator
from typing import Any

from atena_parsers.logs.formats.json_document import DECODER, flat_row, is_json_document
from atena_parsers.logs.formats.json_shape import JSON_LINES, Shape
from atena_parsers.logs.formats.lines import SYSLOG_START, first_lines
from atena_parsers.logs.formats.named_cells import records_of_rows
from atena_parsers.logs.formats.text_file import TextFile, count_of
from atena_parsers.logs.limits import check_shape, too_deep
from atena_parsers.logs.records import Records, concatenated

_BLOCK_BYTES = 1 << 20
_FIRST_LESSON = 100  # lines
_SYSLOG_HEADER = re.compile(
    rf'(?m)^{SYSLOG_START} *+([^\0-\x1f,"{{}}\\]{{0,200}})(?<=[ :])\{{ ?(?=")'.encode()
)
# Elasticsearch's bulk format, which `tshark -T ek` writes, has such a line before each record.
_INDEX_LINE = re.compile(rb'(?m)^\{ ?"index" ?: ?\{[^{}\n]{0,300}"_index"[^{}\n]*+\} ?\} *$')


def is_json_lines(data: bytes) -> bool:
    lines = first_lines(data)
    # `tail -c` and log rotation cut the first line short, so the second may be the first whole one.
    is_cut = len(lines) > 1 and lines[0].rstrip().endswith("}") and lines[1].startswith('{"')
    whole = sum(line.startswith("{") and line.rstrip().endswith("}") for line in lines)
    has_lines = len(lines) > 1 and 3 * whole >= len(lines) and lines[0].strip() != "["
    return (has_lines and (is_cut or is_json_document(data))) or _has_syslog_headers(data)


def _has_syslog_headers(data: bytes) -> bool:
    """A program's other messages may share the file, and come first."""
    lines = first_lines(data, 200)
    headed = sum(line.rstrip().endswith("}") and bool(_SYSLOG_HEADER.match(line.encode())) for line in lines)
    return 3 * headed > len(lines) and not is_json_document(data)


def read_json_lines(text: TextFile) -> Iterator[Records]:
    shape, has_headers = Shape(), _has_syslog_headers(text.first)
    has_index_lines = any(_INDEX_LINE.match(line.encode()) for line in first_lines(text.first))
    for piece in text.pieces():
        if has_headers:
            piece = _SYSLOG_HEADER.sub(rb'{"syslog_time":"\1","syslog_text":"\2",', piece)
        if has_index_lines:
            piece = _INDEX_LINE.sub(b"", piece)
        yield concatenated(list(_read_blocks(text, piece, shape)) or [Records(0, {}, JSON_LINES)])


def _read_blocks(text: TextFile, piece: bytes, shape: Shape) -> Iterator[Records]:
    start = 0
    while start < len(piece):
        # Each block takes time for each key, so with many keys the rest of the piece is one block.
        end = (not shape.is_wide and piece.find(b"\n", start + _BLOCK_BYTES) + 1) or len(piece)
        block = piece[start:end]
        if not shape.keys:
            shape.learn(filter(None, map(_parsed, block.split(b"\n", _FIRST_LESSON)[:_FIRST_LESSON])))
        if not (records := shape.parse(block)):
            sound, objects = _sound_lines(text, block, count_of(b"\n", piece, 0, start) + 1)
            shape.learn(objects)
            check_shape(piece.count(b"\n{"), shape.key_count)  # before the slow part
            records = shape.parse(sound) or records_of_rows(map(flat_row, objects), JSON_LINES)
        yield records
        start = end


def _sound_lines(text: TextFile, block: bytes, first_line: int) -> tuple[bytes, list[dict[str, Any]]]:
    """The block without its broken lines, which are noted in `text`, and the objects on the others."""
    sound, objects, broken = [], [], []
    for number, line in enumerate(block.split(b"\n"), first_line):
        if (found := _parsed(line)) is not None:
            sound.append(line)
            objects.append(found)
        elif line.strip():
            broken.append(number)
    text.skip("not a JSON object", broken)
    return b"\n".join(sound), objects


def _parsed(line: bytes) -> dict[str, Any] | None:
    try:
        found = DECODER.decode(line.decode().rstrip(", "))
    except RecursionError:
        raise too_deep() from None
    except ValueError:
        return None
    return found if isinstance(found, dict) else None
