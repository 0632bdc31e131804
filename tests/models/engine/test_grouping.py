from collections import defaultdict
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tables import plain_table, session_after, shown, six_packets

BY_HAND = {"sum": sum, "avg": fmean, "min": min, "max": max, "distinct": lambda values: len(set(values))}
rows = st.tuples(
    st.sampled_from(["a", "b", None]), st.sampled_from([1, 2, None]), st.none() | st.integers(-5, 5)
)


@given(st.lists(rows, max_size=30), st.sampled_from(list(BY_HAND)))
def test_stacked_groups_agree_with_brute_force(records, agg):
    records = [("a", 1, 0), *records]
    first, second, measure = map(list, zip(*records, strict=True))
    members = defaultdict(list)
    for *key, value in records:
        members[tuple(key)].append(value)
    expected = {}
    for key, values in members.items():
        present = [value for value in values if value is not None]
        expected[key] = (len(values), BY_HAND[agg](present) if present or agg == "distinct" else None)

    result = shown(plain_table(x=first, y=second, m=measure), "group x", f"group y {agg} m")

    assert {row[:2]: row[2:] for row in result} == {key: pytest.approx(v) for key, v in expected.items()}
    assert [row[2] for row in result] == sorted((row[2] for row in result), reverse=True)


def test_a_host_counts_each_row_that_it_takes_part_in_once():
    assert shown(six_packets(), "group host sum length") == [
        ("10.0.0.9", 3, 1670),
        ("10.0.0.10", 2, 1600),
        ("10.0.1.1", 2, 160),
        (None, 1, 60),
        ("fe80::1", 1, 86),
        ("ff02::1", 1, 86),
    ]


def test_a_filter_keeps_the_grouping():
    assert shown(six_packets(), "group protocol", "filter length < 100", "filter src_ip != null") == [
        ("DNS", 2),
        ("ICMPv6", 1),
    ]


def test_addresses_and_times_are_ordered_by_value():
    assert shown(six_packets(), "filter protocol == HTTP", "group protocol max src_ip") == [
        ("HTTP", 2, "10.0.0.10")
    ]
    assert shown(six_packets(), "group src_port", "filter length > 9999") == []


def test_a_key_named_count_is_not_overwritten():
    sheet = session_after(plain_table(count=[7, 7]), "group count").display.sheet
    assert sheet.values().to_pylist() == [{"count": 7, "count(*)": 2}]


def test_sums_that_overflow_stay_close():
    assert shown(plain_table(k=["a"] * 4, m=[2**62] * 4), "group k sum m") == [("a", 4, 2.0**64)]
