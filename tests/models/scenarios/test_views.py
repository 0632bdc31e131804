import numpy as np
import pytest

from atena_models.scenarios import VIEWS, generate
from atena_parsers.errors import AtenaError
from tests.models.scenarios.reading import column


@pytest.fixture(scope="module")
def scenario():
    return generate(4, kinds=["password_guessing", "dns_tunnel"], packets=2500, share=(0.2, 0.4), tidy=True)


@pytest.mark.parametrize("view", VIEWS)
def test_every_attribute_is_whole_and_the_truth_points_at_the_actor(scenario, view):
    table = scenario.table(view)
    assert {len(end) for name in table.attributes for end in table.ends(name)} == {len(table)}
    for incident, rows in zip(scenario.incidents, scenario.truth(view), strict=True):
        found = table.take(rows)
        assert all(
            incident.actors[0] in ends
            for ends in zip(column(found, "src_ip"), column(found, "dst_ip"), strict=True)
        )


@pytest.mark.parametrize("view", ["no_macs", "transactions", "flows"])
def test_logs_have_no_macs(scenario, view):
    assert set(column(scenario.table(view), "src_mac")) == {None}


def test_the_seconds_view_has_no_fractions_and_no_udp_ports(scenario):
    table = scenario.table("seconds")
    assert not (table.column("time").dictionary.numbers % 10**9).any()
    assert [port is not None for port in column(table, "src_port")] == [
        t == "TCP" for t in column(table, "transport")
    ]


def test_the_csv_view_counts_time_from_the_first_packet(scenario):
    assert column(scenario.table("wireshark_csv"), "time")[0] == "0.000000"


def test_flows_add_up_to_the_packets(scenario):
    packets, flows = scenario.table(), scenario.table("flows")
    assert len(flows) < len(packets)
    assert sum(map(int, column(flows, "packets"))) == len(packets)
    assert sum(map(int, column(flows, "length"))) == sum(map(int, column(packets, "length")))
    assert column(flows, "time") == sorted(column(flows, "time"))


def test_relayed_traffic_belongs_to_the_incident_only_where_macs_show():
    drawn = (generate(seed, kinds=["arp_spoofing"], packets=600, share=(0.3, 0.5)) for seed in range(20))
    scenario = next(scenario for scenario in drawn if scenario.incidents[0].outcome == "succeeded")
    [with_macs], [without] = scenario.truth(), scenario.truth("no_macs")
    assert set(column(scenario.table().take(without), "protocol")) == {"ARP"}
    relayed = scenario.table().take(np.setdiff1d(with_macs, without))
    assert len(relayed)
    spoofer = scenario.incidents[0].actors[0]
    assert all(
        spoofer in macs for macs in zip(column(relayed, "src_mac"), column(relayed, "dst_mac"), strict=True)
    )


def test_an_unknown_view_is_refused(scenario):
    with pytest.raises(AtenaError, match="no view named 'zeek'"):
        scenario.table("zeek")


def test_a_transaction_is_a_request_with_the_event_of_its_reply():
    scenario = generate(3, kinds=["directory_guessing"], packets=1500, tidy=True)
    asked = column(scenario.table().take(scenario.incidents[0].rows), "event")
    logged = scenario.table("transactions").take(scenario.truth("transactions")[0])
    assert len(logged) == asked.count("HTTP GET") + asked.count("HTTP HEAD")
    # A retransmitted request or reply has no partner.
    assert 0.8 <= column(logged, "event").count("HTTP 404") / asked.count("HTTP 404") <= 1
    assert set(column(logged, "src_ip")) == set(scenario.incidents[0].actors)
    assert all(line.startswith(("GET /", "HEAD /")) for line in column(logged, "info"))
