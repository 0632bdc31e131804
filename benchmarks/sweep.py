"""Choose `paper`'s hyper-parameters and reward weights with short training runs.

usage: python benchmarks/sweep.py [STEPS]   (default: 50000 a run)

Hyper-parameters are chosen by return. Returns under different weights cannot be compared, so weights are
chosen by the product of the three unweighted components: it is highest where none is given up for another.
Weights are ruled out if a filter to one row earns over a tenth of an average step: diversity favours it.
"""

import sys
from dataclasses import replace
from functools import partial
from math import prod
from statistics import fmean

from returns import sessions, unseen_tables

from atena_models.agents.agent import Agent
from atena_models.agents.catalog import shipped_reward
from atena_models.agents.store import learned_agent
from atena_models.exploration.exploration import Exploration
from atena_models.rewards.reward import Weights
from atena_models.training.environment import ExplorationEnv
from atena_models.training.paper_recipe import PAPER
from atena_models.training.recipe import Material
from atena_models.training.settings import Settings
from atena_models.training.trainer import Trainer

COMPONENTS = ("interestingness", "diversity", "coherency")
SETTINGS = [{"learning_rate": r, "entropy_bonus": e} for r in (3e-4, 1e-3, 3e-3) for e in (0.01, 0.05)]
WEIGHTS = [(1, 1, 1), (2, 1, 1), (1, 2, 1), (1, 1, 2)]
FIRST_SWEEP_SEED = 500_000  # apart from training's scenarios and from those that results are reported on


def one_row_reward(agent: Agent) -> float:
    explorations = [Exploration(table, agent) for table in tables]
    for exploration in explorations:
        exploration.apply("group protocol")
    return fmean(exploration.apply("filter number == 1").reward.total for exploration in explorations)


def run(settings: Settings, weights: Weights) -> dict[str, float]:
    reward = replace(shipped_reward(), weights=weights)
    trainer = Trainer(policy, partial(ExplorationEnv, datasets, policy, reward), settings)
    list(trainer.run())
    agent = learned_agent(policy, trainer.parameters, reward, "candidate")
    played = sessions(agent, tables)
    rewards = [[step.reward for step in steps] for steps in played]
    result = {
        name: fmean(sum(r.components[name] for r in session) for session in rewards) for name in COMPONENTS
    }
    result |= {"product": prod(result.values()), "return": fmean(sum(r.total for r in s) for s in rewards)}
    result["one-row"] = one_row_reward(agent)
    label = f"rate {settings.learning_rate:<6} entropy {settings.entropy_bonus:<4} weights"
    figures = "  ".join(f"{name} {value:.2f}" for name, value in result.items())
    print(label, *(getattr(weights, name) for name in COMPONENTS), " ", figures, flush=True)
    return result


if __name__ == "__main__":
    short = replace(PAPER.settings, steps=int(sys.argv[1]) if sys.argv[1:] else 50_000)
    policy, datasets = PAPER.prepare(Material([], [], scenarios=80, seed=0, start=None))
    tables = unseen_tables(40, FIRST_SWEEP_SEED)
    settings = max(map(short.updated, SETTINGS), key=lambda s: run(s, Weights(*WEIGHTS[0]))["return"])
    results = {Weights(*numbers): run(settings, Weights(*numbers)) for numbers in WEIGHTS}
    sound = [weights for weights, result in results.items() if result["one-row"] < result["return"] / 100]
    weights = max(sound, key=lambda weights: results[weights]["product"])
    print("chosen:", settings, weights, sep="\n")
