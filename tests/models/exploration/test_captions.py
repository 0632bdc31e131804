import numpy as np
import pytest

from atena_models.exploration.captions import caption
from atena_models.words.part import Part
from atena_models.words.spoofing import spoof_in
from atena_models.words.stories import rarities
from tests.tables import packets_table, plain_table, session_after, six_packets


def traffic(*packets):
    names = "src_ip", "dst_ip", "transport", "event", "src_port", "dst_port", "src_mac", "dst_mac"
    padded = [(*packet, *[None] * (len(names) - len(packet))) for packet in packets]
    return packets_table(**dict(zip(names, map(list, zip(*padded, strict=True)), strict=True)))


def said(table, *operations, names=None):
    session = session_after(table, *operations)
    return caption(session.display, session.moves[-1].operation if operations else None, names)


def test_a_sweep_counts_addresses_and_those_that_replied():
    requests = [("10.0.0.1", f"10.0.1.{n % 4}", "ICMP", "echo request") for n in range(8)]
    table = traffic(*requests, *[("10.0.1.2", "10.0.0.1", "ICMP", "echo reply")] * 2)
    assert said(table) == "10.0.0.1 pinged 4 addresses in 9 s; 1 replied."
    assert said(table, names={"10.0.0.1": "laptop"}).startswith("10.0.0.1 (laptop) pinged")


def test_a_scan_states_the_negative_outcome():
    probes = [("10.0.0.1", "10.0.0.2", "TCP", "SYN", 50000, port) for port in range(1, 7)]
    table = traffic(*probes, ("10.0.0.2", "10.0.0.1", "TCP", "RST", 3, 50000))
    deed = "10.0.0.1 tried 6 TCP connections to 10.0.0.2 on 6 ports in 6 s"
    assert said(table) == f"{deed}; 0 of 6 connections accepted, 1 refused."


def test_replies_that_a_filter_hides_are_not_called_missing():
    table = traffic(
        ("10.0.0.1", "10.0.0.2", "ICMP", "echo request"), ("10.0.0.2", "10.0.0.1", "ICMP", "echo reply")
    )
    assert said(table, "filter event == echo request") == "10.0.0.1 sent 1 ping to 10.0.0.2."


def test_icmp_errors_are_no_flows():
    table = traffic(*[("10.0.0.2", "10.0.0.1", "ICMP", "unreachable")] * 3)
    assert said(table) == "10.0.0.2 sent 3 ICMP errors to 10.0.0.1 in 2 s."


def test_later_fragments_are_no_further_flow():
    first, later = (
        ("10.0.0.1", "10.0.0.2", "UDP", "data", 50000, 9),
        ("10.0.0.1", "10.0.0.2", "UDP", "fragment"),
    )
    assert said(traffic(first, later)).endswith("; 0 of 1 flow answered.")
    assert said(traffic(later)) == "10.0.0.1 sent 1 non-initial IP fragment to 10.0.0.2."


def test_replies_alone_are_not_told_as_the_receivers_flows():
    table = traffic(*[(f"192.0.2.{n}", "10.0.0.1", "UDP", "data", 123, 50000) for n in range(4)])
    assert said(table) == "4 addresses sent 4 UDP rows to 10.0.0.1 from port 123 in 3 s."


def test_dhcp_is_counted_in_messages_and_macs():
    discover = "0.0.0.0", "255.255.255.255", "UDP", "DHCP Discover", 68, 67
    table = traffic(*[(*discover, f"02:00:00:00:00:0{n}") for n in range(3)])
    assert said(table) == "0.0.0.0 sent 3 DHCP requests to 255.255.255.255 from 3 MACs in 2 s."


def test_one_query_is_not_given_the_names_and_servers_of_other_replies():
    table = packets_table(
        src_ip=["10.0.0.1", "192.0.2.1", "192.0.2.2", "192.0.2.3"],
        dst_ip=["10.0.0.53", *["10.0.0.1"] * 3],
        event=["DNS query", *["DNS response"] * 3],
        name=["a.example", *["big.example"] * 3],
    )
    assert said(table).startswith("3 addresses sent 10.0.0.1 3 DNS replies for big.example")


def test_each_row_of_a_resolvers_log_is_a_query():
    same = {"src_ip": "10.0.0.1", "client": "10.0.0.1", "dst_ip": "10.0.0.53", "server": "10.0.0.53"}
    same |= {"dst_port": 53, "name": "a.example"}
    table = packets_table(
        event=["NXDOMAIN", "NXDOMAIN", "DNS query"], **{attr: [cell] * 3 for attr, cell in same.items()}
    )
    deed = "10.0.0.1 sent 3 DNS queries for a.example to 10.0.0.53 in 2 s"
    assert said(table) == f"{deed}; 0 answered, 2 failed."


def test_rows_with_no_address_are_among_none():
    assert said(packets_table(protocol=["STP"] * 2)) == "2 rows in 1 s; 100% STP."


def test_one_rare_request_is_pointed_out():
    protocols = ["SMB"] * 297 + ["DCERPC", "DCERPC", "ICMP"]
    table = packets_table(protocol=protocols, transport=["TCP"] * 299 + ["ICMP"])
    assert rarities(Part(table, np.arange(300))) == "DCERPC (number 298)"
    assert rarities(Part(table, np.arange(0))) == ""


def test_a_spoofer_is_told_from_the_address_that_it_claims():
    liar, gateway, victim = "02:00:00:00:00:66", "02:00:00:00:00:01", "02:00:00:00:00:07"
    table = traffic(
        ("10.0.0.1", "10.0.0.7", "ARP", "ARP reply", None, None, gateway, victim),
        ("10.0.0.66", "10.0.0.7", "ARP", "ARP request", None, None, liar, victim),
        ("10.0.0.1", "10.0.0.7", "ARP", "ARP reply", None, None, liar, victim),
        ("10.0.0.7", "192.0.2.1", "TCP", "SYN", 50000, 80, victim, liar),
        ("10.0.0.7", "10.0.0.66", "TCP", "SYN", 50001, 80, victim, liar),
    )
    spoof = spoof_in(Part(table, table.rows))
    assert spoof.parties == (liar, "10.0.0.66")
    assert str(spoof.story) == f"{liar} claimed 10.0.0.1 in 1 ARP packet; 1 packet for other hosts went to it"


@pytest.mark.parametrize(
    ("operations", "expected"),
    [
        (["group protocol"], "6 rows in 4 groups by protocol: HTTP 33%, DNS 33%, ICMPv6 17%."),
        (
            ["group protocol sum length"],
            "6 rows in 4 groups by protocol; HTTP has the highest sum(length), 1,600.",
        ),
        (["group protocol", "filter length > 80", "back"], "Back to 6 rows by protocol."),
        (["filter length > 9999"], "No rows match."),
    ],
)
def test_other_displays_are_described(operations, expected):
    assert said(six_packets(), *operations) == expected


def test_any_table_is_described_by_what_is_unusual_and_stays_text():
    table = plain_table(shift=["day"] * 6 + ["night"] * 2, user=["ann"] * 6 + ["\x1b[2J"] * 2)
    expected = r"2 rows, 25% of all; user is \x1b[2J in 100% of them, against 25% overall."
    assert said(table, "filter shift == night") == expected
