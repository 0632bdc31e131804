"""Steps a CPU-second of the environment, with random actions and the full reward.

usage: python benchmarks/environment.py [FILE]   (default: a generated capture of about 8,600 packets)
"""

import sys
import time

import numpy as np

from atena_models.agents.catalog import shipped_reward
from atena_models.agents.paper import PaperPolicy
from atena_models.agents.policy import Action
from atena_models.engine.selection import Selection
from atena_models.scenarios import generate
from atena_models.training.environment import Dataset, ExplorationEnv
from atena_models.training.rollout import collect
from atena_parsers.reading import read_table
from atena_parsers.table import Table

EPISODES, STEPS = 1000, 10
Episodes = list[list[Action]]


def environment_on(table: Table) -> ExplorationEnv:
    return ExplorationEnv([Dataset(Selection.of(table))], PaperPolicy(), shipped_reward())


def uniform_actions(table: Table) -> Episodes:
    """Every head drawn uniformly. Many such actions mean nothing, and cost little."""
    space = environment_on(table).action_space
    space.seed(0)
    return [[space.sample() for _ in range(STEPS)] for _ in range(EPISODES)]


def meaningful_actions(table: Table) -> Episodes:
    """Drawn by an untrained network, which masks those that mean nothing."""
    policy, rng = PaperPolicy(), np.random.default_rng(0)
    datasets, reward = environment_on(table).datasets, shipped_reward()
    environments = [ExplorationEnv(datasets, policy, reward) for _ in range(EPISODES)]
    drawn = collect(environments, policy, policy.initial_parameters(rng), rng).actions
    return [
        [{head: drawn[head][step, n].item() for head in drawn} for step in range(STEPS)]
        for n in range(EPISODES)
    ]


def measure(table: Table, episodes: Episodes) -> str:
    environment, wasted, start = environment_on(table), 0, time.thread_time()
    for actions in episodes:
        environment.reset()
        wasted += sum(environment.step(action)[4]["wasted"] for action in actions)
    rate = EPISODES * STEPS / (time.thread_time() - start)
    return f"{rate:,.0f} steps a CPU-second, {wasted / (EPISODES * STEPS):.0%} of them wasted"


if __name__ == "__main__":
    table = read_table(sys.argv[1:]) if sys.argv[1:] else generate(0, packets=8600).table()
    print(f"{len(table):,} rows")
    print("uniform:   ", measure(table, uniform_actions(table)))
    print("meaningful:", measure(table, meaningful_actions(table)))
