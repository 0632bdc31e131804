from statistics import fmean

import numpy as np
import pytest
import torch

from atena_models.agents.agent import Actions, Situation
from atena_models.agents.catalog import find_agent
from atena_models.agents.heads import log_probability_and_entropy, sample
from atena_models.engine.operations import Back, Filter, Group
from atena_models.engine.session import Session
from atena_models.exploration.exploration import Exploration
from atena_models.scenarios import generate
from atena_models.training.plain_tables import plain_table as generated_table
from atena_parsers.schema import ATTRIBUTES
from tests.tables import packets_table, plain_table, six_packets

AGENTS = ["default", "paper", "random"]


@pytest.fixture(scope="module")
def tables():
    return [generate(seed, packets=2000).table() for seed in range(4)]


def played(table, agent, steps=10, **options):
    return list(Exploration(table, find_agent(agent), **options).play(steps))


@pytest.mark.parametrize("agent", AGENTS)
def test_ten_steps_show_nothing_empty_or_repeated_and_can_be_replayed(agent, tables):
    for table in (*tables, generated_table(1)):
        steps = played(table, agent)
        displays = [step.node.display for step in steps if step.operation != Back()]
        assert len(steps) == 10
        assert all(map(len, displays))
        assert len({display.fingerprint for display in displays}) == len(displays)
        replayed = Session.after(steps[0].source.display.selection, [step.operation for step in steps])
        assert replayed.display.fingerprint == steps[-1].node.display.fingerprint


@pytest.mark.parametrize("agent", AGENTS)
def test_the_same_seed_gives_the_same_session(agent):
    first, second = (played(generate(3, packets=2000).table(), agent, seed=7) for _ in range(2))
    assert [step.operation for step in first] == [step.operation for step in second]


def test_another_seed_gives_another_random_session(tables):
    first, second = (played(tables[0], "random", seed=seed) for seed in (1, 2))
    assert [step.operation for step in first] != [step.operation for step in second]


@pytest.mark.parametrize("agent", AGENTS)
def test_the_papers_actions_are_all_that_is_used_when_asked(agent, tables):
    operations = [step.operation for t in tables for step in played(t, agent, actions=Actions.PAPER)]
    assert {type(operation) for operation in operations} == {Filter, Group, Back}
    assert {operation.attr for operation in operations if operation != Back()} <= ATTRIBUTES.keys()
    assert {o.cmp for o in operations if isinstance(o, Filter)} <= {"==", "!=", "contains"}
    assert {o.agg for o in operations if isinstance(o, Group)} == {"count"}


@pytest.mark.parametrize("agent", [*AGENTS, "greedy"])
@pytest.mark.parametrize(
    "table",
    [
        plain_table(only=["one"]),
        plain_table(empty=[None, None]),
        packets_table(length=[60, 61]),
        six_packets(),
    ],
)
def test_a_tiny_table_ends_the_session_early_without_a_flawed_step(agent, table):
    exploration = Exploration(table, find_agent(agent))
    assert all(step.flaw is None for step in exploration.play(4))
    assert all(finding.severity == "low" for finding in exploration.findings())


def test_paper_out_earns_random_on_unseen_scenarios(tables):
    paper, random = ([sum(s.reward.total for s in played(t, name)) for t in tables] for name in AGENTS[1:])
    assert min(paper) > max(random) + 3
    assert fmean(paper) > 10


def test_greedy_takes_a_step_that_no_other_agent_beats(tables):
    (best,) = played(tables[0], "greedy", steps=1)
    assert all(best.reward.total >= played(tables[0], "random", 1, seed=n)[0].reward.total for n in range(5))


@pytest.mark.parametrize("name", ["default", "paper"])
def test_numpy_and_torch_run_the_same_network(name, tables):
    agent = find_agent(name)
    observation = agent.policy.observe(Situation(Exploration(tables[0], agent).scorer))
    batch = {key: array[None].repeat(50, axis=0) for key, array in observation.items()}
    output = agent.policy.forward(np, agent.parameters, batch)
    actions = sample(output.heads, np.random.default_rng(0), temperature=3)

    def tensors(arrays):
        return {key: torch.from_numpy(array) for key, array in arrays.items()}

    twin = agent.policy.forward(torch, tensors(agent.parameters), tensors(batch))
    ours = log_probability_and_entropy(np, output.heads, actions)[0]
    assert log_probability_and_entropy(torch, twin.heads, tensors(actions))[0].numpy() == pytest.approx(
        ours, abs=1e-3
    )
    assert twin.value.numpy() == pytest.approx(output.value, abs=1e-3)
