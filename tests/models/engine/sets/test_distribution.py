from collections import Counter, defaultdict
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.models.engine.sets.drawing import VALUES, equal_to, listed, packets, predicates, rows_of
from tests.tables import packets_table, plain_table, session_after


def total_variation(left, right):
    left_counts, right_counts = Counter(left), Counter(right)
    return sum(abs(left_counts[v] / len(left) - right_counts[v] / len(right)) for v in {*left, *right}) / 2


@settings(max_examples=60, deadline=None)
@given(packets(), st.lists(st.sampled_from(list(VALUES)), min_size=1, max_size=2, unique=True))
def test_the_nearest_other_sets_come_first(drawn, attrs):
    rows, table = drawn
    sets = defaultdict(set)
    for number, row in enumerate(rows):
        sets[tuple(row[attr] for attr in attrs)].add(number)
    own = sets.pop(tuple(rows[0][attr] for attr in attrs))
    compared = [attr for attr in VALUES if attr not in attrs and len({row[attr] for row in rows}) > 1]

    def distance(other):
        each = [
            total_variation(*([rows[n][attr] for n in side] for side in (own, other))) for attr in compared
        ]
        return fmean(each or [0])

    operations = [*(equal_to(attr, rows[0][attr]) for attr in attrs), "distribution"]
    found, nearest = listed(table, *operations), sorted(map(distance, sets.values()))[:10]
    assert all(other in sets.values() for other in found)
    assert list(map(distance, found)) == pytest.approx(nearest)
    assert list(session_after(table, *operations).display.sets.measures["distance"]) == pytest.approx(nearest)


STARTS = [
    "filter host == 10.0.0.2",
    "filter host == 10.0.0.2;filter host == 10.0.0.10",
    "filter src_ip in 10.0.0.0/24;filter protocol != SSH",
    "filter length >= 62;filter length <= 64",
    "filter protocol contains S",
    "where dst_port == 22 or frame.len > 66",
]


@settings(max_examples=60, deadline=None)
@given(packets(), st.sampled_from(STARTS))
def test_the_sets_are_disjoint_from_this_one_however_it_was_given(drawn, start):
    _, table = drawn
    own = rows_of(table, *start.split(";"))
    assert all(other and not other & own for other in listed(table, *start.split(";"), "distribution"))


def two_scanners():
    scans = [
        (source, "10.0.0.50", port, "TCP", 60) for source in ("10.0.0.7", "10.0.9.9") for port in range(200)
    ]
    browsing = [(f"10.0.1.{host}", "192.0.2.1", 443, "TLS", 900 + host) for host in range(20)] * 10
    return packets_table(**dict(zip(VALUES, zip(*scans, *browsing, strict=True), strict=True)))


@pytest.mark.parametrize(
    ("start", "nearest"),
    [
        ("filter src_ip == 10.0.0.7", "src_ip == 10.0.9.9"),
        ("filter host == 10.0.0.7", "host == 10.0.9.9"),
        ("filter src_ip in 10.0.0.0/24", "src_ip in 10.0.9.0/24"),
        ("where ip.src == 10.0.0.7 && frame.len < 100", "length < 100 and src_ip == 10.0.9.9"),
        ("where ip.src == 10.0.0.7 || ip.src == 10.0.0.8", "src_ip == 10.0.9.9"),
    ],
)
def test_who_else_behaves_like_this_scanner(start, nearest):
    assert predicates(two_scanners(), start, "distribution")[0] == nearest


def test_a_peer_is_listed_without_the_rows_that_it_shares():
    found = predicates(two_scanners(), "filter host == 10.0.0.7", "distribution")
    assert "host == 10.0.0.50 and host != 10.0.0.7" in found


def test_any_table_has_sets_that_are_alike():
    table = plain_table(airline=list("AABBCC"), delay=[1, 2, 90, 95, 1, 2], gate=list("xyxxxy"))
    assert predicates(table, "filter airline == A", "distribution") == ["airline == C", "airline == B"]
