import csv
import io
import json

import pytest

from atena_models.engine import sheet
from atena_parsers.text import printable
from atena_tui.export.tables import write_csv, write_json, write_text
from tests.tables import plain_table, session_after, six_packets
from tests.tui.export.subjects import HOSTILE


def written(write, table, *operations, **options):
    out = io.StringIO()
    write(session_after(table, *operations).display.sheet, out, **options)
    return out.getvalue()


def csv_rows(table, *operations):
    return list(csv.reader(io.StringIO(written(write_csv, table, *operations))))


def test_csv_has_a_header_and_empty_cells_for_nulls():
    header, *rows = csv_rows(six_packets())
    assert header == list(six_packets().shown)
    assert rows[3][-3:] == ["DNS", "90", "query a, b"]
    assert rows[5] == ["6", "2023-11-15T12:00:05.000000Z", *[""] * 7, "STP", "60", ""]
    assert csv_rows(six_packets(), "group protocol")[:2] == [["protocol", "count"], ["DNS", "2"]]


def test_a_lone_null_is_still_a_row():
    assert csv_rows(plain_table(only=["a", None])) == [["only"], ["a"], [""]]


@pytest.mark.parametrize("text", ["=1+1", "+a", "-a", "@SUM(A1)", " =1", "\uff1d1", "\xa0=1"])
def test_a_spreadsheet_finds_no_formula(text):
    table = plain_table(**{text: [text, "-1.5"], "n": [-1, 2]})
    assert csv_rows(table) == [[f"'{text}", "n"], [f"'{text}", "-1"], ["-1.5", "2"]]


def test_a_semicolon_starts_no_new_cell():
    assert written(write_csv, plain_table(a=["x;=1"])) == 'a\n"x;=1"\n'


def test_hostile_text_is_escaped_in_csv_and_text_and_exact_in_json():
    table = plain_table(**{HOSTILE[0]: HOSTILE})
    assert [row[0].removeprefix("'") for row in csv_rows(table)[1:5]] == list(map(printable, HOSTILE[:4]))
    assert json.loads(written(write_json, table)) == [{HOSTILE[0]: text} for text in HOSTILE]
    for write in write_csv, write_json, write_text:
        assert written(write, table).replace("\n", "").isprintable()


def test_json_keeps_types():
    table = plain_table(n=[1.5, float("inf"), None, 1e300], text=["1", None, "\x7f", ""])
    rows = [tuple(row.values()) for row in json.loads(written(write_json, table))]
    assert rows == [(1.5, "1"), ("inf", None), (None, "\x7f"), (1e300, "")]
    assert json.loads(written(write_json, table, "filter n == 7")) == []


@pytest.mark.parametrize("write", [write_csv, write_json])
def test_pages_leave_no_seam(write, monkeypatch):
    whole = written(write, six_packets())
    monkeypatch.setattr(sheet, "PAGE_ROWS", 4)
    assert written(write, six_packets()) == whole


def test_text_is_aligned_and_counts_what_it_leaves_out():
    table = plain_table(name=["日本", "a", "b"], n=[1, 200, 3])
    assert written(write_text, table, limit=2) == "name    n\n日本    1\na     200\n... 1 more\n"
