"""Lines of key=value pairs, as iptables, FortiGate and many other firewalls send to syslog."""

import re
from collections.abc import Iterator

from atena_parsers.logs.formats.lines import first_lines, read_line_by_line, syslog_cells
from atena_parsers.logs.formats.named_cells import Row
from atena_parsers.logs.formats.text_file import TextFile
from atena_parsers.logs.records import Records

_KEY = r"[A-Za-z_][\w.-]{0,63}"
# The key, a quoted value and a bare one. Spaces or commas part the pairs. Check Point writes key:"value".
_PAIR = re.compile(
    rf'(?<![^\s|>\[,])({_KEY})(?:=|:(?="))(?:"((?:[^"\\]|\\.)*+)"|((?:[^\s,]++|,(?!{_KEY}=))*+))'
)
# In CEF and LEEF, a value runs up to the next key.
_CEF_PAIR = re.compile(rf"(?<![^\s|])({_KEY})=()((?:\S++|\s++(?!{_KEY}=))*+)")
_CEF_HEADER = re.compile(r"\b(CEF|LEEF):[\d.]+\|")
_QUOTED_PAIR = re.compile(rf'"{_KEY}=')
_ACTION = re.compile(r"(?<![A-Za-z])(ALLOW|ACCEPT|BLOCK|DROP|DENY|REJECT)")
_FEWEST_PAIRS = 3


def is_key_values(data: bytes) -> bool:
    """Pairs make up the lines. In a table, they could only sit inside a cell, below a header."""
    lines = [_unquoted(line) for line in first_lines(data)]
    with_pairs = [line for line in lines if len(_PAIR.findall(line)) >= _FEWEST_PAIRS]
    before_pairs = [_PAIR.split(line, 1)[0] for line in lines[:3]]
    has_cells = any("\t" in text or sum(map(text.count, ',;"')) >= 2 for text in before_pairs)
    return 2 * len(with_pairs) > len(lines) and not has_cells


def read_key_values(text: TextFile) -> Iterator[Records]:
    return read_line_by_line(text, _row, "key=value")


def _row(line: str) -> Row | None:
    pair = _CEF_PAIR if "EF:" in line and _CEF_HEADER.search(line) else _PAIR
    parts = pair.split(_unquoted(line))  # the text before each pair, then the pair's three groups
    keys, quoted, bare = parts[1::4], parts[2::4], parts[3::4]
    if len(keys) < 2:
        return None
    row: Row = {}
    for key, quoted_value, bare_value in zip(keys, quoted, bare, strict=True):
        # iptables repeats keys: LEN for the UDP header, and all of them for a packet quoted by ICMP.
        row[f"{key}.2" if key in row else key] = quoted_value or (bare_value or "").rstrip(",;")
    # What is left is the syslog header, a rule's tag such as [UFW BLOCK], and flags such as SYN.
    rest = " ".join(part.strip(",;") for part in parts[::4])
    if action := _ACTION.search(rest):
        row["syslog_action"] = action[1]
    return row | syslog_cells(rest)


def _unquoted(line: str) -> str:
    """FortiAnalyzer's CSV has a pair in each cell."""
    if not _QUOTED_PAIR.match(line):
        return line
    return " ".join(cell.replace('""', '"') for cell in re.findall(r'"((?:[^"]|"")*+)"', line))
