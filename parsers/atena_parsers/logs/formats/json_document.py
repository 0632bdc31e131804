"""JSON arrays, and objects that span lines."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from atena_parsers.errors import AtenaError
from atena_parsers.logs.formats.named_cells import Row, records_in_pieces
from atena_parsers.logs.formats.text_file import PIECE_BYTES, TextFile
from atena_parsers.logs.limits import MAX_OBJECT_BYTES, check_nesting, too_deep
from atena_parsers.logs.records import Records
from atena_parsers.memory import has_room

# Loggers leave control characters in texts. A number too long for 64 bits is an id, and stays as written.
DECODER = json.JSONDecoder(strict=False, parse_int=lambda text: int(text) if len(text) <= 20 else text)
_LONGEST_WORD = 10  # such as -Infinity, which a piece may end in the middle of
_PARSED_GROWTH = 8  # Python's objects against their text
_OPENING = re.compile(rb'(?:\s*(?:#|//|```)[^\n]*\n){0,20}+\s*(\[\s*[{\]]|\{\s*["}])')
_BETWEEN = re.compile(r"(?:[\s,\[\]]|(?:#|//|```)[^\n]*)*+")


def is_json_document(data: bytes) -> bool:
    return bool(_OPENING.match(data))


def read_json_document(text: TextFile) -> Iterator[Records]:
    rows = (flat_row(found) for found in json_objects(text) if not _is_index(found))
    return records_in_pieces(rows, "JSON")


def _is_index(record: dict[str, Any]) -> bool:
    """What `tshark -T ek` writes before each packet."""
    return len(record) == 1 and isinstance(index := record.get("index"), dict) and "_index" in index


def json_objects(text: TextFile) -> Iterator[dict[str, Any]]:
    """The objects in an array, or one after another, up to any damage."""
    pieces = text.pieces(limits_lines=False)
    held, start, lines_above, is_first = next(pieces).decode(), 0, 0, True
    while (start := _next_value(held, start)) < len(held) or not text.is_at_end:
        try:
            found, end = _object_at(held, start)
        except json.JSONDecodeError as error:
            is_near_end = len(held[error.pos :].rstrip()) < _LONGEST_WORD
            if text.is_at_end or not (is_near_end or error.msg.startswith("Unterminated")):
                line = lines_above + held.count("\n", 0, start) + 1
                cause = f"{error.msg.removesuffix(' at')} at line {lines_above + error.lineno}"
                text.notes.append(f"skipped the JSON from line {line} on ({cause})")
                return
            lines_above += held.count("\n", 0, start)
            held, start = _extended(held[start:], pieces), 0
        else:
            is_alone = is_first and text.is_at_end and _next_value(held, end) == len(held)
            yield from _unwrapped(found) if is_alone else [found]
            start, is_first = end, False


def _object_at(text: str, start: int) -> tuple[dict[str, Any], int]:
    """The object, and where it ends."""
    if not text.startswith("{", start):
        raise json.JSONDecodeError("Expecting an object", text, start)
    try:
        return DECODER.raw_decode(text, start)
    except RecursionError:
        raise too_deep() from None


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
    most_keys = 8 if len(rows) > 1 else 5  # with more, it is one record that has a list in it
    is_wrapper = rows and len(document) <= most_keys and all(isinstance(row, dict) for row in rows)
    return rows if is_wrapper else [document]


def flat_row(record: dict[str, Any]) -> Row:
    """One object as `flat_records` would give it."""
    row: Row = {}
    # tshark heads a group of fields with a text about the packet, which would make new columns for each.
    is_packet = isinstance(source := record.get("_source"), dict) and "layers" in source

    def add(name: str, value: Any, depth: int) -> None:
        if isinstance(value, str) and name not in row:
            row[name] = value
        elif isinstance(value, dict):
            check_nesting(depth)
            for key, item in value.items():
                if not (is_packet and (" " in key or ":" in key)):
                    add(f"{name}.{key}", item, depth + 1)
                elif item:
                    add(name, item, depth + 1)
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
    return row
