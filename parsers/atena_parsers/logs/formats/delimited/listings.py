"""The listings that tshark and nfdump print, rewritten as delimited rows on the same line numbers."""

import re

_TSHARK_ROW = re.compile(
    rb"(?m)^ *+(\d+) ++(-?[\d.:]+|[\d-]+ [\d.:]+) ++(?:(\S+) )?(?:\xe2\x86\x92|->) "
    rb"(\S*) ++([^\n]{1,40}?) (\d+) "
)
_NFDUMP_HEADER = re.compile(rb"(?m)^Date (?:first seen|flow start)\s[^\n]{0,200}Src IP Addr:Port[^\n]*")
_NFDUMP_END = rb"([\d.]{7,15}+|[^\s.]++(?:\.\.[^\s.]++)?)(?:[:.]([\d.]++))?"  # 10.0.0.1:80, 2001:db8::1.80
_NFDUMP_ENDS = re.compile(rb"(?<=\s)%b\s++<?->\s++%b" % (_NFDUMP_END, _NFDUMP_END))
_NFDUMP_ROW = re.compile(rb"(?m)^(\d{4}-\S++ \S++)([^\n]*)")
_NFDUMP_FOOTER = re.compile(rb"(?m)^(?:Summary|Time window|Total (?:flows|records) processed|Sys): [^\n]*")


def is_tshark_listing(head: bytes) -> bool:
    return bool(_TSHARK_ROW.match(head.replace(b"\t", b" ")))


def tshark_rows(piece: bytes) -> bytes:
    return _TSHARK_ROW.sub(rb"\1\t\2\t\3\t\4\t\5\t\6\t", piece.replace(b"\t", b" "))


def is_nfdump_listing(head: bytes) -> bool:
    return bool(_NFDUMP_HEADER.search(head))


def nfdump_rows(piece: bytes) -> bytes:
    """Spaces align the columns, but names and numbers such as `1.2 M` have them too."""
    piece = _NFDUMP_HEADER.sub(_nfdump_names, _NFDUMP_FOOTER.sub(b"", piece))
    return _NFDUMP_ROW.sub(_nfdump_cells, piece)


def _nfdump_names(header: re.Match[bytes]) -> bytes:
    line = re.sub(rb"(\S+) IP Addr:Port", rb"\1_IP \1_Pt", header[0])
    line = re.sub(rb"(In|Out) (Pkt|Byte)s?", rb"\1_\2s", line)
    return b",".join([b"Date first seen", *line.split()[3:]])


def _nfdump_cells(row: re.Match[bytes]) -> bytes:
    rest = _NFDUMP_ENDS.sub(lambda ends: b" ".join(ends.groups(b"-")), row[2])
    return b",".join([row[1], *re.findall(rb"\S+(?: [KMGT]\b)?", rest)])
