"""JSON lines, and JSON arrays or indented objects.

Arrow parses lines many times faster than Python, but is only told of keys and types that Python has seen
and checked against the limits. A block that Arrow then refuses (a broken line, a key of two types) goes
through Python.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import pyarrow as pa
from pyarrow import json as arrow_json

from atena_parsers.errors import AtenaError
from atena_parsers.logs.columnar import flat_records
from atena_parsers.logs.content import count_of
from atena_parsers.logs.limits import MAX_NESTING, MAX_OBJECT_BYTES, check_nesting, check_shape
from atena_parsers.logs.records import Records, concatenated, records_of_rows
from atena_parsers.logs.sparse import packed
from atena_parsers.logs.text_file import PIECE_BYTES, TextFile
from atena_parsers.memory import has_room

_LINES, _DOCUMENT = "JSON lines", "JSON"
_BLOCK_BYTES = 1 << 20
_BLOCK_CELLS = 30_000_000
_DOCUMENT_ROWS = 20_000  # in one piece
_PARSED_GROWTH = 8  # Python's objects against their text
_FIRST_LESSON = 100  # lines
_OPENING = re.compile(rb'(?:\s*(?:#|//|```)[^\n]*\n){0,20}+\s*(\[\s*[{\]]|\{\s*["}])')
_BETWEEN = re.compile(r"(?:[\s,\[\]]|(?:#|//|```)[^\n]*)*+")
_SCALARS = {bool: pa.bool_(), int: pa.int64(), float: pa.float64(), str: pa.string(), type(None): pa.null()}


def is_json(data: bytes) -> bool:
    # `tail -c` and log rotation cut the first line short, so the second may be the first whole one.
    first, _, second = data[:_BLOCK_BYTES].partition(b"\n")
    return bool(_OPENING.match(data)) or (second.startswith(b'{"') and first.rstrip().endswith(b"}"))


def read_json(text: TextFile) -> Iterator[Records]:
    has_columns = False
    try:
        for records in _read_lines(text) if _has_object_lines(text.first) else _read_document(text):
            has_columns |= bool(records.columns)
            yield records
    except RecursionError:
        check_nesting(MAX_NESTING + 1)
    if not has_columns:
        raise AtenaError(f"JSON with no records{''.join(f': {warning}' for warning in text.warnings()[:1])}")


def _has_object_lines(data: bytes) -> bool:
    lines = [line for line in data[:_BLOCK_BYTES].split(b"\n", 30)[:30] if line.strip()]
    whole = sum(line.startswith(b"{") and line.rstrip().endswith(b"}") for line in lines)
    return len(lines) > 1 and 3 * whole >= len(lines) and lines[0].strip() != b"["


def _read_lines(text: TextFile) -> Iterator[Records]:
    shape = _Shape()
    for piece in text.pieces():
        parts, start = [Records(0, {}, _LINES)], 0
        while start < len(piece):
            end = piece.find(b"\n", start + _BLOCK_BYTES) + 1 or len(piece)
            part, broken = _read_block(piece[start:end], shape)
            parts.append(part)
            if broken:
                first = count_of(b"\n", piece, 0, start) + 1
                text.skip("not a JSON object", [first + offset for offset in broken])
            start = end
        yield concatenated(parts[1:] or parts)


def _read_block(block: bytes, shape: "_Shape") -> tuple[Records, list[int]]:
    """The block's records, and the places of its broken lines."""
    if not shape.keys:
        for line in block.split(b"\n", _FIRST_LESSON)[:_FIRST_LESSON]:
            shape.learn(_parsed(line) or {})
    if records := shape.parse(block):
        return records, []
    lines = block.split(b"\n")
    objects = [_parsed(line) for line in lines]
    broken = [at for at, found in enumerate(objects) if found is None and lines[at].strip(b"\t \0\r")]
    for found in objects:
        shape.learn(found or {})
    sound = b"\n".join(line for line, found in zip(lines, objects, strict=True) if found is not None)
    rows = (_flat(found) for found in objects if found is not None)
    return shape.parse(sound) or records_of_rows(rows, _LINES), broken


def _parsed(line: bytes) -> dict[str, Any] | None:
    with suppress(ValueError):
        found = json.loads(line.decode().rstrip(", \r"), strict=False)
        return found if isinstance(found, dict) else None
    return None


