"""Outcomes and actors, worked out again from the table."""

from collections import defaultdict

import pytest

from atena_models.scenarios import generate
from tests.models.scenarios.reading import column


def drawn(kind, count=12):
    for seed in range(count):
        scenario = generate(seed, kinds=[kind], packets=500, share=(0.3, 0.8), tidy=True)
        [incident] = scenario.incidents
        yield incident, scenario.table().take(incident.rows)


@pytest.mark.parametrize(
    ("kind", "sign"),
    [
        ("port_scan", "SYN-ACK"),
        ("ping_sweep", "echo reply"),
        ("arp_sweep", "ARP reply"),
        ("icmp_tunnel", "echo reply"),
        ("dns_tunnel", "DNS response"),
        ("generated_domains", "SYN-ACK"),
        ("directory_guessing", "HTTP 200"),
        ("dns_enumeration", "DNS response"),
        ("spam", "SMTP 354"),
        ("injection", "HTTP 200"),
        ("name_poisoning", "SYN"),
    ],
)
def test_success_has_its_sign_and_failure_has_none(kind, sign):
    known = set()
    for incident, table in drawn(kind, 60):
        if incident.outcome != "unknown":
            known.add((incident.outcome, sign in column(table, "event")))
        if len(known) > 1:
            break
    assert known == {("succeeded", True), ("failed", False)}


def test_a_flood_that_succeeds_is_answered_only_at_first():
    outcomes = set()
    for incident, table in drawn("icmp_flood"):
        events = column(table, "event")
        answered = events.count("echo reply") / events.count("echo request")
        assert answered > 0
        assert (answered < 0.85) == (incident.outcome == "succeeded")
        outcomes.add(incident.outcome)
    assert outcomes == {"succeeded", "failed"}


def test_a_flood_names_its_sources_unless_they_are_forged():
    forged = set()
    for incident, table in drawn("syn_flood"):
        sources = set(column(table, "src_ip")) - set(incident.targets)
        senders = set(column(table, "src_mac"))
        is_forged = set(incident.actors) <= senders
        assert len(sources) > 10 if is_forged else sources == set(incident.actors)
        forged.add(is_forged)
    assert forged == {True, False}


def test_a_spoofer_is_given_away_by_a_rival_or_by_its_own_address():
    for seed in range(8):
        scenario = generate(seed, kinds=["arp_spoofing"], packets=500, tidy=True)
        table, [incident] = scenario.table(), scenario.incidents
        claims = defaultdict(set)
        for protocol, address, mac in zip(
            *(column(table, n) for n in ("protocol", "src_ip", "src_mac")), strict=True
        ):
            if protocol == "ARP":
                claims[address].add(mac)
        gateway_macs = claims[incident.targets[-1]]
        assert incident.actors[0] in gateway_macs
        assert len(gateway_macs) == 2 or claims[incident.actors[1]] == {incident.actors[0]}


def test_an_exploit_that_succeeds_is_followed_by_a_second_connection():
    for incident, table in drawn("exploit", 20):
        names = [phase.name for phase in incident.phases]
        assert ("call-back" in names or "bind shell" in names) == (incident.outcome == "succeeded")
        openers = {
            src
            for src, event in zip(column(table, "src_ip"), column(table, "event"), strict=True)
            if event == "SYN"
        }
        assert (incident.targets[0] in openers) == ("call-back" in names or "download" in names)


@pytest.mark.parametrize("kind", ["dns_spoofing", "session_hijacking"])
def test_a_forger_sends_from_its_own_mac_and_cannot_be_told_without_it(kind):
    scenario = generate(0, kinds=[kind], packets=500, tidy=True)
    [incident] = scenario.incidents
    assert incident.actors[0] in column(scenario.table().take(incident.rows), "src_mac")
    assert len(scenario.truth("no_macs")[0]) == 0
