"""The firewall log of pfSense and OPNsense: comma-separated cells whose names depend on the packet."""

import re
from collections.abc import Iterator

from atena_parsers.logs.formats.lines import most_lines_match, read_line_by_line, syslog_cells
from atena_parsers.logs.formats.named_cells import Row
from atena_parsers.logs.formats.text_file import TextFile
from atena_parsers.logs.records import Records

_LINE = re.compile(r"(?:(.{0,300}) )?(\d+,(?:[^,]*,){5}[a-z-]+,(?:in|out),([46]),.*)")
_RULE = "rule subrule anchor tracker interface reason action direction ip_version"
_BY_IP_VERSION = {
    "4": "tos ecn ttl ip_id offset ip_flags protocol_number protocol length src_ip dst_ip",
    "6": "class flow_label ttl protocol protocol_number length src_ip dst_ip",
}
_BY_PROTOCOL = {
    "6": "src_port dst_port data_length tcp_flags seq ack window urg options",
    "17": "src_port dst_port data_length",
}


def is_filterlog(data: bytes) -> bool:
    return most_lines_match(_LINE, data)


def read_filterlog(text: TextFile) -> Iterator[Records]:
    return read_line_by_line(text, _row, "filterlog")


def _row(line: str) -> Row | None:
    if not (found := _LINE.match(line)):
        return None
    header, cells = found[1] or "", found[2].split(",")
    names = f"{_RULE} {_BY_IP_VERSION[found[3]]}".split()
    if len(cells) < len(names):
        return None
    names += _BY_PROTOCOL.get(cells[names.index("protocol_number")], "").split()
    row = syslog_cells(header)
    row.update(zip(names, cells, strict=False))
    return row | {"details": ",".join(cells[len(names) :])}
