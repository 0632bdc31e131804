"""Zeek and W3C logs, where a `#fields` line names the columns of the rows below it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

import pyarrow as pa

from atena_parsers.errors import AtenaError
from atena_parsers.inputs import Progress
from atena_parsers.logs.content import Content, count_line_ends
from atena_parsers.logs.layout import Layout
from atena_parsers.logs.limits import MAX_SECTIONS
from atena_parsers.logs.records import Records, concatenated, skipped
from atena_parsers.logs.rows import read_rows

_TITLE_LINES = 3
_FIELDS = re.compile(r"\s*#fields(?::\s*|[\t ,;])(\S.*)", re.IGNORECASE)
_LOCAL_TIME = re.compile(r"#time format: *local", re.IGNORECASE)
_DIRECTIVES = re.compile(rb"(?:\s*+#[^\n]*+)*+\s*+")


def has_directives(data: Content) -> bool:
    lines = [line for line in data[:100_000].decode(errors="ignore").split("\n")[:40] if line.strip()]
    top = lines[:_TITLE_LINES] + list(takewhile(lambda line: line.startswith("#"), lines[_TITLE_LINES:]))
    return any(map(_FIELDS.match, top))


def read_with_directives(data: Content, progress: Progress) -> Records:
    parts: list[Records] = []
    layout, path, zone, strays = None, "", "UTC", 0
    for directives, start, end in _sections(data):
        for line in directives:
            if found := _FIELDS.match(line):
                layout = _layout(found[1])
            elif line.startswith("#path"):
                path = line.removeprefix("#path").strip(",;\t ")
            elif _LOCAL_TIME.match(line):
                zone = ""
        if layout is None:
            strays += count_line_ends(data, start, end)
        elif start < end or not parts:
            parts.append(_described(read_rows(data, start, end, layout), path, zone))
        progress(end / len(data))
    if not parts:
        raise AtenaError("no #fields line names the columns")
    records = concatenated(parts)
    unnamed = skipped(range(1, strays + 1), strays, "above the #fields line")
    return replace(records, warnings=(*unnamed, *records.warnings))


def _sections(data: Content) -> Iterator[tuple[list[str], int, int]]:
    """Each run of directives, with the start and end of the rows that follow it."""
    place = 0
    for _ in range(MAX_SECTIONS):
        found = _DIRECTIVES.match(data, place)
        start = found.end() if found else place
        # Leading tabs are empty cells of the first row.
        start = start if start == len(data) else max(place, data.rfind(b"\n", place, start) + 1)
        end = data.find(b"\n#", start) + 1 or len(data)
        yield [line.strip() for line in data[place:start].decode().split("\n")], start, end
        place = end
        if place == len(data):
            return
    raise AtenaError(f"more than the limit of {MAX_SECTIONS:,} sections that begin with #")


def _layout(fields: str) -> Layout:
    delimiter = next((mark for mark in "\t;," if mark in fields), " ")
    # Zeek writes a quote as it is, where a W3C log may quote a text that holds spaces.
    return Layout(delimiter, fields.split(None if delimiter == " " else delimiter), quotes=delimiter != "\t")


def _described(part: Records, path: str, zone: str) -> Records:
    if not path:
        return replace(part, format="#Fields log", zone=zone)
    # Named as in Zeek's JSON streams. It tells the rows of several logs apart.
    paths = pa.chunked_array([pa.repeat(path, part.size)])
    return replace(part, columns={**part.columns, "_path": paths}, format="Zeek")
