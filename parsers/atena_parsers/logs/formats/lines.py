"""What the formats with one self-contained record a line have in common."""

import re
from collections.abc import Callable, Iterator

from atena_parsers.logs.formats.named_cells import Row, records_of_rows
from atena_parsers.logs.formats.text_file import TextFile
from atena_parsers.logs.records import Records

# The priority and the time at the start of a syslog line. Either may be missing.
SYSLOG_START = r"(?:<\d+>\d? ?)?(\d{4}-\d\d-\d\dT[\w:.+-]+|[A-Z][a-z]{2} +\d\d? (?:\d{4} )?\d\d:\d\d:\d\d)?"
_SYSLOG_START = re.compile(SYSLOG_START)


def first_lines(data: bytes, count: int = 30) -> list[str]:
    """Those that are not blank, to tell a format by."""
    lines = data[: 1 << 20].decode(errors="ignore").split("\n", count)[:count]
    return [line for line in lines if line.strip()]


def most_lines_match(pattern: re.Pattern[str], data: bytes) -> bool:
    lines = first_lines(data)
    return 2 * sum(bool(pattern.match(line)) for line in lines) > len(lines)


def read_line_by_line(text: TextFile, parse: Callable[[str], Row | None], format: str) -> Iterator[Records]:
    """`parse` gives None for a line that is no record."""

    def rows(piece: bytes) -> Iterator[Row]:
        for number, line in enumerate(piece.decode().split("\n"), 1):
            if row := parse(line):
                yield row
            elif line.strip():
                text.skip(f"not {format}", [number])

    return (records_of_rows(rows(piece), format) for piece in text.pieces())


def syslog_cells(header: str) -> Row:
    """The time at the start of a line, and its other words."""
    found = _SYSLOG_START.match(header)
    time, rest = (found[1], header[found.end() :]) if found else (None, header)
    cells: Row = {"syslog_time": time, "syslog_text": " ".join(rest.split())}
    return {name: cell for name, cell in cells.items() if cell}
