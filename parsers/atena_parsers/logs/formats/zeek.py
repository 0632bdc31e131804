"""Zeek and W3C logs, where a `#fields` line names the columns of the rows below it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

import pyarrow as pa

from atena_parsers.errors import AtenaError
from atena_parsers.logs.formats.delimited.layout import Layout
from atena_parsers.logs.formats.delimited.rows import read_rows
from atena_parsers.logs.formats.lines import first_lines
from atena_parsers.logs.formats.text_file import TextFile, count_of
from atena_parsers.logs.limits import MAX_SECTIONS
from atena_parsers.logs.records import Records

_TITLE_LINES = 3
_FIELDS = re.compile(r"\s*#fields(?::\s*|[\t ,;|])(\S.*)", re.IGNORECASE)
_LOCAL_TIME = re.compile(r"#time ?format: *local", re.IGNORECASE)
_DIRECTIVES = re.compile(rb"(?:\s*+#[^\n]*+)*+\s*+")


def has_fields_line(data: bytes) -> bool:
    lines = first_lines(data, 40)
    top = lines[:_TITLE_LINES] + list(takewhile(lambda line: line.startswith("#"), lines[_TITLE_LINES:]))
    return any(map(_FIELDS.match, top))


def read_with_fields_line(text: TextFile) -> Iterator[Records]:
    layout, path, zone, is_first = None, "", "UTC", True
    for directives, piece, start, end in _sections(text):
        for line in directives:
            if found := _FIELDS.match(line):
                layout = _layout(found[1])
            elif line.startswith("#path"):
                path = line.removeprefix("#path").strip(",;|\t ")
            elif _LOCAL_TIME.match(line):
                zone = ""
        if layout is None:
            first = count_of(b"\n", piece, 0, start) + 1
            text.skip("above the #fields line", range(first, first + count_of(b"\n", piece, start, end)))
        elif start < end or is_first:
            yield _described(read_rows(text, piece, start, end, layout), path, zone)
            is_first = False
    if is_first:
        raise AtenaError("no #fields line names the columns")


def _sections(text: TextFile) -> Iterator[tuple[list[str], bytes, int, int]]:
    """Each run of directives, with the piece that holds the rows after it, and their start and end."""
    count = 0
    for piece in text.pieces():
        place = 0
        while place < len(piece):
            found = _DIRECTIVES.match(piece, place)
            start = found.end() if found else place
            # Leading tabs are empty cells of the first row.
            start = start if start == len(piece) else max(place, piece.rfind(b"\n", place, start) + 1)
            if (count := count + (start > place)) > MAX_SECTIONS:
                raise AtenaError(f"more than the limit of {MAX_SECTIONS:,} sections that begin with #")
            mark = piece.find(b"#", start)  # one byte is found many times faster than two
            end = (mark >= 0 and piece.find(b"\n#", max(start, mark - 1)) + 1) or len(piece)
            yield [line.strip() for line in piece[place:start].decode().split("\n")], piece, start, end
            place = end


def _layout(fields: str) -> Layout:
    delimiter = next((mark for mark in "\t|;," if mark in fields), " ")
    # Zeek writes a quote as it is, where a W3C log may quote a text that holds spaces.
    return Layout(
        delimiter, fields.split(None if delimiter == " " else delimiter), quotes=delimiter not in "\t|"
    )


def _described(part: Records, path: str, zone: str) -> Records:
    if not path:
        return replace(part, format="#Fields log", zone=zone)
    # Named as in Zeek's JSON streams. It tells the rows of several logs apart.
    paths = pa.chunked_array([pa.repeat(path, part.size)])
    return replace(part, columns={**part.columns, "_path": paths}, format="Zeek")
