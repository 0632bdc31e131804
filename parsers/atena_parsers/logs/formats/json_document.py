"""JSON arrays, and objects that span lines."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from atena_parsers.errors import AtenaError
from atena_parsers.logs.formats.text_file import PIECE_BYTES, TextFile
from atena_parsers.logs.limits import MAX_OBJECT_BYTES, check_nesting, too_deep
from atena_parsers.logs.records import Records, Row, records_of_rows
from atena_parsers.memory import has_room

_PIECE_ROWS = 20_000
_LONGEST_WORD = 10  # such as -Infinity, which a piece may end in the middle of
_PARSED_GROWTH = 8  # Python's objects against their text
_OPENING = re.compile(rb'(?:\s*(?:#|//|```)[^\n]*\n){0,20}+\s*(\[\s*[{\]]|\{\s*["}])')
_BETWEEN = re.compile(r"(?:[\s,\[\]]|(?:#|//|```)[^\n]*)*+")


def is_json_document(data: bytes) -> bool:
    return bool(_OPENING.match(data))


def read_json_document(text: TextFile) -> Iterator[Records]:
    return records_in_pieces(map(flat_row, json_objects(text)), "JSON")


def records_in_pieces(rows: Iterator[Row], format: str) -> Iterator[Records]:
    while (records := records_of_rows(islice(rows, _PIECE_ROWS), format)).size:
        yield records


def json_objects(text: TextFile) -> Iterator[dict[str, Any]]:
    """The objects in an array, or one after another, up to any damage."""
    decoder, pieces = json.JSONDecoder(strict=False), text.pieces(limits_lines=False)
    held, start, lines_above, is_first = next(pieces).decode(), 0, 0, True
    while (start := _next_value(held, start)) < len(held) or not text.is_at_end:
        found, is_unfinished = None, False
        try:
            found, end = decoder.raw_decode(held, start)
        except json.JSONDecodeError as error:
            is_unfinished = (
                error.msg.startswith("Unterminated") or len(held[error.pos :].rstrip()) < _LONGEST_WORD
            )
        except RecursionError:
            raise too_deep() from None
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


def flat_row(record: dict[str, Any]) -> Row:
    """One object as `flat_records` would give it."""
    row: Row = {}
    # tshark heads a group of fields with a text about the packet, which would make new columns for each.
    is_packet = isinstance(source := record.get("_source"), dict) and "layers" in source

    def add(name: str, value: Any, depth: int) -> None:
        if isinstance(value, dict):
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
