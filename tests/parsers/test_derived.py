import pyarrow as pa
import pytest

from atena_parsers.column import Column, Kind
from atena_parsers.derived import network_table
from atena_parsers.schema import ATTRIBUTES

A, B = "10.0.0.1", "10.0.0.2"


def table_of(**columns):
    sources = {name: Column.of(cells, ATTRIBUTES.get(name, Kind.LABEL)) for name, cells in columns.items()}
    return network_table(len(next(iter(columns.values()))), sources)


def values(table, name):
    return table.column(name).texts().to_pylist()


def exchange(transport, script, ports=(50000, 80), hosts=(A, B)):
    """Each step is an event after > from the client, or after < from the server."""
    steps = [(step[0] == "<", step[1:] or None) for step in script.split(", ")]
    return table_of(
        src_ip=[hosts[back] for back, _ in steps],
        dst_ip=[hosts[not back] for back, _ in steps],
        src_port=[ports[back] for back, _ in steps],
        dst_port=[ports[not back] for back, _ in steps],
        event=[event for _, event in steps],
        transport=[transport] * len(steps),
    )


@pytest.mark.parametrize(
    ("transport", "script", "outcome"),
    [
        ("TCP", ">SYN, <SYN-ACK, >RST", "accepted"),
        ("TCP", ">SYN, <RST", "refused"),
        ("TCP", ">SYN, >SYN, >RST", "unanswered"),
        ("TCP", ">odd flags, <RST", "refused"),
        ("TCP", ">ACK, <RST", "refused"),
        ("TCP", ">ACK", "unanswered"),
        ("TCP", "<data, >ACK, <RST", "accepted"),
        ("TCP", ">SYN, >ACK", "accepted"),
        ("TCP", ">ACK, >ACK, >ACK, >ACK", "accepted"),
        ("TCP", "<SYN-ACK", "accepted"),
        ("TCP", "<RST", "refused"),
        (None, ">SYN, >data", "accepted"),
        ("UDP", ">data, <data", "accepted"),
        ("UDP", ">data, >data", "unanswered"),
        ("UDP", "<DNS response", "accepted"),
        ("TCP", ">", None),
        ("TCP", ">, <", "accepted"),
    ],
)
def test_outcome_client_and_server_hold_for_the_whole_conversation(transport, script, outcome):
    table = exchange(transport, script)
    found = [set(values(table, name)) for name in ("outcome", "client", "server", "service_port")]
    assert found == [{outcome}, {A}, {B}, {"80"}]


@pytest.mark.parametrize(
    ("transport", "script", "outcome"),
    [
        ("ICMP", ">echo request, <echo reply", "accepted"),
        ("ICMP", ">echo request", "unanswered"),
        ("ICMP", ">echo request, <unreachable", "refused"),
        ("ARP", "<ARP reply", "accepted"),
        ("ARP", ">ARP request", "unanswered"),
    ],
)
def test_conversations_without_ports(transport, script, outcome):
    table = exchange(transport, script, ports=(None, None))
    assert [set(values(table, name)) for name in ("outcome", "client", "stream")] == [{outcome}, {A}, {None}]


def test_the_handshake_outweighs_the_ports():
    table = exchange("TCP", ">SYN, <RST", ports=(53, 60000), hosts=(A, A))
    assert (values(table, "service_port"), values(table, "outcome")) == (["60000"] * 2, ["refused"] * 2)


@pytest.mark.parametrize("group", ["224.0.0.251", "10.0.0.255", "ff02::fb"])
def test_an_announcement_awaits_no_answer(group):
    table = exchange("UDP", ">DNS response", ports=(5353, 5353), hosts=(A, group))
    assert (values(table, "client"), values(table, "outcome")) == ([A], [None])


def test_subnets():
    table = table_of(src_ip=["10.1.2.33", "2001:db8:0:1:2::3", "::1", "gateway", None])
    assert values(table, "src_net") == ["10.1.2.0/24", "2001:db8:0:1::/64", "::/64", None, None]


def test_domains():
    names = {"a.b.Example.COM.": "example.com", "www.bbc.co.uk": "bbc.co.uk", "a.web.de": "web.de"}
    names |= {"wpad": "wpad", "10.1.2.3": "10.1.2.3", None: None}
    assert values(table_of(name=list(names)), "domain") == list(names.values())


def test_time_buckets_keep_the_kind_of_clock():
    table = table_of(time=pa.array([61_500_000_000, None, 3_600_000_000_000, 60 * 10**9], pa.duration("ns")))
    assert values(table, "second") == ["61.000000", None, "3600.000000", "60.000000"]
    assert values(table, "minute") == ["60.000000", None, "3600.000000", "60.000000"]


@pytest.mark.parametrize("size", [0, 2])
def test_what_cannot_be_derived_is_null(size):
    table = network_table(size, {})
    assert table.shown == tuple(ATTRIBUTES)
    assert all(values(table, name) == [None] * size for name in table.sources)


def test_a_readers_own_column_is_kept():
    assert values(table_of(src_ip=[A], dst_ip=[B], client=[B]), "client") == [B]


def test_with_no_source_ports_each_row_keeps_its_own_service_port():
    table = table_of(src_ip=[A, A, A, B], dst_ip=[B, B, B, A], dst_port=[22, 23, 80, 50000])
    assert values(table, "service_port") == ["22", "23", "80", "22"]
