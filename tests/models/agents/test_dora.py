from dataclasses import replace

import numpy as np
import pytest

from atena_models.agents.agent import Actions, Situation
from atena_models.agents.catalog import find_agent
from atena_models.agents.dora import DoraPolicy
from atena_models.engine.operations import Facet
from atena_models.exploration.exploration import Exploration
from atena_models.rewards.familiarity import precisions
from atena_parsers.errors import AtenaError
from tests.tables import packets_table, plain_table

FIRST_SCAN, SECOND_SCAN = np.arange(600, 660), np.arange(660, 720)


def two_scans(scanners=("10.0.5.5", "10.0.7.7"), web_port=443):
    rng = np.random.default_rng(0)
    rows = [
        (
            f"10.0.0.{rng.integers(20)}",
            f"192.0.2.{rng.integers(8)}",
            web_port,
            "TLS",
            int(rng.integers(200, 1500)),
        )
        for _ in range(600)
    ]
    rows += [(source, "10.0.9.1", port, "TCP", 60) for source in scanners for port in range(60)]
    names = "src_ip", "dst_ip", "dst_port", "protocol", "length"
    return packets_table(**dict(zip(names, zip(*rows, strict=True), strict=True)))


def played(table, *targets, curiosity=None):
    exploration = Exploration(table, find_agent("dora"), targets=targets)
    if curiosity is not None:
        weights = exploration.scorer.model.weights
        exploration.reweigh(replace(weights, curiosity=curiosity, familiarity=1 - curiosity))
    return list(exploration.play())


def first_to_show(steps, rows):
    opened = (step for step in steps if step.node.display.sets is None)
    return next(step.number for step in opened if precisions(step.node.display, rows).mean() >= 0.5)


@pytest.mark.parametrize("lead", [FIRST_SCAN, SECOND_SCAN[::2]])
def test_it_opens_the_targets_and_what_resembles_them(lead):
    steps = played(two_scans(), lead)
    own, other = (FIRST_SCAN, SECOND_SCAN) if lead[0] in FIRST_SCAN else (SECOND_SCAN, FIRST_SCAN)
    assert first_to_show(steps, own) <= 4
    assert first_to_show(steps, other) <= 10


def test_it_follows_a_rare_host_down_through_subnets():
    rng = np.random.default_rng(0)
    sources = [f"10.{a}.{b}.{c}" for a, b, c in rng.integers(30, size=(20_000, 3))] + ["10.17.4.99"] * 12
    targets = np.arange(20_000, 20_012)
    table = packets_table(src_ip=sources, length=rng.integers(60, 1500, len(sources)))
    assert first_to_show(played(table, targets), targets) <= 6


def test_it_steers_in_a_table_that_is_no_network_log():
    rng = np.random.default_rng(0)
    airline = [f"airline {n}" for n in rng.integers(25, size=2000)]
    table = plain_table(gate=[f"g{n}" for n in rng.integers(6, size=2000)], airline=airline)
    targets = np.flatnonzero(np.array(airline) == "airline 17")
    assert first_to_show(played(table, targets), targets) == 2


def test_without_targets_every_step_shows_something_new():
    steps = played(two_scans())
    assert [step.flaw for step in steps] == [None] * 10
    assert {"facet", "open"} <= {step.operation.verb for step in steps}


@pytest.mark.parametrize(
    "table", [plain_table(a=["x"]), plain_table(a=["x", "y"]), packets_table(length=[60])]
)
def test_a_tiny_table_ends_the_session_early_or_without_a_flaw(table):
    assert all(step.flaw is None for step in played(table, np.array([0])))


def test_what_it_sees_holds_no_address_or_port():
    def seen(table):
        exploration = Exploration(table, find_agent("random"), targets=[FIRST_SCAN])
        exploration.apply("facet src_ip")
        return DoraPolicy().observe(Situation(exploration.scorer))

    one, other = seen(two_scans()), seen(two_scans(("172.16.0.1", "2001:db8::7"), web_port=8443))
    assert all(np.allclose(one[name], other[name]) for name in one)
    assert all(np.abs(array).max() <= 1 for array in one.values())


def test_more_curiosity_repeats_fewer_operators():
    def repeats(curiosity):
        steps = played(two_scans(), FIRST_SCAN, curiosity=curiosity)
        operators = [step.operation for step in steps if step.operation.verb != "open"]
        return len(operators) - len(set(operators))

    assert repeats(1.0) == 0 < repeats(0.0)


def test_it_completes_an_operation_that_the_analyst_began():
    exploration = Exploration(two_scans(), find_agent("dora"), targets=[FIRST_SCAN])
    offered = exploration.suggestions(3, lambda operation: isinstance(operation, Facet))
    assert len(offered) == 3
    assert offered[0].operation in (Facet(("src_ip",)), Facet(("host",)))


def test_it_says_that_it_cannot_keep_to_the_papers_actions():
    with pytest.raises(AtenaError, match="--actions paper"):
        Exploration(two_scans(), find_agent("dora"), actions=Actions.PAPER).advance()
