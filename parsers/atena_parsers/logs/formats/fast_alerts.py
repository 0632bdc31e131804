"""The one-line alerts of Snort and Suricata (`fast.log`)."""

import re
from collections.abc import Iterator

from atena_parsers.logs.formats.lines import most_lines_match, read_line_by_line
from atena_parsers.logs.formats.named_cells import Row
from atena_parsers.logs.formats.text_file import TextFile
from atena_parsers.logs.records import Records

_LINE = re.compile(
    r"(?P<timestamp>[\d/]+-[\d:.]+) ++(?:\[(?P<action>\w+)\] )?\[\*\*\] \[(?P<rule>[\d:]+)\] "
    r"(?P<signature>.{0,1000}?) \[\*\*\](?: \[Classification: (?P<classification>[^\]]*+)\])?"
    r"(?: \[Priority: (?P<priority>\d+)\])?(?: \[[^\]]*+\])*"
    r" \{(?P<protocol>[^}]*+)\} (?P<src>\S++) -> (?P<dst>\S++)"
)
_MONTH_FIRST = re.compile(r"^(\d\d)/(\d\d)/(\d{4})-")
_WITH_PORT = re.compile(r"([\d.]+|(?:\w+:){7}\w+):(\d+)")  # both write IPv6 in full


def is_fast_alerts(data: bytes) -> bool:
    return most_lines_match(_LINE, data)


def read_fast_alerts(text: TextFile) -> Iterator[Records]:
    return read_line_by_line(text, _row, "fast alerts")


def _row(line: str) -> Row | None:
    if not (found := _LINE.match(line)):
        return None
    row: Row = {name: cell for name, cell in found.groupdict().items() if cell}
    row["timestamp"] = _MONTH_FIRST.sub(r"\3-\1-\2 ", found["timestamp"])
    for side in ("src", "dst"):
        del row[side]
        end = _WITH_PORT.fullmatch(found[side])
        row[f"{side}_ip"], row[f"{side}_port"] = end.groups() if end else (found[side], None)
    return row
