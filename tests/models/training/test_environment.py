from dataclasses import replace

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from atena_models.agents.catalog import find_agent
from atena_models.agents.paper import BACK, GROUP
from atena_models.engine.selection import Selection
from atena_models.training.datasets import generated
from atena_models.training.environment import Dataset, ExplorationEnv
from tests.tables import plain_table, six_packets


def environment(agent_name, datasets):
    agent = find_agent(agent_name)
    return ExplorationEnv(datasets, agent.policy, agent.reward, paper_actions_share=0.3)


@pytest.fixture(scope="module")
def datasets():
    tables = six_packets(), plain_table(kind=["a", "b"] * 20, size=list(range(40)))
    return [*generated(range(2), with_targets=True), *(Dataset(Selection.of(table)) for table in tables)]


@pytest.mark.parametrize("agent_name", ["paper", "default"])
def test_gymnasium_accepts_the_environment(agent_name, datasets):
    # Curiosity counts visits across episodes, so a repeated episode rightly earns less.
    env = environment(agent_name, datasets)
    env.reward = replace(env.reward, weights=replace(env.reward.weights, curiosity=0))
    check_env(env, skip_render_check=True)


@pytest.mark.parametrize("agent_name", ["paper", "default"])
def test_any_actions_give_ten_steps_on_a_dataset_drawn_at_random(agent_name, datasets):
    env, sizes = environment(agent_name, datasets), set()
    env.action_space.seed(0)
    for _ in range(30):
        env.reset()
        sizes.add(len(env.situation.session.table))
        results = [env.step(env.action_space.sample()) for _ in range(10)]
        assert [ended for _, _, ended, _, _ in results] == [False] * 9 + [True]
        assert all(seen in env.observation_space and np.isfinite(reward) for seen, reward, *_ in results)
    assert len(sizes) == len(datasets)


def test_a_wasted_action_loses_and_leaves_the_display(datasets):
    env = environment("paper", datasets[:1])
    by_protocol = {"kind": GROUP, "group_attr": 9, "agg": 0, "agg_attr": 0}
    earned = [env.step(action)[1] for action in ({"kind": BACK}, by_protocol, by_protocol)]
    assert earned[0] == earned[2] == -env.reward.weights.coherency < earned[1]
    assert [str(operation) for operation in env.situation.session.current.path] == ["group protocol"]
