import pytest

from atena_parsers.errors import AtenaError
from atena_tui.clock import Clock


@pytest.mark.parametrize(
    ("zone", "text", "read"),
    [
        ("utc", "2023-11-15T23:30:00.123456789Z", "2023-11-15 23:30:00 UTC"),
        ("+05:30", "2023-11-15T23:30:00.000000Z", "2023-11-16 05:00:00 UTC+05:30"),
        ("Europe/Paris", "2023-07-15T12:00:00.000000Z", "2023-07-15 14:00:00 CEST"),
        ("Europe/Paris", "2023-07-15T12:00:00.000000", "2023-07-15 12:00:00 (no zone)"),
        ("Europe/Paris", "12.500000", "12.500 s"),
    ],
)
def test_only_a_time_with_a_zone_is_converted(zone, text, read):
    assert str(Clock.named(zone).read(text)) == read


def test_a_span_names_both_zones_across_a_clock_change():
    span = Clock.named("Europe/Paris").span("2023-10-29T00:30:00Z", "2023-10-29T01:30:00Z")
    assert span == "2023-10-29 02:30:00 CEST to 02:30:00 CET"


@pytest.mark.parametrize("name", ["Mars/Olympus", "", "../x", "+99", "Europe"])
def test_an_unknown_zone_is_named(name):
    with pytest.raises(AtenaError, match="no time zone named"):
        Clock.named(name)
