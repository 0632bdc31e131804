from collections import defaultdict
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atena_models.engine.operations import Filter
from atena_models.engine.selection import Selection
from atena_models.engine.session import Flaw, Session
from atena_models.engine.syntax import parse
from atena_parsers.errors import AtenaError
from tests.models.engine.sets.drawing import VALUES, listed, packets, predicates, rows_of
from tests.tables import packets_table, plain_table, session_after, shown, six_packets


def values_of(row, attr):
    return {row["src_ip"], row["dst_ip"]} - {None} or {None} if attr == "host" else {row[attr]}


@settings(max_examples=60, deadline=None)
@given(packets(), st.lists(st.sampled_from([*VALUES, "host"]), min_size=1, max_size=3, unique=True))
def test_a_facet_has_one_subset_for_each_combination(drawn, attrs):
    rows, table = drawn
    expected = defaultdict(set)
    for number, row in enumerate(rows):
        for combination in product(*(values_of(row, attr) for attr in attrs)) if row["length"] > 62 else ():
            expected[combination].add(number)
    found = listed(table, "filter length > 62", f"facet {','.join(attrs)}")
    assert sorted(map(sorted, found)) == sorted(map(sorted, expected.values()))
    assert list(map(len, found)) == sorted(map(len, found), reverse=True)


@settings(max_examples=60, deadline=None)
@given(
    st.one_of(
        st.lists(numbers, min_size=35, max_size=60, unique=True)
        for numbers in (st.integers(-(2**63), 2**63 - 1), st.integers(0, 99), st.floats(allow_nan=False))
    )
)
def test_ranges_part_any_numbers_in_order_and_can_be_parted_again(numbers):
    numbers = [None, *numbers, *numbers[:1] * 9]
    table = plain_table(x=numbers)
    nulls, *found = listed(table, "facet x")
    ranges = [sorted(numbers[row] for row in rows) for rows in found]
    assert nulls == {0}
    assert [number for each in ranges for number in each] == sorted(numbers[1:])
    assert set().union(*listed(table, "facet x", "open 2", "facet x")) == found[0]


def test_numbers_get_round_ranges_and_a_common_one_its_own_set():
    found = predicates(plain_table(port=[*range(1003, 9003, 8), *[443] * 500]), "facet port")
    assert found[:3] == ["port == 443", "port >= 1000 and port < 1800", "port >= 1800 and port < 2600"]


def test_time_windows_are_round_and_a_finer_one_replaces_the_coarser():
    table = packets_table(length=[60] * 1500)
    assert (
        predicates(table, "facet time")[1] == "time >= 2023-11-15T12:01:00Z and time < 2023-11-15T12:02:00Z"
    )
    finer = predicates(table, "facet time", "open 2", "facet time")
    assert finer[1] == "time >= 2023-11-15T12:01:05Z and time < 2023-11-15T12:01:10Z"
    assert (
        predicates(packets_table(length=[60] * 2400), "facet minute")[39] == "minute == 2023-11-15T12:39:00Z"
    )


def test_many_addresses_become_subnets_and_open_into_addresses():
    sources = [f"10.0.{net}.{host}" for net in (1, 2) for host in range(200)] + ["192.0.2.7", "gateway", None]
    table = packets_table(src_ip=sources)
    assert predicates(table, "facet src_ip") == [
        "src_ip in 10.0.1.0/24",
        "src_ip in 10.0.2.0/24",
        "src_ip == 192.0.2.7",
        "src_ip == gateway",
        "src_ip == null",
    ]
    assert list(map(len, listed(table, "facet src_ip"))) == [200, 200, 1, 1, 1]
    assert predicates(table, "facet src_ip", "open 2", "facet src_ip")[3] == "src_ip == 10.0.2.3"


def test_a_huge_facet_loses_no_combination():
    names = np.arange(300).astype(str)
    table = plain_table(a=names.repeat(300).tolist(), b=np.tile(names, 300).tolist())
    assert len(session_after(table, "facet a,b").display.sheet) == 90_000
    assert shown(table, "facet a,b", "open 90000") == [("299", "299")]


def test_hidden_rows_stay_out_of_sets():
    whole = Selection.of(six_packets(), (Filter("protocol", "!=", "HTTP"),))
    session = Session.after(whole, map(parse, ["facet src_ip", "open 1"]))
    assert session.display.selection.rows.tolist() == [2]
    assert [itemset.size for itemset in session.apply(parse("superset 9")).display.sets] == [2, 4]


def test_a_facet_that_splits_nothing_changes_nothing():
    session = session_after(six_packets(), "filter protocol == HTTP")
    assert session.preview(parse("facet protocol")).flaw is Flaw.NO_CHANGE


def test_open_needs_a_set_that_exists():
    assert rows_of(six_packets(), "facet protocol", "open 2") == {2, 3}
    with pytest.raises(AtenaError, match="no set 5: this display has 4"):
        rows_of(six_packets(), "facet protocol", "open 5")
