from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from atena_parsers.column import Kind
from tests.parsers.logs.reading import read, rows, texts


def log(*times, name="time", **options):
    return read(f"{name}\tsrc_ip\tdst_ip\n" + "".join(f"{t}\t10.0.0.1\t10.0.0.2\n" for t in times), **options)


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("2024-01-31T10:00:00Z", "2024-01-31T10:00:00.000000Z"),
        ("2024-01-31 10:00:00,25 -0530", "2024-01-31T15:30:00.250000Z"),
        ("2024/1/31 9:05", "2024-01-31T09:05:00.000000"),
        ("01.02.2024 10:00:00", "2024-02-01T10:00:00.000000"),
        ("1/31/24 12:30:00 AM", "2024-01-31T00:30:00.000000"),
        ("Jan\xa031,\xa02024 1:30:00\u202fPM", "2024-01-31T13:30:00.000000"),
        ("31 Jan 2024", "2024-01-31T00:00:00.000000"),
        ("[31/Jan/2024:10:00:00 +0100]", "2024-01-31T09:00:00.000000Z"),
        ("Jul  4, 2024 10:00:00.123456789 CEST", "2024-07-04T08:00:00.123456789Z"),
        ("Jan 31, 2024 @ 10:00:00.000", "2024-01-31T10:00:00.000000"),
        ("Wed Jan 31 10:00:00 UTC 2024", "2024-01-31T10:00:00.000000Z"),
        ("20240131T100000Z", "2024-01-31T10:00:00.000000Z"),
        ("1706695200", "2024-01-31T10:00:00.000000Z"),
        ("1706695200001", "2024-01-31T10:00:00.001000Z"),
        ("1706695200000001", "2024-01-31T10:00:00.000001Z"),
        ("1706695200000000001", "2024-01-31T10:00:00.000000001Z"),
        ("1.7066952005E+09", "2024-01-31T10:00:00.500000Z"),
        ("0,438251", "0.438251"),
        ("-0.5", "-0.500000"),
        ("01:00:02.5", "3602.500000"),
    ],
)
def test_spellings(typed, printed):
    table = log(typed)
    assert (texts(table, "time"), table.provenance.warnings) == ([printed], ())


@given(
    st.lists(st.datetimes(datetime(1975, 1, 1), datetime(2200, 1, 1)), min_size=1, max_size=5),
    st.sampled_from(["%Y-%m-%d %H:%M:%S.%f", "%d.%m.%Y %H:%M:%S,%f", "%b %d, %Y %I:%M:%S.%f %p"]),
)
def test_any_moment_reads_back(moments, form):
    column = log(*(moment.strftime(form) + " UTC" for moment in moments)).column("time")
    assert column.to_arrow().to_pylist() == [moment.replace(tzinfo=UTC) for moment in moments]


@pytest.mark.parametrize(("last", "first_day"), [("13/02/2024", "2024-02-01"), ("02/13/2024", "2024-01-02")])
def test_the_last_row_settles_the_order_of_all(last, first_day):
    assert texts(log(*["01/02/2024"] * 5000, last), "time")[0].startswith(first_day)


@pytest.mark.parametrize("text", ["time,src_ip,dst_ip\n{},10.0.0.1,10.0.0.2", "time,user\n{},ann"])
def test_an_open_order_stays_as_typed_until_the_option_settles_it(text):
    text = text.format("01/02/2024 10:00")
    table = read(text)
    assert (texts(table, "time"), table.kind("time")) == (["01/02/2024 10:00"], Kind.LABEL)
    assert "--date-order" in table.provenance.warnings[0]
    settled = read(text, date_order="mdy")
    assert (texts(settled, "time"), settled.provenance.warnings) == (["2024-01-02T10:00:00.000000"], ())


def test_a_date_that_does_not_exist_is_reported_and_kept():
    table = log("2024-02-29", "2023-02-29", "2024-03-01")
    assert texts(table, "time")[1] is None
    assert "'2023-02-29' in row 2" in table.provenance.warnings[0]
    assert texts(table, "log.time")[1] == "2023-02-29"


def test_an_ambiguous_zone_or_a_missing_year_is_not_guessed():
    zoned, yearless = log("Jan 31, 2024 10:00:00 IST"), log("Jan 31 10:00:00")
    assert texts(zoned, "time") == ["2024-01-31T10:00:00.000000"]
    assert "'IST'" in zoned.provenance.warnings[0]
    assert texts(yearless, "time") == ["Jan 31 10:00:00"]
    assert "lack a year" in yearless.provenance.warnings[0]


def test_relative_times_may_span_years_and_timestamps_may_be_day_numbers():
    assert texts(log("0", "0.5", "176618088.5"), "time")[2] == "176618088.500000"
    assert texts(log("45322.5", name="timestamp"), "time") == ["2024-01-31T12:00:00.000000"]


def test_day_numbers_are_dates_only_under_a_name_for_a_date():
    assert rows(read("EndDate,candidate\n45322.5,45322\n"), "EndDate candidate") == [
        "2024-01-31T12:00:00.000000|45322"
    ]
    beside_a_clock = read("date,time,src_ip,dst_ip\n45322,10:00:01,10.0.0.1,10.0.0.2\n")
    assert texts(beside_a_clock, "time") == ["2024-01-31T10:00:01.000000"]