class _Shape:
    """The keys and types seen so far, as nested dicts and one-item lists with Python types for leaves."""

    def __init__(self) -> None:
        self.keys: dict[str, Any] = {}
        self._count = 0

    def learn(self, record: dict[str, Any]) -> None:
        self._merged(self.keys, record, 1)

    def parse(self, block: bytes) -> Records | None:
        """The block's records, if they all have this shape."""
        # Arrow takes a bare `null` for a row, and can crash on it.
        if not self.keys or not block.startswith(b"{") or b"\nnull" in block:
            return None
        if block.count(b"{") * self._count > _BLOCK_CELLS:  # Arrow would fill in every key for every row
            return None
        with suppress(pa.ArrowException, UnicodeEncodeError):
            table = arrow_json.read_json(
                pa.BufferReader(block),
                arrow_json.ReadOptions(use_threads=False, block_size=len(block) + 1),
                arrow_json.ParseOptions(pa.schema(_arrow_type(self.keys)), unexpected_field_behavior="error"),
            )
            table.validate(full=True)
            records = flat_records(table, _LINES)
            return replace(records, columns={name: packed(cells) for name, cells in records.columns.items()})
        return None

    def _merged(self, known: Any, value: Any, depth: int) -> Any:
        kind = type(value)
        if known is kind or value is None:
            return known
        check_nesting(depth)
        if kind is dict:
            known = known if isinstance(known, dict) else {}
            for key, item in value.items():
                if key not in known:
                    self._count += 1
                    check_shape(0, self._count)
                known[key] = self._merged(known.get(key, type(None)), item, depth + 1)
            return known
        if kind is list:
            known = known if isinstance(known, list) else [type(None)]
            for item in value:
                known[0] = self._merged(known[0], item, depth + 1)
            return known
        return kind if known is type(None) or (known is int and kind is float) else known


def _arrow_type(shape: Any) -> pa.DataType:
    if isinstance(shape, dict):
        return pa.struct([(key, _arrow_type(item)) for key, item in shape.items()])
    return pa.list_(_arrow_type(shape[0])) if isinstance(shape, list) else _SCALARS[shape]


def _flat(record: dict[str, Any]) -> dict[str, str | None]:
    """One record as `flat_records` would give it."""
    row: dict[str, str | None] = {}

    def add(name: str, value: Any, depth: int) -> None:
        if isinstance(value, dict):
            check_nesting(depth)
            for key, item in value.items():
                add(f"{name}.{key}", item, depth + 1)
        elif isinstance(value, list):
            check_nesting(depth)
            for item in value or [None]:
                add(name, item, depth + 1)
        elif value is None:
            row.setdefault(name, None)
        else:
            text = value if isinstance(value, str) else str(value).lower().removesuffix(".0")
            row[name] = f"{row[name]},{text}" if row.get(name) is not None else text

    for key, value in record.items():
        add(key, value, 2)
    names = (" ".join(name.encode(errors="replace").decode().split()) or "column1" for name in row)
    return dict(zip(names, row.values(), strict=True))


def _read_document(text: TextFile) -> Iterator[Records]:
    objects = map(_flat, _objects(text))
    while (records := records_of_rows(islice(objects, _DOCUMENT_ROWS), _DOCUMENT)).size:
        yield records


def _objects(text: TextFile) -> Iterator[dict[str, Any]]:
    """The objects in an array, or one after another, up to any damage."""
    decoder, pieces = json.JSONDecoder(strict=False), text.pieces(limits_lines=False)
    held, start, lines_above, is_first = next(pieces).decode(), 0, 0, True
    while (start := _next_value(held, start)) < len(held) or not text.is_at_end:
        found, is_unfinished = None, False
        try:
            found, end = decoder.raw_decode(held, start)
        except json.JSONDecodeError as error:
            is_unfinished = error.msg.startswith("Unterminated") or not held[error.pos :].strip()
        except ValueError:  # a number of thousands of digits
            pass
        if is_unfinished and not text.is_at_end:
            lines_above += held.count("\n", 0, start)
            held, start = _extended(held[start:], pieces), 0
        elif isinstance(found, dict):
            is_alone = is_first and text.is_at_end and _next_value(held, end) == len(held)
            yield from _unwrapped(found) if is_alone else [found]
            start, is_first = end, False
        else:
            line = lines_above + held.count("\n", 0, start) + 1
            text.notes.append(
                f"the record at line {line} is not a JSON object; skipped it and all that follows"
            )
            return


def _extended(unfinished: str, pieces: Iterator[bytes]) -> str:
    """At least twice as long, so that one large object is not parsed anew for each piece."""
    more = b"".join(islice(pieces, 1 + len(unfinished) // PIECE_BYTES))
    if len(unfinished) + len(more) > MAX_OBJECT_BYTES:
        raise AtenaError(f"one JSON object passes the limit of {MAX_OBJECT_BYTES >> 20} MiB; save JSON lines")
    if not has_room(_PARSED_GROWTH * (len(unfinished) + len(more))):
        raise AtenaError("one JSON object is too large for the free memory; save its records as JSON lines")
    return unfinished + more.decode()


def _next_value(text: str, start: int) -> int:
    found = _BETWEEN.match(text, start)
    return found.end() if found else start


def _unwrapped(document: dict[str, Any]) -> list[dict[str, Any]]:
    """An export may be one object around its rows: {"Records": [...]}, {"hits": {"hits": [...]}}."""
    holders = [document, *(value for value in document.values() if isinstance(value, dict))]
    lists = [value for holder in holders for value in holder.values() if isinstance(value, list)]
    rows = max(lists, key=len, default=[])
    is_wrapper = (
        len(document) <= (8 if len(rows) > 1 else 5) and rows and all(isinstance(row, dict) for row in rows)
    )
    return rows if is_wrapper else [document]
