import ipaddress
import json
import subprocess
import sys

import numpy as np
import pytest

from atena_models.scenarios import KINDS, OUTCOMES, generate
from atena_parsers.errors import AtenaError
from tests.models.scenarios.reading import column, packets_of


def test_the_same_seed_gives_the_same_bytes_in_another_process():
    code = "import sys, atena_models.scenarios as s; sys.stdout.buffer.write(s.generate(7, packets=900).pcap)"
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True).stdout
        == generate(7, packets=900).pcap
    )


def test_other_seeds_give_other_bytes():
    assert len({generate(seed, packets=200).pcap for seed in (-1, 0, 1, 2**70)}) == 4


@pytest.mark.parametrize("packets", [500, 5000, 40_000])
def test_the_size_is_near_what_was_asked(packets):
    assert 0.85 * packets < len(generate(3, kinds=["port_scan"], packets=packets).table()) < 1.25 * packets


@pytest.mark.parametrize("share", [(0.02, 0.04), (0.4, 0.5), (0.9, 0.95)])
@pytest.mark.parametrize("kind", ["port_scan", "password_guessing", "dns_tunnel"])
def test_the_share_is_bounded(kind, share):
    scenario = generate(5, kinds=[kind], packets=5000, share=share, tidy=True)
    assert 0.7 * share[0] < len(scenario.incidents[0].rows) / len(scenario.table()) < 1.3 * share[1]


def test_kinds_are_planted_in_order_and_share_no_row():
    kinds = ["exploit", "port_scan", "exploit"]
    incidents = generate(1, kinds=kinds, packets=2000).incidents
    assert [incident.kind for incident in incidents] == kinds
    rows = np.concatenate([incident.rows for incident in incidents])
    assert len(np.unique(rows)) == len(rows)


def test_unasked_kinds_number_zero_to_three():
    assert generate(1, kinds=[], packets=300).incidents == ()
    assert {len(generate(seed, packets=100).incidents) for seed in range(60)} == {0, 1, 2, 3}


@pytest.mark.parametrize("kind", KINDS)
def test_every_stated_fact_is_in_the_packets(kind):
    for seed in range(4):
        scenario = generate(100 * KINDS.index(kind) + seed, kinds=[kind], packets=600)
        [incident] = scenario.incidents
        table = scenario.table().take(incident.rows)
        addresses = {*column(table, "src_ip"), *column(table, "dst_ip")} - {None}
        seen = addresses | set(column(table, "src_mac"))
        assert len(incident.actors) <= 3
        assert set(incident.actors) <= seen
        for target in incident.targets:
            assert any(ipaddress.ip_address(text) in ipaddress.ip_network(target) for text in addresses)
        times = [time.timestamp() for time in table.column("time").to_arrow().to_pylist()]
        assert (incident.start, incident.end) == pytest.approx((min(times), max(times)), abs=1e-5)
        phase_times = [phase.time for phase in incident.phases]
        assert phase_times == sorted(phase_times)
        assert phase_times[0] == incident.start
        assert incident.outcome in OUTCOMES
        assert json.loads(json.dumps(incident.to_json()))["rows"] == incident.rows.tolist()


def test_documentation_scenarios_name_nothing_real():
    for seed in range(12):
        table = generate(seed, packets=600, documentation=True).table()
        for text in {*column(table, "src_ip"), *column(table, "dst_ip")} - {None}:
            address = ipaddress.ip_address(text)
            assert address.is_multicast or not address.is_global
        for name in set(column(table, "name")) - {None}:
            assert not name.endswith((".com", ".net", ".org", ".io"))


def test_a_snap_length_cuts_packets_and_keeps_their_lengths():
    whole, cut = (generate(2, kinds=[], packets=400, tidy=True, snap_length=size) for size in (None, 128))
    assert [data[:128] for data in packets_of(whole)] == packets_of(cut)
    assert column(whole.table(), "length") == column(cut.table(), "length")


def test_attackers_are_not_the_only_hosts_with_one_job():
    """Nor do they all come from one sort of address."""
    with_other_traffic, sorts = [], set()
    for seed in range(40):
        scenario = generate(seed, kinds=["port_scan"], packets=1000, share=(0.1, 0.2))
        [actor] = scenario.incidents[0].actors
        everyday = np.delete(np.array(column(scenario.table(), "src_ip"), object), scenario.incidents[0].rows)
        with_other_traffic.append(actor in everyday)
        sorts.add((ipaddress.ip_address(actor).version, ipaddress.ip_address(actor).is_global))
    assert 0.15 < np.mean(with_other_traffic) < 0.85
    assert sorts >= {(4, True), (4, False), (6, True)}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"kinds": ["portscan"]}, "no incident kind named 'portscan'"),
        ({"packets": 0}, "packets"),
        ({"packets": 10**9}, "packets"),
        ({"share": (0.5, 0.1)}, "share"),
        ({"share": (0, 0)}, "share"),
        ({"snap_length": 10}, "snap length"),
    ],
)
def test_a_wrong_request_names_its_cause(options, cause):
    with pytest.raises(AtenaError, match=cause):
        generate(0, **options)
