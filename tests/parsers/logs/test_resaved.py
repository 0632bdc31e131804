"""A file as people save it gives the same table as the clean one."""

import csv
import io
import json

import pytest

from atena_parsers.reading import read_table
from tests.parsers.logs.reading import everything, read, rows, texts

CELLS = [
    ["No.", "Time", "Source", "Destination", "Protocol", "Length", "Info", "rtt"],
    ["1", "0.5", "10.0.0.1", "10.0.0.2", "TCP", "74", "5000 > 80 [SYN, ECE] Seq=0 Win=9 Len=0", "0.25"],
    ["2", "1.5", "10.0.0.1", "10.0.0.2", "HTTP", "1514", 'GET /café;a="b" HTTP/1.1', "1.125"],
    ["3", "2.5", "10.0.0.2", "10.0.0.1", "HTTP", "300", "HTTP/1.1 200 OK", ""],
]


def written(cells=CELLS, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows(cells)
    return out.getvalue()


def changed(change, columns):
    return [CELLS[0]] + [[change(c) if at in columns else c for at, c in enumerate(row)] for row in CELLS[1:]]


CLEAN = written()
HEADER, *LINES = CLEAN.splitlines(keepends=True)
VARIANTS = {
    "all quoted": written(quoting=csv.QUOTE_ALL),
    "semicolons": written(delimiter=";"),
    "quoted tabs": written(delimiter="\t", quoting=csv.QUOTE_ALL),
    "decimal commas": written(changed(lambda cell: cell.replace(".", ","), {1, 7}), delimiter=";"),
    "thousands": written(changed(lambda cell: f"{int(cell):,}", {5})),
    "floats": written(changed(lambda cell: f"{cell}.0", {0, 5})),
    "padded cells": written(changed(lambda cell: f" {cell} ", {1, 2, 4, 5})),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "separate accent": CLEAN.replace("é", "e\u0301"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "title": "Capture of Monday, by the night shift\n,,,,,,,\n\n" + CLEAN,
    "PowerShell type": "#TYPE System.Object\n" + CLEAN,
    "sep line": "sep=;\n" + written(delimiter=";"),
    "empty rows": HEADER + "\n , ,\n".join(LINES) + ",,,,,,,\n\n",
    "header case": HEADER.upper().replace(",", " , ").replace("RTT", "rtt") + "".join(LINES),
    "cat": HEADER.join(["", *LINES]),
    "cat with BOMs": f"\ufeff{HEADER}".join(["", *LINES]),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator on rows": HEADER + "".join(LINES).replace("\n", ",\n"),
    "reversed": written([row[::-1] for row in CELLS]),
    "JSON": json.dumps([dict(zip(CELLS[0], row, strict=True)) for row in CELLS[1:]]),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_same_table_and_no_warning(variant):
    table = read(VARIANTS[variant])
    assert (everything(table), table.provenance.warnings) == (everything(read(CLEAN)), ())


def test_the_clean_file_is_read_right():
    assert rows(read(CLEAN), "time src_port length rtt") == [
        "0.500000|5000|74|0.25",
        "1.500000||1514|1.125",
        "2.500000||300|",
    ]


def test_a_late_windows_character_in_a_large_file(tmp_path):
    path = tmp_path / "large.csv"
    path.write_bytes((HEADER + LINES[0] * 20_000 + LINES[1]).encode("cp1252"))
    assert texts(read_table([path]), "info")[-1] == CELLS[2][6]


def test_totals_and_units_are_left_out_with_a_word():
    table = read(HEADER + ",s,,,,bytes,,ms\n" + "".join(LINES) + "Total,,,,,1888,,\n")
    assert everything(table) == everything(read(CLEAN))
    assert len(table.provenance.warnings) == 2


def test_a_mark_that_could_part_decimals_or_thousands():
    assert texts(read("a;b\n1.234;0,5\n"), "a") == ["1234"]
    assert texts(read("a;b\n1.234;0.5\n"), "a") == ["1.234"]
    assert "'1.234' could part decimals or thousands" in read("a;b\n1.234;x\n").provenance.warnings[0]
    assert texts(read('ports,b\n"22,80",x\n443,y\n'), "ports") == ["22,80", "443"]


def test_trimmed_tabs_and_unnamed_row_numbers():
    assert rows(read("a\tb\tc\n1\tx\n2\ty\tz\n3\tw\n"), "a b c") == ["1|x|", "2|y|z", "3|w|"]
    assert everything(read('"a","b"\n"1",5,"x"\n"2",6,"y"\n')) == {"a": ["5", "6"], "b": ["x", "y"]}


def test_a_line_break_inside_quotes_is_text():
    assert texts(read('a,b\n1,"x\ny"\n2,z\n'), "b") == ["x\ny", "z"]


def test_old_wireshark_escapes_quotes_with_a_backslash():
    table = read('"No.","Source","Destination","Info"\n"1","10.0.0.1","10.0.0.2","say \\"a\\", b"\n')
    assert texts(table, "info") == ['say "a", b']


def test_values_with_a_meaning_are_read_in_any_case():
    table = read("src_ip,dst_ip,dst_port,proto,tcp_flags\n10.0.0.1,10.0.0.2,HTTPS,Tcp,syn ack\n")
    assert rows(table, "dst_port protocol event") == ["443|TCP|SYN-ACK"]


def test_other_labels_keep_their_case_with_a_word():
    table = read("n,user\n1,admin\n2,Admin\n")
    assert texts(table, "user") == ["admin", "Admin"]
    assert "'admin' and 'Admin' differ only in case" in table.provenance.warnings[0]
    assert read("n,history\n1,ShADadFf\n2,ShADadfF\n").provenance.warnings == ()


def test_a_spreadsheet_s_minus_sign():
    assert texts(read("a,b\n\N{MINUS SIGN}1.5,x\n"), "a") == ["-1.5"]
