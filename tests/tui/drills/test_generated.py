"""Every kind of generated drill can be answered, by the operations that manual mode has."""

import os
import re
from functools import cache

import numpy as np
import pytest

from atena_models.engine.sheet import Sheet
from atena_models.scenarios import KINDS, Scenario, generate
from atena_parsers.errors import AtenaError
from atena_tui.clock import Clock
from atena_tui.drills.answers import Answer, Key
from atena_tui.drills.generated import LEVELS, generated
from atena_tui.drills.hosts import Hosts, is_mac
from atena_tui.drills.kinds import EVENTS, EVENTS_OF, kind_named
from atena_tui.drills.recipe import Recipe
from atena_tui.drills.scoring import mark, tolerance, total
from atena_tui.drills.times import Times
from tests.tables import session_after

SEEDS = range(int(os.environ.get("DRILL_SEEDS", "2")))
FROM_VICTIM, FROM_ATTACKER = "src_ip in {victims}", "src_ip in {attackers}"
ANSWERED = [FROM_VICTIM, "dst_ip in {attackers}"]
# Within the incident's time and hosts, these filters leave rows only if it succeeded.
SUCCESS = {
    "port_scan": [*ANSWERED, "event in SYN-ACK,data,DNS response"],
    "os_fingerprinting": ANSWERED,
    "ping_sweep": [*ANSWERED, "event == echo reply"],
    "arp_sweep": [*ANSWERED, "event == ARP reply"],
    "tcp_sweep": ["dst_ip in {attackers}", "event in SYN-ACK,RST", "service_port in {ports}"],
    "udp_sweep": ["dst_ip in {attackers}", "protocol != ARP", "src_ip in {tried}"],
    "dns_enumeration": [*ANSWERED, "event == DNS response"],
    "lateral_movement": [*ANSWERED, "event in SMB2 Write,HTTP 200"],
    "injection": [*ANSWERED, "event == HTTP 200"],
    "directory_guessing": [*ANSWERED, "event == HTTP 200"],
    "arp_spoofing": ["dst_mac == {attacker}", FROM_VICTIM, "protocol != ARP"],
    "rogue_dhcp": [FROM_ATTACKER, "event == DHCP ACK"],
    "name_poisoning": [*ANSWERED, "event == SYN"],
    "dns_spoofing": ["dst_mac == {attacker}", FROM_VICTIM, "event == SYN"],
    "session_hijacking": ["src_mac == {attacker}", FROM_VICTIM, "length > 54", "event != RST"],
    "beaconing": [FROM_ATTACKER, "event != RST", "event != unreachable"],
    "dns_tunnel": ["event == DNS response", "domain in {domains}"],
    "icmp_tunnel": [FROM_ATTACKER, "event == echo reply"],
    "generated_domains": ["event == DNS response", "domain in {domains}"],
    "exfiltration": [*ANSWERED, "length > 1000"],
    "spam": ["event == SMTP 354"],
}
# These succeed when the victim leaves many such requests without such a reply.
SERVED = {
    "syn_flood": ("SYN", "SYN-ACK"),
    "icmp_flood": ("echo request", "echo reply"),
    "http_flood": ("SYN", "SYN-ACK"),
    "slow_http": ("SYN", "SYN-ACK"),
    "dhcp_starvation": ("DHCP Discover", "DHCP Offer"),
}


@cache
def drawn(kind, seed):
    share = LEVELS["medium" if seed % 2 else "easy"].share
    scenario = generate(1000 * seed + KINDS.index(kind), kinds=[kind], packets=4000, share=share, tidy=True)
    return scenario.table(), scenario.incidents[0]


def rows_after(table, *filters):
    return session_after(table, *(f"filter {text}" for text in filters)).display.selection.rows


def values(table, rows, attribute):
    return [value for value in table.column_at(attribute, rows).texts().to_pylist() if value]


def naming(party):
    return f"{'mac' if is_mac(party) else 'host'} == {party}"


every_drill = pytest.mark.parametrize(("kind", "seed"), [(kind, seed) for kind in KINDS for seed in SEEDS])


@every_drill
def test_the_true_answer_scores_100_and_an_empty_one_or_every_host_0(kind, seed):
    table, incident = drawn(kind, seed)
    key, hosts = Key.of(incident), Hosts(table)
    everyone = (*hosts.addresses, *hosts.macs)
    answers = key.answer, Answer(), Answer(None, everyone, everyone, key.start, key.end, key.outcome)
    assert [total(mark(answer, key, hosts)) for answer in answers] == [100, 0, 0]
    assert set(key.answer.events) <= set(EVENTS_OF[kind]) <= set(EVENTS)


