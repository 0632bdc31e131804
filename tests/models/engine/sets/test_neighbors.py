from ipaddress import ip_address

import pyarrow as pa
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.models.engine.sets.drawing import equal_to, listed, packets, predicates
from tests.tables import packets_table, plain_table


def beside(keys, own):
    """The rows of the keys before and after `own`. `keys` is by row."""
    lower, higher = [k for k in keys.values() if k < own], [k for k in keys.values() if k > own]
    nearest = [*sorted(lower)[-1:], *sorted(higher)[:1]]
    return [{row for row, key in keys.items() if key == wanted} for wanted in nearest]


def order(attr, value):
    return (ip_address(value).version, int(ip_address(value))) if attr == "src_ip" else value


@settings(max_examples=60, deadline=None)
@given(packets(), st.sampled_from(["src_ip", "length", "protocol"]))
def test_neighbors_have_the_previous_and_the_next_value(drawn, attr):
    rows, table = drawn
    port, value = rows[0]["dst_port"], rows[0][attr]
    assume(value is not None)
    keys = {n: order(attr, r[attr]) for n, r in enumerate(rows) if r["dst_port"] == port and r[attr]}
    found = listed(table, equal_to(attr, value), equal_to("dst_port", port), f"neighbors {attr}")
    assert found == beside(keys, order(attr, value))


@settings(max_examples=60, deadline=None)
@given(st.lists(st.integers(-40, 40), min_size=1), st.integers(1, 9), st.booleans(), st.sampled_from([1, 10]))
def test_a_span_has_the_nearest_windows_of_its_width(numbers, width, is_open_below, scale):
    table = plain_table(x=[n if scale == 1 else n / scale for n in numbers])
    low = numbers[0] - is_open_below
    above, below = (">", "<=") if is_open_below else (">=", "<")
    span = f"filter x {above} {low / scale:g}", f"filter x {below} {(low + width) / scale:g}"
    keys = {row: (number - numbers[0]) // width for row, number in enumerate(numbers)}
    assert listed(table, *span, "neighbors x") == beside(keys, 0)


def test_the_minute_before_and_after():
    table = packets_table(length=[60] * 1500)
    assert predicates(table, "facet time", "open 2", "neighbors time") == [
        "time >= 2023-11-15T12:00:00Z and time < 2023-11-15T12:01:00Z",
        "time >= 2023-11-15T12:02:00Z and time < 2023-11-15T12:03:00Z",
    ]
    assert predicates(table, "filter minute == 2023-11-15T12:00:00Z", "neighbors minute") == [
        "minute == 2023-11-15T12:01:00Z"
    ]


def test_times_counted_from_the_start_have_neighbours_too():
    table = packets_table(time=pa.array([second * 10**9 for second in range(200)], pa.duration("ns")))
    assert predicates(table, "filter minute == 60", "neighbors minute") == ["minute == 0", "minute == 120"]


def test_a_set_without_a_time_has_all_the_rows_around_it():
    table = packets_table(protocol=["DNS"] * 5 + ["SSH"] * 3 + ["DNS"] * 5)
    assert listed(table, "filter protocol == SSH", "neighbors time") == [{4}, {8}]


@pytest.mark.parametrize(("attr", "cmp"), [("src_ip", "in"), ("src_net", "=="), ("host", "in")])
def test_the_next_subnet_goes_by_number(attr, cmp):
    table = packets_table(src_ip=["10.0.2.1", "10.0.9.1", "10.0.9.2", "10.0.10.1", "10.0.100.1", "10.0.11.1"])
    assert predicates(table, f"filter {attr} {cmp} 10.0.10.0/24", f"neighbors {attr}") == [
        f"{attr} {cmp} 10.0.9.0/24",
        f"{attr} {cmp} 10.0.11.0/24",
    ]


def test_a_host_is_placed_by_its_own_address_and_not_by_its_peers():
    table = packets_table(src_ip=["10.0.0.5", "10.0.0.4", "10.0.0.6"], dst_ip=["10.0.0.9", None, None])
    assert predicates(table, "filter host == 10.0.0.5", "neighbors host") == [
        "host == 10.0.0.4",
        "host == 10.0.0.6",
    ]
