import pyarrow as pa
import pytest

from atena_parsers.errors import AtenaError
from atena_tui.clock import Clock
from atena_tui.drills.times import Times
from tests.tables import NOON, packets_table
from tests.tui.driver import office


def times_of(seconds, kind=None, zone="UTC"):
    column = pa.array([s * 10**9 for s in seconds], kind or pa.timestamp("ns", "UTC"))
    return Times(packets_table(time=column, src_ip=["10.0.0.1"] * len(seconds)), Clock.named(zone))


@pytest.mark.parametrize(
    ("typed", "zone"),
    [
        ("12:01:40", "UTC"),
        ("12:01:40.000 utc", "+09:00"),
        ("21:01:40", "+09:00"),
        ("7:01:40", "-05:00"),
        ("2023-11-15 13:01:40+01:00", "UTC"),
        ("2023-11-15T12:01:40.000000000Z", "UTC"),
        ("#101", "UTC"),
        ("frame 101", "UTC"),
        ("+100", "UTC"),
        (str(NOON + 100), "UTC"),
    ],
)
def test_equivalent_spellings(typed, zone):
    times = Times(office(), Clock.named(zone))
    assert times.read(typed) == times.read(times.text(NOON + 100)) == NOON + 100


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("15:00", "outside"), ("101", "outside"), ("#0", "no row"), ("noon", "no time"), ("25:00", "no time")],
)
def test_a_slip_is_refused(typed, cause):
    with pytest.raises(AtenaError, match=cause):
        Times(office(), Clock()).read(typed)


def test_a_time_of_day_finds_its_date_unless_it_comes_twice():
    midnight = NOON + 12 * 3600
    assert times_of([midnight - 600, midnight + 600]).read("00:05") == midnight + 300
    days = times_of([NOON, NOON + 5 * 86_400])
    assert days.read(days.text(midnight)) == midnight
    with pytest.raises(AtenaError, match="more than once"):
        days.read("00:05")


def test_relative_and_zoneless_times_are_not_converted():
    assert times_of([0, 50], pa.duration("ns")).read("12.5 s") == 12.5
    assert times_of([NOON, NOON + 50], pa.timestamp("ns"), "+09:00").read("12:00:10") == NOON + 10
