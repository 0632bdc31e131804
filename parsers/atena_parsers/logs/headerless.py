"""The columns of the logs that are often saved with no header, known by the look of a row."""

import re
from collections.abc import Sequence

from atena_parsers.logs import cloudwatch
from atena_parsers.logs.records import unnamed

_DATE, _CLOCK = r"\d{4}-\d\d-\d\d", r"\d\d:\d\d:\d\d[.\d]*"
_ADDRESS = r"[\da-f]*[.:][\da-f.:]+"
_FLOW = cloudwatch.ROW.pattern.replace(" ", r"\t")
# A row's cells, joined by tabs, and the names of its first columns. Versions differ in those after them.
_LAYOUTS = {
    _FLOW: cloudwatch.FIELDS,
    rf"\S+\t{_FLOW}": f"timestamp {cloudwatch.FIELDS}",
    r"\d+\t[-\d:., ]*[.,]\d+\t[^\t]*\t[^\t]*\t[A-Za-z][^\t]*\t\d+\t[^\t]*": (
        "No. Time Source Destination Protocol Length Info"
    ),
    rf"{_DATE}\t{_CLOCK}\t(ALLOW|DROP|OPEN|CLOSE)\t\w+\t{_ADDRESS}\t.*": (
        "date time action protocol src-ip dst-ip src-port dst-port size tcpflags tcpsyn tcpack tcpwin "
        "icmptype icmpcode info path pid"
    ),
    rf"({_DATE} {_CLOCK}\t){{2}}[\d.]+\t({_ADDRESS}\t){{2}}\d+\t[\d.]+\t\w+\t[.A-Z]{{6,8}}\t.*": (
        "ts te td sa da sp dp pr flg fwd stos ipkt ibyt opkt obyt"
    ),
    rf"[\d.]+\t\w+\t({_ADDRESS}\t\d+\t){{2}}(tcp|udp|icmp)\t\S+(\t[-\d.]+){{3}}\t[A-Z]+\d?\t.*": (
        "ts uid id.orig_h id.orig_p id.resp_h id.resp_p proto service duration orig_bytes "
        "resp_bytes conn_state"
    ),
}


def known_names(cells: Sequence[str]) -> list[str] | None:
    row = "\t".join(cells)
    for pattern, names in _LAYOUTS.items():
        if len(row) < 2_000 and re.fullmatch(pattern, row):
            known = names.split()[: len(cells)]
            return known + [unnamed(position) for position in range(len(known), len(cells))]
    return None
