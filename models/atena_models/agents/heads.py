"""The multi-softmax layer: one distribution for the kind of operation and one for each parameter."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from atena_models.agents.layers import Array, Arrays, log_softmax

_HALF_LOG_TAU = 0.5 * math.log(math.tau)
# A head counts only where an earlier head counts and made one of these choices.
When = tuple[str, tuple[int, ...]]


@dataclass(frozen=True)
class Categorical:
    logits: Array  # [batch, choices], or [batch, the choices of `given`, choices]
    when: When | None = None
    given: str | None = None

    def repeated(self, times: int) -> Self:
        return replace(self, logits=self.logits.repeat(times, axis=0))

    def _log_probabilities(self, xp: Any, actions: Arrays) -> Array:
        if self.given is None:
            return log_softmax(xp, self.logits)
        return log_softmax(xp, self.logits[xp.arange(len(self.logits)), actions[self.given]])

    def sample(self, earlier: Arrays, rng: np.random.Generator, temperature: float) -> Array:
        log_probabilities = self._log_probabilities(np, earlier)
        return (log_probabilities + temperature * rng.gumbel(size=log_probabilities.shape)).argmax(axis=-1)

    def measure(self, xp: Any, actions: Arrays, chosen: Array) -> tuple[Array, Array]:
        logs = self._log_probabilities(xp, actions)
        return logs[xp.arange(len(logs)), chosen], -(xp.exp(logs) * logs).sum(axis=-1)


@dataclass(frozen=True)
class Gaussian:
    mean: Array  # [batch]
    log_std: Array
    when: When | None = None

    def repeated(self, times: int) -> Self:
        return replace(self, mean=self.mean.repeat(times), log_std=self.log_std.repeat(times))

    def sample(self, earlier: Arrays, rng: np.random.Generator, temperature: float) -> Array:
        noise = rng.standard_normal(len(self.mean), np.float32)
        return self.mean + temperature * np.exp(self.log_std) * noise

    def measure(self, xp: Any, actions: Arrays, chosen: Array) -> tuple[Array, Array]:
        standard = (chosen - self.mean) * xp.exp(-self.log_std)
        return -0.5 * standard**2 - self.log_std - _HALF_LOG_TAU, self.log_std + _HALF_LOG_TAU + 0.5


Heads = Mapping[str, Categorical | Gaussian]


def sample(heads: Heads, rng: np.random.Generator, temperature: float = 1.0) -> dict[str, Array]:
    actions: dict[str, Array] = {}
    for name, head in heads.items():
        actions[name] = head.sample(actions, rng, temperature)
    return actions


def log_probability_and_entropy(xp: Any, heads: Heads, actions: Arrays) -> tuple[Array, Array]:
    """Summed over the heads that each action uses. The others neither earn nor learn."""
    used: dict[str, Array] = {}
    log_probability = entropy = 0
    for name, head in heads.items():
        used[name] = 1
        if head.when is not None:
            earlier, choices = head.when
            used[name] = used[earlier] * sum(actions[earlier] == choice for choice in choices)
        own_log_probability, own_entropy = head.measure(xp, actions, actions[name])
        log_probability = log_probability + used[name] * own_log_probability
        entropy = entropy + used[name] * own_entropy
    return log_probability, entropy
