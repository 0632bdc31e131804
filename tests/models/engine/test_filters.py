import pytest

from atena_parsers.errors import AtenaError
from tests.tables import session_after, six_packets


@pytest.mark.parametrize(
    ("predicate", "numbers"),
    [
        ("protocol == DNS", [3, 4]),
        ("protocol == dns", [3, 4]),
        ("src_port != 80", [1, 3, 4, 5, 6]),
        ("src_port == null", [5, 6]),
        ("src_port < 100", [2, 4]),
        ("length >= 90.0", [1, 2, 4]),
        ("length > 99999999999999999999999", []),
        ("dst_port in 53, 80", [1, 3, 4]),
        ("src_ip in 10.0.0.0/24", [1, 2, 3]),
        ("src_ip in fe80::/10,10.0.1.1", [4, 5]),
        ("src_ip != 10.0.0.0/16", [5, 6]),
        ("src_ip < 10.0.0.10", [1, 3]),
        ("src_ip == FE80:0::1", [5]),
        ("host == 10.0.0.9", [1, 2, 3]),
        ("host != 10.0.0.9", [4, 5, 6]),
        ("host == null", [6]),
        ("ip.addr == 10.0.1.1", [3, 4]),
        ("tcp_dstport == 80", [1]),
        ("info contains query", [3, 4]),
        ("info contains .*", []),
        ("info !contains query", [1, 2, 5, 6]),
        ('info in "query a, b",GET /admin', [1, 4]),
        ("dst_port contains 0", [1, 2]),
        ("time >= 2023-11-15T12:00:04", [5, 6]),
        ("time < 2023-11-15T14:00:01+02:00", [1]),
        ("time == 2023-11-15T12:00:02.000000Z", [3]),
    ],
)
def test_a_filter_keeps_the_matching_rows(predicate, numbers):
    rows = session_after(six_packets(), f"filter {predicate}").display.selection.rows
    assert (rows + 1).tolist() == numbers


@pytest.mark.parametrize(
    ("operation", "cause"),
    [
        ("filter protocl == DNS", "did you mean protocol"),
        ("filter length > big", "holds numbers"),
        ("filter length > null", "null goes with"),
        ("filter time > yesterday", "holds times"),
        ("filter src_ip > gateway", "needs an IP address"),
        ("group protocol sum info", "sum needs numbers"),
        ("back", "first display"),
        ("open 1", "needs a list of sets"),
    ],
)
def test_an_impossible_operation_names_the_cause(operation, cause):
    with pytest.raises(AtenaError, match=cause):
        session_after(six_packets(), operation)


def test_a_filter_is_recorded_as_the_table_spells_it():
    session = session_after(six_packets(), "filter ip.src == FE80:0::1")
    assert str(session.current.operation) == "filter src_ip == fe80::1"
