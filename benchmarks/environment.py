"""Steps a CPU-second of the environment, with random actions and the full reward.

usage: python benchmarks/environment.py [FILE]   (default: a generated capture of 8,648 packets)
"""

import sys
import time

import numpy as np

from atena_models.agents.catalog import shipped_reward
from atena_models.agents.paper import PaperPolicy
from atena_models.engine.selection import Selection
from atena_models.scenarios import generate
from atena_models.training.environment import Dataset, ExplorationEnv
from atena_models.training.rollout import collect
from atena_parsers.reading import read_table

EPISODES = 1000


def uniform_actions(environment: ExplorationEnv) -> float:
    """Every head drawn uniformly, as `action_space.sample()` draws it."""
    environment.action_space.seed(0)
    episodes = [[environment.action_space.sample() for _ in range(10)] for _ in range(EPISODES)]
    start = time.process_time()
    for actions in episodes:
        environment.reset()
        for action in actions:
            environment.step(action)
    return 10 * EPISODES / (time.process_time() - start)


def masked_actions(environments: list[ExplorationEnv]) -> float:
    """Drawn by an untrained network, which rules out meaningless actions. Its time is counted too."""
    policy, rng = environments[0].policy, np.random.default_rng(0)
    parameters = policy.initial_parameters(rng)
    start = time.process_time()
    rounds = EPISODES // len(environments)
    steps = sum(collect(environments, policy, parameters, rng).rewards.size for _ in range(rounds))
    return steps / (time.process_time() - start)


if __name__ == "__main__":
    table = read_table(sys.argv[1:]) if sys.argv[1:] else generate(0, packets=8648).table()
    datasets, reward = [Dataset(Selection.of(table))], shipped_reward()
    environments = [ExplorationEnv(datasets, PaperPolicy(), reward) for _ in range(20)]
    print(f"{len(table):,} rows, steps a CPU-second")
    print(f"uniform actions  {uniform_actions(environments[0]):,.0f}")
    print(f"masked actions   {masked_actions(environments):,.0f}")
