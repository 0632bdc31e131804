import numpy as np
import pytest

from atena_models.agents.catalog import find_agent
from atena_models.agents.scout import talks
from atena_models.agents.scout.features import features_of
from atena_models.agents.scout.suspects import leads_in
from atena_models.engine.operations import Filter
from atena_models.engine.selection import Selection
from atena_models.exploration.exploration import Exploration
from atena_models.scenarios import VIEWS, generate
from atena_models.training.excerpts import Labelled, Truth
from tests.tables import packets_table


def explored(table, **options):
    exploration = Exploration(table, find_agent("default"), **options)
    list(exploration.play())
    return exploration


def scenario_of(kind, seed=0):
    return generate(seed, kinds=[kind], packets=5000, share=(0.03, 0.1), tidy=True)


def test_a_leads_filters_select_exactly_its_talks():
    whole = Selection.of(generate(5, packets=1500).table())
    leads = leads_in(whole)
    row_sets = set()
    for lead in range(len(leads)):
        rows = leads.talks.rows[np.isin(leads.talks.of_row, leads.talks_in(lead))]
        row_sets.add(rows.tobytes())
        # TLS and HTTP have domains too.
        if all(operation.attr != "domain" for operation in leads.filters(lead)):
            selected = whole.where(*leads.filters(lead)).rows
            assert np.intersect1d(selected, leads.talks.rows).tolist() == rows.tolist()
    assert len(row_sets) == len(leads) > 20


@pytest.mark.parametrize("view", VIEWS)
def test_features_stay_between_zero_and_one_in_every_view(view):
    leads = leads_in(Selection.of(generate(8, packets=1500).table(view)))
    features = np.array(list(features_of(leads).values()), float)
    assert -1e-4 <= features.min() < features.max() <= 1 + 1e-4


@pytest.mark.parametrize(
    "kind", ["port_scan", "ping_sweep", "dns_tunnel", "password_guessing", "arp_spoofing"]
)
def test_the_session_isolates_and_names_an_unseen_incident(kind):
    scenario = scenario_of(kind)
    (incident,) = scenario.incidents
    exploration = explored(scenario.table())
    finding = exploration.findings()[0]
    shown = exploration.steps[finding.step - 1].node.display.selection.rows
    assert finding.severity != "low"
    assert set(finding.actors) & set(incident.actors)
    assert np.isin(shown, incident.rows).mean() >= 0.8
    assert finding.first <= finding.last
    assert finding.rows == len(exploration.session.root.display.selection.where(*finding.conditions))


def test_one_exchange_is_explored_by_its_details():
    ends = {"src_ip": ["10.0.0.1"] * 60, "dst_ip": ["10.0.0.2"] * 60}
    steps = explored(packets_table(**ends, length=[60, 60, 1500] * 20)).steps
    assert steps[0].operation.attr == "length"


def test_everyday_traffic_raises_no_alarm():
    tables = [generate(seed, kinds=[], packets=3000).table() for seed in range(6)]
    assert [f for table in tables for f in explored(table).findings() if f.severity != "low"] == []


def test_excluding_a_known_good_host_reruns_without_it():
    scenario = scenario_of("port_scan")
    (actor,) = scenario.incidents[0].actors
    rerun = explored(scenario.table()).restarted(Filter("host", "!=", actor))
    list(rerun.play())
    assert rerun.hidden_rows >= len(scenario.incidents[0].rows)
    assert all(actor not in finding.summary for finding in rerun.findings())


def test_an_analysts_targets_steer_the_session():
    table = generate(2, kinds=[], packets=5000, tidy=True).table()
    servers = table.column("server")
    targets = np.flatnonzero(servers.codes == np.argsort(-servers.counts)[6])
    steps = explored(table, targets=[targets]).steps
    assert sum(step.reward.components["familiarity"] for step in steps) > 0.9


def test_a_small_incident_survives_the_thinning_of_a_flood(monkeypatch):
    monkeypatch.setattr(talks, "MOST_TALKS", 1500)
    scenario = generate(1, kinds=["port_scan", "exploit"], packets=20_000, share=(0.8, 0.9), tidy=True)
    found = talks.talks_of(Selection.of(scenario.table()))
    scan, exploit = (np.isin(incident.rows, found.rows).mean() for incident in scenario.incidents)
    assert len(found) <= 1500
    assert scan < 0.6 < 0.95 < exploit


def test_an_excerpt_keeps_its_truth_in_step_with_its_rows():
    table = generate(0, kinds=[], packets=100).table()
    whole = Labelled(table, (Truth(np.arange(10, 20), "kept"), Truth(np.arange(28, 60), "cut")))
    cut = whole.only((np.arange(len(table)) >= 12) & (np.arange(len(table)) < 30))
    assert [(truth.kind, truth.rows.tolist()) for truth in cut.truths] == [("kept", list(range(8)))]
    assert cut.table.column("number").to_arrow().to_pylist() == list(range(13, 29))


def test_a_capture_with_only_the_senders_macs_keeps_its_talks_whole():
    hosts, macs = ["10.0.0.1", "10.0.0.2"], ["02:00:00:00:00:01", "02:00:00:00:00:02"]
    table = packets_table(src_ip=hosts * 4, dst_ip=hosts[::-1] * 4, src_mac=macs * 4)
    assert len(talks.talks_of(Selection.of(table))) == 1


@pytest.mark.parametrize("seed", [9110, 9124])
def test_the_target_of_a_reflection_is_the_host_that_gets_the_replies(seed):
    scenario = generate(seed, kinds=["reflection"], packets=2500)
    assert explored(scenario.table()).findings()[0].targets == scenario.incidents[0].targets


def test_a_scan_is_found_in_a_log_with_no_source_ports():
    ends = {"src_ip": ["198.51.100.7"] * 300, "dst_ip": ["10.0.0.2"] * 300}
    table = packets_table(**ends, dst_port=list(range(1, 301)), transport=["TCP"] * 300, event=["SYN"] * 300)
    finding = explored(table).findings()[0]
    assert (finding.kind, finding.actors) == ("Port scan", ("198.51.100.7",))