@every_drill
def test_hosts_times_and_events_can_be_reached_by_filters(kind, seed):
    """Each time is the first or last row of a display that is narrowed by what the table shows."""
    table, incident = drawn(kind, seed)
    key, times = Key.of(incident), Times(table, Clock())
    parties = {
        naming(party): rows_after(table, naming(party)) for party in incident.actors + incident.targets
    }
    assert all(np.isin(rows, incident.rows).any() for rows in parties.values())
    shown = ("src_mac", "dst_mac", "src_ip", "dst_ip", "protocol", "event", "name", "service_port")
    for row, end, true in ((incident.rows[0], 0, key.start), (incident.rows[-1], -1, key.end)):
        (cells,) = Sheet(table, np.array([row]), shown).texts().to_pylist()
        like_it = rows_after(table, *(f"{name} == '{value}'" for name, value in cells.items() if value))
        assert abs(times.of_row(like_it[end]) - true) <= tolerance(key)
    involved = np.unique(np.concatenate([*parties.values(), incident.rows * (not incident.actors)]))
    on_screen = np.array([times.of_row(row) for row in np.intersect1d(involved, incident.rows)])
    assert all(np.abs(on_screen - event.time).min() <= tolerance(key) for event in key.events)


class Scene:
    """The incident's hosts and its span, as a trainee who has found them would filter."""

    def __init__(self, table, incident):
        self.table, self.incident = table, incident
        first, last = values(table, incident.rows[[0, -1]], "time")
        self._during = f"time >= {first}", f"time <= {last}"
        self._names = {
            "victims": ",".join(incident.targets),
            "attackers": ",".join(incident.actors),
            "attacker": next(iter(incident.actors), ""),
            "ports": ",".join(set(values(table, incident.rows, "service_port"))),
            "domains": ",".join(set(values(table, incident.rows, "domain"))),
            "tried": ",".join(set(values(table, incident.rows, "dst_ip"))),
        }

    def rows(self, *filters):
        return rows_after(self.table, *self._during, *(text.format(**self._names) for text in filters))

    def shows_success(self):
        kind = self.incident.kind
        if kind in SERVED:
            request, reply = SERVED[kind]
            asked = self.rows(f"event == {request}", "dst_ip in {victims},255.255.255.255")
            is_failing = len(self.rows(f"event == {reply}", FROM_VICTIM)) < 0.85 * len(asked)
            return is_failing or len(self.rows("event == HTTP 503", FROM_VICTIM)) > 0
        if kind.startswith("password"):
            return self._last_login_is_answered_differently()
        if kind == "exploit":
            return self._connects_on_a_second_port()
        if kind == "redirect_chain":  # the landing page takes one connection, and the program another
            return len(self.rows("src_ip == {attacker}", "event == SYN-ACK")) > 1
        by_address = not is_mac(self._names["attacker"])
        return len(self.rows(*["host in {attackers}"] * by_address, *SUCCESS[kind])) > 0

    def _last_login_is_answered_differently(self):
        rows = self.rows(*ANSWERED, "service_port in {ports}", "protocol != TCP")
        streams, replies = values(self.table, rows, "stream"), values(self.table, rows, "info")
        last = max(streams, key=int, default=None)
        shapes = [re.sub(r"\b\w*[a-z]\d\w*|\d{4,}", "", reply)[:28] for reply in replies]
        earlier = {shape for shape, stream in zip(shapes, streams, strict=True) if stream != last}
        return not earlier.issuperset(shapes)

    def _connects_on_a_second_port(self):
        sent = self.rows("host in {attackers}", "host in {victims}", "transport == TCP", "length > 100")
        return len(set(values(self.table, sent, "service_port"))) > 1


@every_drill
def test_the_outcome_can_be_reached_by_filters(kind, seed):
    table, incident = drawn(kind, seed)
    if (outcome := Key.of(incident).outcome) is not None:
        assert Scene(table, incident).shows_success() == (outcome == "succeeded")


def test_a_seed_gives_the_same_pair_of_two_kinds_and_one_size():
    recipe = Recipe(("Port scan", "syn-flood"), packets=8000, seed=3)
    pair = generated(recipe, 2)
    assert pair == generated(recipe, 2)
    assert ["seed 3" in material.key.story for material in pair] == [False, True]
    assert {material.key.kinds for material in pair} == {("port_scan",), ("syn_flood",)}


def test_practice_is_sometimes_clean_and_a_pair_only_on_request(monkeypatch):
    monkeypatch.setattr(
        "atena_tui.drills.generated.generate",
        lambda seed, kinds, **_: generate(0, kinds=kinds and ["spam"], packets=50),
    )

    def clean(count, **options):
        drills = (generated(Recipe(seed=seed, **options), count) for seed in range(30))
        return {sum(material.key.kinds == ("none",) for material in drill) for drill in drills}

    assert (clean(1), clean(2), clean(2, clean_chance=1)) == ({0, 1}, {0}, {1})


def test_the_last_page_does_not_give_the_incident_away():
    for seed in range(8, 13):
        (material,) = generated(Recipe(("exploit",), packets=8000, seed=seed))
        table = Scenario(material.data[0], ()).table()
        last_page = np.arange(len(table))[-20:]
        assert not np.isin(last_page, rows_after(table, naming(material.key.attackers[0][0]))).all()


def test_the_first_page_does_not_give_the_incident_away():
    for seed in range(12):
        (material,) = generated(Recipe(("port_scan",), packets=8000, seed=seed))
        table = Scenario(material.data[0], ()).table()
        scan = rows_after(table, naming(material.key.attackers[0][0]), naming(material.key.victims[0][0]))
        assert (scan < 20).sum() < 10


def test_an_unknown_kind_is_refused_with_the_choices():
    with pytest.raises(AtenaError, match="choose from port_scan, os_fingerprinting"):
        kind_named("ransomware")
