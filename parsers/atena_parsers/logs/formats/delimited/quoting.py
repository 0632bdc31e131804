"""Quotes that a CSV parser would misread, put right. Each line keeps its number."""

import re

from atena_parsers.logs.formats.delimited.layout import Layout
from atena_parsers.logs.mapping.aliases import is_alias

_FEWEST_CELLS = 3
_QUOTED = rb'"(?:[^"]++|"")*+"'
_PADDED_QUOTE = re.compile(rb'(%b)|([,;]) +(?=")' % _QUOTED)
_SINGLE_QUOTED = re.compile(rb"(?<![^,;|\t\n])'((?:[^\n']*+'){0,20}?[^\n']*+)'(?=[,;|\t\n]|\Z)")


def has_single_quotes(head: bytes) -> bool:
    header, row, *_ = [*head.split(b"\n", 2), b""]
    return len(_SINGLE_QUOTED.findall(row)) >= _FEWEST_CELLS and b'"' not in header


def double_quoted(piece: bytes) -> bytes:
    return _SINGLE_QUOTED.sub(lambda found: quoted_cell(found[1]), piece)


def has_spaces_before_quotes(head: bytes) -> bool:
    """A space follows each separator of the header or the first row, and somewhere a quote follows that."""
    lines = re.sub(_QUOTED, b"x", head).split(b"\n", 2)[:2]
    is_spaced = any(re.search(rb"[,;] ", line) and not re.search(rb"[,;][^ ]|[\t|]", line) for line in lines)
    return is_spaced and without_spaces_before_quotes(head) != head


def without_spaces_before_quotes(piece: bytes) -> bytes:
    return _PADDED_QUOTE.sub(rb"\1\2", piece)


def quoted_cell(cell: bytes) -> bytes:
    return b'"' + cell.replace(b'"', b'""') + b'"'


def has_lines_as_cells(head: bytes) -> bool:
    """A spreadsheet that expects semicolons takes each line of a CSV for one cell, and saves it so."""
    header = head.partition(b"\n")[0]
    inner = cells_as_lines(header)
    names = inner.decode(errors="ignore").replace('"', "").split(",")
    is_one_cell = header.endswith(b";") or re.fullmatch(_QUOTED, header) is not None
    return is_one_cell and b";" not in inner and sum(map(is_alias, names)) >= _FEWEST_CELLS


def cells_as_lines(piece: bytes) -> bytes:
    lines = (line.rstrip(b";") for line in piece.split(b"\n"))
    return b"\n".join(
        re.sub(rb'(?<![^;])"((?:[^"]|"")*+)"(?![^;])', lambda cell: cell[1].replace(b'""', b'"'), line)
        for line in lines
    )


def with_stray_quotes_escaped(data: bytes, layout: Layout) -> bytes:
    """Make plain text of each quote that neither opens nor closes a cell."""
    if b'"' not in data:
        return data
    mark = re.escape(layout.delimiter.encode())
    quoted = rb"%b(?= *(?:%b|\n|\Z))" % (_QUOTED, mark)
    plain = rb'(?!")[^%b\n]*+' % mark
    sound = rb"(?:(?:%b|%b)(?: *[%b\n]|\Z))*+" % (quoted, plain, mark)
    # tshark and older Wireshark quote every cell, and leave the quotes inside one bare or after a backslash.
    quotes_all = layout.is_tshark or layout.header.startswith(b'"')
    inside = rb'(?:[^"\n]*+"){0,20}?[^"\n]*+' if quotes_all else rb"(?!)"
    loose = rb'"(?P<loose>%b)"(?=%b++"|%b*+(?:\n|\Z))' % (inside, mark, mark)
    unclosed = rb'(?P<unclosed>"[^%b\n]*+)' % mark

    def repair(found: re.Match[bytes]) -> bytes:
        if found["loose"] is not None:
            return found["sound"] + quoted_cell(found["loose"].replace(b'\\"', b'"'))
        return found["sound"] + (quoted_cell(found["unclosed"]) if found["unclosed"] else b"")

    return re.sub(rb"(?P<sound>%b)(?:%b|%b)?" % (sound, loose, unclosed), repair, data)
