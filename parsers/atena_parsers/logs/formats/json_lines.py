"""One JSON object a line, maybe after a syslog header.

A block that Arrow refuses (a broken line, a key of two types) goes through Python.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from atena_parsers.logs.formats.json_document import flat_row, is_json_document
from atena_parsers.logs.formats.json_shape import JSON_LINES, Shape
from atena_parsers.logs.formats.lines import SYSLOG_START, first_lines
from atena_parsers.logs.formats.text_file import TextFile, count_of
from atena_parsers.logs.limits import too_deep
from atena_parsers.logs.records import Records, concatenated, records_of_rows

_BLOCK_BYTES = 1 << 20
_FIRST_LESSON = 100  # lines
_SYSLOG_HEADER = re.compile(
    rf'(?m)^{SYSLOG_START} *+([^\0-\x1f,"{{}}\\]{{0,200}})(?<=[ :])\{{ ?(?=")'.encode()
)
# Elasticsearch's bulk format, which `tshark -T ek` writes, has such a line before each record.
_INDEX_LINE = re.compile(rb'(?m)^\{ ?"index" ?: ?\{ ?"_index"[^{}\n]*+\} ?\}$')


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
    headed = sum(line.endswith("}") and bool(_SYSLOG_HEADER.match(line.encode())) for line in lines)
    return 3 * headed > len(lines) and not is_json_document(data)


def read_json_lines(text: TextFile) -> Iterator[Records]:
    shape, has_headers = Shape(), _has_syslog_headers(text.first)
    for piece in text.pieces():
        if has_headers:
            piece = _SYSLOG_HEADER.sub(rb'{"syslog_time":"\1","syslog_text":"\2",', piece)
        if b'"_index"' in piece:
            piece = _INDEX_LINE.sub(b"", piece)
        parts, start = [], 0
        while start < len(piece):
            end = piece.find(b"\n", start + _BLOCK_BYTES) + 1 or len(piece)
            part, broken = _read_block(piece[start:end], shape)
            parts.append(part)
            if broken:
                first = count_of(b"\n", piece, 0, start) + 1
                text.skip("not a JSON object", [first + offset for offset in broken])
            start = end
        yield concatenated(parts or [Records(0, {}, JSON_LINES)])


def _read_block(block: bytes, shape: Shape) -> tuple[Records, list[int]]:
    """The block's records, and the places of its broken lines."""
    if not shape.keys:
        for line in block.split(b"\n", _FIRST_LESSON)[:_FIRST_LESSON]:
            shape.learn(_parsed(line) or {})
    if records := shape.parse(block):
        return records, []
    lines = block.split(b"\n")
    objects = [_parsed(line) for line in lines]
    broken = [at for at, found in enumerate(objects) if found is None and lines[at].strip(b"\t \0")]
    for found in objects:
        shape.learn(found or {})
    sound = b"\n".join(line for line, found in zip(lines, objects, strict=True) if found is not None)
    rows = (flat_row(found) for found in objects if found is not None)
    return shape.parse(sound) or records_of_rows(rows, JSON_LINES), broken


def _parsed(line: bytes) -> dict[str, Any] | None:
    try:
        found = json.loads(line.decode().rstrip(", "), strict=False)
    except RecursionError:
        raise too_deep() from None
    except ValueError:
        return None
    return found if isinstance(found, dict) else None
