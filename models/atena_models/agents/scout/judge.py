"""The network that looks at each lead's features and predicts how well it isolates an incident."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from atena_models.agents.layers import Array, Arrays, Parameters, dense, initial_layers
from atena_models.agents.scout.traits import Numbers

ROLES = ("client", "server", "mac")  # which of a lead's parties can be the hostile one
PREFIX = "judge"


class Opinion(NamedTuple):
    """Logits from `opinion`; probabilities from `Judge.assess`. The first axis is the lead."""

    familiarity: Array  # precision times recall, for the incident that the lead fits best
    hostility: Array  # the share of its rows that belong to any incident
    roles: Array
    kinds: Array


def opinion(parameters: Arrays, member: int, features: Array) -> Opinion:
    out = dense(parameters, f"{PREFIX}{member}", 2 * features - 0.5)
    return Opinion(out[:, 0], out[:, 1], out[:, 2 : 2 + len(ROLES)], out[:, 2 + len(ROLES) :])


@dataclass(frozen=True, eq=False)
class Judge:
    """A few small networks whose logits are averaged: on traffic unlike their training, they disagree."""

    features: tuple[str, ...]
    kinds: tuple[str, ...]
    members: int
    parameters: Parameters

    @classmethod
    def untrained(
        cls,
        features: tuple[str, ...],
        kinds: tuple[str, ...],
        members: int,
        width: int,
        rng: np.random.Generator,
    ) -> "Judge":
        sizes = [len(features), width, width // 2, 2 + len(ROLES) + len(kinds)]
        layers = (initial_layers(f"{PREFIX}{member}", sizes, rng, last_gain=0.1) for member in range(members))
        return cls(
            features, kinds, members, {name: array for layer in layers for name, array in layer.items()}
        )

    def assess(self, features: NDArray[np.floating]) -> Opinion:
        opinions = [opinion(self.parameters, member, features) for member in range(self.members)]
        familiarity, hostility, roles, kinds = (
            sum(parts) / self.members for parts in zip(*opinions, strict=True)
        )
        odds = np.exp(kinds - kinds.max(axis=1, keepdims=True))
        return Opinion(
            *map(_sigmoid, (familiarity, hostility, roles)), odds / odds.sum(axis=1, keepdims=True)
        )


def matrix(features: Mapping[str, Numbers], names: tuple[str, ...]) -> NDArray[np.float32]:
    return np.array([features[name] for name in names], np.float32).T


def _sigmoid(logits: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(logits / 2)
