"""SQL and pandas must give the rows that the engine gives."""

import io
import sqlite3
from contextlib import closing, suppress

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import atena_tui
from atena_models.engine.operations import AGGREGATES, COMPARISONS, Facet, Filter, Group, Where
from atena_models.engine.selection import Selection
from atena_models.engine.session import Session
from atena_parsers.column import Kind
from atena_parsers.errors import AtenaError
from atena_tui.export.catalog import Subject
from atena_tui.export.pandas_code import pandas_script
from atena_tui.export.sql import sql_query, write_database
from atena_tui.request import Request
from tests.models.engine.test_display_filter import WIRESHARK
from tests.tables import plain_table, session_after, six_packets
from tests.tui.export.subjects import HOSTILE, write_records

RELATIVE_LOG = """No.,Time,Source,Destination,Protocol,Length,Info
1,0.000000,10.0.0.1,10.example.com,TCP,60,50000 > 80 [SYN] Seq=0
2,0.100001,10.example.com,10.0.0.1,TCP,60,80 > 50000 [RST] Seq=0
3,12.5,10.0.0.9,10.0.0.10,DNS,70,Standard query 0x0001 A example.com
"""


def database_of(table):
    write_database(table, out := io.BytesIO())
    database = sqlite3.connect(":memory:")
    database.deserialize(out.getvalue())
    return database


@pytest.fixture(scope="module", params=["capture", "log", "hostile"])
def source(request, capture, tmp_path_factory):
    path = capture if request.param == "capture" else tmp_path_factory.mktemp("log") / "it's \n.log"
    if request.param == "log":
        path.write_text(RELATIVE_LOG)
    if request.param == "hostile":
        texts = [text[:80] for text in HOSTILE]
        rows = [(text, n / 4 if n % 3 else None, text[:1], n % 2) for n, text in enumerate(texts)]
        write_records(path, (texts[5], texts[6], "Count", "count"), rows)
    table = atena_tui.load(path)
    with closing(database_of(table)) as database:
        yield table, Request((str(path),)), database


@st.composite
def operations(draw, table):
    attr = draw(attrs := st.sampled_from(table.attributes))
    value = draw(values := st.sampled_from(table.ends(attr)[-1].texts().to_pylist()))
    cmp = draw(st.sampled_from(COMPARISONS))
    if value and "contains" in cmp:
        value = value[1:6]
    elif value and cmp == "in":
        value += f",{draw(values)}"
    agg = draw(st.sampled_from(AGGREGATES))
    options = [Filter(attr, cmp, value)] * 3 + [Group(attr, agg, None if agg == "count" else draw(attrs))] * 3
    options.append(Facet((attr,)))
    if table.is_network:
        options.append(Where(draw(st.sampled_from(list(WIRESHARK)))))
        options.append(Filter("host", "==", draw(st.sampled_from(["10.0.0.0/8", "10.0.0.0/29", "::/0"]))))
    return draw(st.sampled_from(options))


def drawn_session(table, data):
    session = Session(Selection.of(table))
    for operation in data.draw(st.lists(operations(table), min_size=1, max_size=3)):
        with suppress(AtenaError):
            session.apply(operation)
    return session


def comparable(rows, sheet):
    kinds = [sheet.table.kind(name) for name in sheet.columns]

    def cell(value, kind):
        if pd.isna(value):
            return "null"
        if kind is Kind.TIME and isinstance(value, str):
            return str(pd.Timestamp(value).value)
        if kind is Kind.TIME:
            return str(round(value * 1e9) if isinstance(value, int | float) else value.value)
        return f"{float(value):.9g}" if kind is Kind.NUMBER else repr(value)

    cells = [[cell(*pair) for pair in zip(row, kinds, strict=True)] for row in rows]
    return cells if sheet.table.is_network else sorted(cells)


def rows_of(display):
    columns = (column.to_pylist() for column in display.sheet.values().columns)
    return comparable(zip(*columns, strict=True), display.sheet)


@settings(max_examples=120)
@given(st.data())
def test_sql_gives_the_displays_rows(source, data):
    table, _, database = source
    display = drawn_session(table, data).display
    statement = sql_query(display)
    assert statement.text.replace("\n", "").isprintable()
    rows = comparable(database.execute(statement.text), display.sheet)
    assert rows == rows_of(display) or not statement.exact


@settings(max_examples=60)
@given(st.data())
def test_pandas_gives_the_displays_rows(source, data):
    table, request, _ = source
    session = drawn_session(table, data)
    statement, names = pandas_script(Subject(session, request)), {"print": lambda _: None}
    assert statement.text.isascii()
    exec(statement.text, names)
    assert list(names["shown"].columns) == list(session.display.sheet.columns)
    rows = comparable(names["shown"].itertuples(index=False), session.display.sheet)
    assert rows == rows_of(session.display) or not statement.exact


def test_hostile_names_and_values_stay_values():
    table = plain_table(**dict.fromkeys(HOSTILE[:-1], HOSTILE))
    with closing(database_of(table)) as database:
        for name, value in zip(table.shown, HOSTILE[1:], strict=True):
            session = Session.after(Selection.of(table), [Filter(name, "==", value), Group(name)])
            assert database.execute(sql_query(session.display).text).fetchall() == [(value, 1)]


def test_only_the_order_of_addresses_has_no_equivalent():
    assert sql_query(session_after(six_packets(), "group protocol max length").display).exact
    statement = sql_query(session_after(six_packets(), "group protocol max src_ip").display)
    assert not statement.exact
    assert "-- No exact equivalent" in statement.text
