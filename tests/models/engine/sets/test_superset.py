from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atena_parsers.errors import AtenaError
from tests.models.engine.sets.drawing import listed, packets, predicates, rows_of
from tests.tables import packets_table, plain_table, six_packets

# Each predicate, and then all the ways to loosen it.
LADDERS = [
    ["src_ip == 10.0.0.2", "src_ip in 10.0.0.0/24", "src_ip in 10.0.0.0/16", "src_ip in 10.0.0.0/8", ""],
    ["host in 10.0.0.0/16", "host in 10.0.0.0/8", ""],
    ["length >= 64;length < 66", "length >= 62;length < 68", ""],
    ["protocol != DNS", ""],
    ["dst_port == 80", ""],
]


def filters(steps):
    return [f"filter {predicate}" for step in steps for predicate in step.split(";") if predicate]


@settings(max_examples=60, deadline=None)
@given(packets(), st.lists(st.sampled_from(LADDERS), min_size=1, max_size=3, unique_by=id), st.integers(1, 6))
def test_supersets_are_the_k_smallest_loosenings(drawn, ladders, k):
    _, table = drawn
    start = filters(ladder[0] for ladder in ladders)
    every = {frozenset(rows_of(table, *filters(steps))) for steps in product(*ladders)}
    every.remove(frozenset(rows_of(table, *start)))
    found = list(map(frozenset, listed(table, *start, f"superset {k}")))
    assert len(set(found)) == len(found)
    assert set(found) <= every
    assert list(map(len, found)) == sorted(map(len, every))[:k]


def test_a_window_widens_to_take_in_its_neighbours():
    assert predicates(packets_table(length=[60] * 1500), "facet time", "open 2", "superset") == [
        "time >= 2023-11-15T12:00:00Z and time < 2023-11-15T12:03:00Z",
        "all rows",
    ]


def test_the_parts_of_a_wireshark_filter_are_dropped_one_by_one():
    found = listed(six_packets(), "where frame.len < 95 and (udp.port == 1 or dst_port == 53)", "superset")
    assert found == [{2, 3, 4, 5}, {0, 1, 2, 3, 4, 5}]


def test_many_predicates_do_not_take_a_step_for_each_subset_of_them():
    table = plain_table(name=[f"n{index}" for index in range(100)])
    found = listed(table, *(f"filter name != n{index}" for index in range(60)), "superset")
    assert list(map(len, found)) == [41, 41, 41]


@pytest.mark.parametrize("operation", ["superset", "distribution", "neighbors time"])
def test_the_whole_table_has_no_set_beside_it(operation):
    with pytest.raises(AtenaError, match="or open a set first"):
        listed(six_packets(), operation)
