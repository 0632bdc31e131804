"""Where a file is cut into pieces makes no difference, and neither does what happens to it meanwhile."""

import json

import pytest

from atena_parsers.errors import AtenaError
from atena_parsers.logs.formats import json_document, text_file
from atena_parsers.reading import read_table
from tests.parsers.logs.reading import everything, read, texts
from tests.parsers.logs.test_resaved import CELLS, written
from tests.parsers.logs.test_vendors import ZEEK_CONN, ZEEK_DNS

ROWS = [[str(n), *CELLS[1 + n % 3][1:]] for n in range(1, 200)]
CSV = written([CELLS[0], *ROWS])
OBJECTS = [dict(zip(CELLS[0], row, strict=True)) for row in ROWS]
LOGS = {
    "csv": CSV,
    "malformed": CSV.replace("\n50,", "\n50,,").replace("\n150,", "\n"),
    "line breaks in cells": CSV.replace("ECE]", "ECE" + "\nand more" * 20),
    "UTF-16": CSV.replace("é", "\u0a41\u0100").encode("utf-16"),
    "UTF-16 big-endian": ("\ufeff" + CSV.replace("é", "\u0100\u0a41")).encode("utf-16-be"),
    "Windows-1252": CSV.encode("cp1252"),
    "totals": CSV + "Total,,,,,1888,,\n",
    "unnamed first column": ",a\n" + "x,1\n" * 300 + "7,2\n" * 900,
    "Zeek": (ZEEK_CONN + ZEEK_DNS + "stray\n") * 5,
    "JSON lines": "\n".join(map(json.dumps, OBJECTS)).replace('"No.": "150"', "broken"),
    "JSON array": json.dumps(OBJECTS, indent=1),
    "damaged JSON array": json.dumps(OBJECTS, indent=1).replace('"No.": "150"', "broken"),
    "JSON wrapper": json.dumps({"Records": OBJECTS}, indent=1),
    "key=value": ("src=10.0.0.1 dst=10.0.0.2 dpt=80\n" * 40 + "restart\n") * 4,
}


@pytest.mark.parametrize("name", LOGS)
def test_pieces_read_as_the_whole_does(name, monkeypatch):
    whole = read(LOGS[name])
    monkeypatch.setattr(text_file, "PIECE_BYTES", 1000)
    monkeypatch.setattr(text_file, "_BLOCK_BYTES", 100)
    pieced = read(LOGS[name])
    assert everything(pieced) == everything(whole)
    assert pieced.provenance == whole.provenance


def test_a_file_that_ends_with_a_block_logs_nothing(monkeypatch, caplog):
    monkeypatch.setattr(text_file, "_BLOCK_BYTES", 8)
    assert (texts(read("a,b\n1,2\n"), "b"), caplog.records) == (["2"], [])


def test_a_json_array_on_one_line_is_cut_between_characters(monkeypatch):
    monkeypatch.setattr(text_file, "PIECE_BYTES", 50_000)
    monkeypatch.setattr(text_file, "MAX_LINE_BYTES", 40_000)
    monkeypatch.setattr(text_file, "_BLOCK_BYTES", 100)
    rows = [{"a": f"é}}{n}", "b": False} for n in range(20_000)]
    assert texts(read(json.dumps(rows, ensure_ascii=False)), "a") == [row["a"] for row in rows]


def test_one_endless_json_object_is_refused(monkeypatch):
    monkeypatch.setattr(text_file, "PIECE_BYTES", 1000)
    monkeypatch.setattr(json_document, "MAX_OBJECT_BYTES", 5000)
    with pytest.raises(AtenaError, match="one JSON object passes the limit"):
        read(LOGS["JSON wrapper"])


def read_while(path, change):
    changes = [change]
    return read_table([path], progress=lambda share: share and changes and changes.pop()())


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(text_file, "PIECE_BYTES", 1000)
    monkeypatch.setattr(text_file, "_BLOCK_BYTES", 1000)
    (tmp_path / "log").write_text("n,port\n" + "1,443\n" * 5000 + "2,44")
    return tmp_path / "log"


def test_a_line_that_was_half_written_is_read_whole(path):
    def finish_line():
        with path.open("a") as file:
            file.write("3\n3,8")

    assert texts(read_while(path, finish_line), "port") == ["443"] * 5001


def test_a_log_that_is_rotated_away_is_still_read(path):
    assert len(read_while(path, path.unlink)) == 5001


def test_a_log_that_is_truncated_says_so(path):
    with pytest.raises(AtenaError, match="cut short while it was being read"):
        read_while(path, lambda: path.write_text("n,port\n"))


def test_a_log_that_was_truncated_under_its_writer_starts_with_nuls():
    assert texts(read(bytes(text_file.MAX_LINE_BYTES + 1) + b"n,port\n1,443\n"), "port") == ["443"]
