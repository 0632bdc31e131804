"""Play a batch of episodes and work out how much better than expected each action turned out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from atena_models.agents.heads import log_probability_and_entropy, sample
from atena_models.agents.layers import Parameters
from atena_models.agents.policy import Action, Observation, Policy, stacked

Environment = gymnasium.Env[Observation, Action]


@dataclass(frozen=True)
class Rollout:
    """Every array is [step, episode, ...]."""

    observations: Observation
    actions: dict[str, NDArray[Any]]
    log_probabilities: NDArray[np.float32]
    values: NDArray[np.float32]
    rewards: NDArray[np.float32]
    per_episode: dict[str, float]  # the mean of each reward component, and of each operation's use

    @property
    def mean_return(self) -> float:
        return float(self.rewards.sum(axis=0).mean())


def collect(
    environments: Sequence[Environment], policy: Policy, parameters: Parameters, rng: np.random.Generator
) -> Rollout:
    """One episode in each environment. Episodes have a fixed length, so they end together."""
    seen = [environment.reset(seed=int(rng.integers(2**31)))[0] for environment in environments]
    observations, actions, log_probabilities, values, rewards = [], [], [], [], []
    totals: Counter[str] = Counter()
    ended = False
    while not ended:
        observations.append(stacked(seen))
        output = policy.forward(np, parameters, observations[-1])
        actions.append(sample(output.heads, rng))
        log_probabilities.append(log_probability_and_entropy(np, output.heads, actions[-1])[0])
        values.append(output.value)
        chosen = zip(*(choices.tolist() for choices in actions[-1].values()), strict=True)
        results = [
            env.step(dict(zip(output.heads, c, strict=True)))
            for env, c in zip(environments, chosen, strict=True)
        ]
        seen, ended = [result[0] for result in results], results[0][2]
        rewards.append([result[1] for result in results])
        for *_, info in results:
            totals.update(info.get("components", {}))
            totals["wasted" if info.get("wasted", True) else info["operation"].verb] += 1
    return Rollout(
        stacked(observations),
        stacked(actions),
        np.array(log_probabilities, np.float32),
        np.array(values, np.float32),
        np.array(rewards, np.float32),
        per_episode={name: total / len(environments) for name, total in totals.items()},
    )


def advantages(
    rewards: NDArray[np.float32], values: NDArray[np.float32], discount: float, gae_lambda: float
) -> NDArray[np.float32]:
    """Generalised advantage estimates for whole episodes."""
    following = np.concatenate([values[1:], np.zeros_like(values[:1])])
    estimates = rewards + discount * following - values
    for step in reversed(range(len(estimates) - 1)):
        estimates[step] += discount * gae_lambda * estimates[step + 1]
    return estimates.astype(np.float32)
