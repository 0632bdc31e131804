"""Texts that are tables, though not as a CSV parser takes them. Respelled, each keeps its line numbers."""

import re
from collections.abc import Callable

from atena_parsers.logs.aliases import is_alias

Respelling = Callable[[bytes], bytes]

_HEAD_BYTES = 20_000
_FEWEST_CELLS = 3
_QUOTED = rb'"(?:[^"]|"")*+"'
_PADDED_QUOTE = re.compile(rb'(%b)|([,;]) +(?=")' % _QUOTED)
_SINGLE_QUOTED = re.compile(rb"(?<![^,;\t\n])'((?:[^\n']*+'){0,20}?[^\n']*+)'(?=[,;\t\r\n]|\Z)")
_TSHARK_ROW = re.compile(
    rb"(?m)^ *+(\d+) ++([\d.:]+|[\d-]+ [\d.:]+) ++(?:(\S+) )?(?:\xe2\x86\x92|->) "
    rb"(\S*) ++([^\n]{1,40}?) (\d+) "
)
_NFDUMP_HEADER = re.compile(rb"(?m)^Date (?:first seen|flow start) +Duration +Proto +Src IP Addr:Port [^\n]*")
_NFDUMP_END = rb"([\d.]{7,15}(?=:)|[^\s.]++(?:\.\.[^\s.]++)?)[:.]([\d.]++)"  # 10.0.0.1:80, 2001:db8::1.80
_NFDUMP_ROW = re.compile(
    rb"(?m)^(\S+ \S+) +(\S+) +(\S+) +%b +<?-> +%b +([^\n]*)" % (_NFDUMP_END, _NFDUMP_END)
)
_NFDUMP_FOOTER = re.compile(rb"(?m)^(?:Summary|Time window|Total (?:flows|records) processed|Sys): [^\n]*")


def respelling_for(text: bytes) -> Respelling:
    """What turns each piece of a text that begins so into ordinary delimited rows."""
    head = text[:_HEAD_BYTES]
    first, second, *_ = [*head.splitlines(), b"", b""]
    if _TSHARK_ROW.match(first.replace(b"\t", b" ")):
        return lambda piece: _TSHARK_ROW.sub(rb"\1\t\2\t\3\t\4\t\5\t\6\t", piece.replace(b"\t", b" "))
    if _NFDUMP_HEADER.search(head):
        return _nfdump_rows
    if _is_wrapped(first):
        return _unwrapped
    if len(_SINGLE_QUOTED.findall(second)) >= _FEWEST_CELLS and b'"' not in first:
        return lambda piece: _SINGLE_QUOTED.sub(lambda found: quoted_cell(found[1]), piece)
    if _PADDED_QUOTE.sub(rb"\1\2", first + b"\n" + second) != first + b"\n" + second:
        return lambda piece: _PADDED_QUOTE.sub(rb"\1\2", piece)
    return lambda piece: piece


def quoted_cell(cell: bytes) -> bytes:
    return b'"' + cell.replace(b'"', b'""') + b'"'


def _nfdump_rows(piece: bytes) -> bytes:
    """nfdump's usual listing aligns its columns with spaces, which its names and `1.2 M` have too."""

    def header(found: re.Match[bytes]) -> bytes:
        rest = re.sub(rb"(In|Out) ", rb"\1_", found[0].rpartition(b"Addr:Port")[2])
        names = re.sub(rb"_Pkt\b", b"_Pkts", re.sub(rb"_Byte\b", b"_Bytes", rest)).split()
        return b",".join([b"Date first seen,Duration,Proto,Src IP,Src Pt,Dst IP,Dst Pt", *names])

    def row(found: re.Match[bytes]) -> bytes:
        *cells, rest = found.groups()
        return b",".join([*cells, *re.findall(rb"\S+(?: [KMGT]\b)?", rest)])

    return _NFDUMP_ROW.sub(row, _NFDUMP_HEADER.sub(header, _NFDUMP_FOOTER.sub(b"", piece)))


def _is_wrapped(header: bytes) -> bool:
    """A spreadsheet that expects semicolons takes each line of a CSV for one cell, and saves it so."""
    inner = _unwrapped(header)
    names = inner.decode(errors="ignore").replace('"', "").split(",")
    is_one_cell = header.endswith(b";") or re.fullmatch(_QUOTED, header) is not None
    return is_one_cell and b";" not in inner and sum(map(is_alias, names)) >= _FEWEST_CELLS


def _unwrapped(piece: bytes) -> bytes:
    lines = (line.rstrip(b"\r").rstrip(b";") for line in piece.split(b"\n"))
    return b"\n".join(
        re.sub(rb'(?<![^;])"((?:[^"]|"")*+)"(?![^;])', lambda cell: cell[1].replace(b'""', b'"'), line)
        for line in lines
    )
