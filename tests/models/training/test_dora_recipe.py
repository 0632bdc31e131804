from dataclasses import replace
from functools import partial
from statistics import fmean

import numpy as np
import pytest

pytest.importorskip("torch")

from atena_models.agents.catalog import shipped_reward
from atena_models.agents.dora import DoraPolicy
from atena_models.engine.selection import Selection
from atena_models.rewards.reward import Weights
from atena_models.training.dora_recipe import DORA
from atena_models.training.environment import Dataset, ExplorationEnv
from atena_models.training.recipe import Material
from atena_models.training.trainer import Trainer
from tests.tables import plain_table


def toy_table():
    rng = np.random.default_rng(0)
    return plain_table(**{name: [f"{name}{n}" for n in rng.integers(5, size=200)] for name in "abc"})


@pytest.mark.parametrize(("algorithm", "steps"), [("ppo", 1000), ("a2c", 3000)])
def test_a_network_without_a_lean_learns_to_open_the_targets(algorithm, steps):
    whole, policy = Selection.of(toy_table()), DoraPolicy(lean=0)
    targets = np.flatnonzero(whole.table.column("b").codes == 3)
    reward = replace(shipped_reward(), weights=Weights(0, 0, 0, 1, 0))
    environment = partial(
        ExplorationEnv, [Dataset(whole, [targets], counts_lists=False)], policy, reward, steps=2
    )
    settings = replace(DORA.settings, algorithm=algorithm, steps=steps, environments=25, learning_rate=0.01)
    returns = [rollout.mean_return for rollout in Trainer(policy, environment, settings).run()]
    assert returns[0] < 0.4
    assert fmean(returns[-3:]) > 0.9


def test_leads_come_from_scenarios_and_from_the_users_files():
    table = toy_table()
    _, datasets = DORA.prepare(Material([table], [], scenarios=2, seed=0, start=None))
    own = [dataset.targets for dataset in datasets if dataset.whole.table is table]
    assert 0 < len(own) < len(datasets)
    assert all(len(lead) and set(lead) <= set(sought) for lead, sought in own)
    assert all((np.diff(rows) > 0).all() for dataset in datasets for rows in dataset.targets)
