"""Lines of key=value pairs, as iptables, FortiGate and many other firewalls send to syslog."""

import re
from collections.abc import Iterator

from atena_parsers.logs.records import Records, records_of_rows
from atena_parsers.logs.text_file import TextFile

_PAIR = re.compile(r'(?<![^\s|>\[])([A-Za-z_][\w.-]{0,63})=(?:"((?:[^"\\]|\\.)*+)"|(\S*))')
_SYSLOG = re.compile(r"(?:<\d+>\d? ?)?(\d{4}-\d\d-\d\dT\S+|[A-Z][a-z]{2} +\d\d? (?:\d{4} )?\d\d:\d\d:\d\d)?")
_FEWEST_PAIRS = 3


def is_key_values(data: bytes) -> bool:
    """Pairs make up the lines. In a table, they could only sit inside a cell, below a header."""
    lines = [line for line in data[:50_000].decode(errors="ignore").split("\n")[:30] if line.strip()]
    with_pairs = [line for line in lines if len(_PAIR.findall(line)) >= _FEWEST_PAIRS]
    before_pairs = [_PAIR.split(line, 1)[0] for line in lines]
    return 2 * len(with_pairs) > len(lines) and not any(
        sum(map(text.count, '\t,;"')) >= 2 for text in before_pairs[:3]
    )


def read_key_values(text: TextFile) -> Iterator[Records]:
    for piece in text.pieces():
        malformed: list[int] = []
        yield records_of_rows(_rows(piece.decode().split("\n"), malformed), "key=value")
        text.skip("no key=value pairs", malformed)


def _rows(lines: list[str], malformed: list[int]) -> Iterator[dict[str, str]]:
    for number, line in enumerate(lines, 1):
        pairs = _PAIR.findall(line)
        if len(pairs) < 2:
            malformed += [number] if line.strip() else []
            continue
        row: dict[str, str] = {}
        for key, quoted, bare in pairs:
            # iptables repeats keys: LEN for the UDP header, and all of them for a packet quoted by ICMP.
            name = f"{key}.2" if key in row else key
            row[name] = quoted or bare.rstrip(",;")
        # What is left is the syslog header, a rule's tag, and flags such as SYN.
        rest = _PAIR.sub("", line)
        header = _SYSLOG.match(rest)
        if header and header[1]:
            row["syslog_time"] = header[1]
        if words := rest[header.end() if header else 0 :].split():
            row["syslog_text"] = " ".join(words)
        yield row
