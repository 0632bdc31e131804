"""The network that looks at each lead's features and predicts how well it isolates an incident."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from atena_models.agents.layers import Array, Arrays, Parameters, dense, initial_layers, log_softmax
from atena_models.agents.scout.traits.scales import Numbers
from atena_parsers.column import Rows
from atena_parsers.errors import AtenaError

ROLES = ("client", "server", "mac")  # which of a lead's parties can be the hostile one
PREFIX = "judge"
MOST_ASSESSED = 1000
_BLOCK = 1024  # leads whose features fit in the cache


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
            np.mean(parts, axis=0) for parts in zip(*opinions, strict=True)
        )
        return Opinion(
            _sigmoid(familiarity), _sigmoid(hostility), _sigmoid(roles), np.exp(log_softmax(np, kinds))
        )

    def assess_the_likely(self, features: Mapping[str, Numbers]) -> Opinion:
        """Among very many leads, those that one member finds least likely are given no chance."""
        count = len(next(iter(features.values())))
        if count <= MOST_ASSESSED:
            return self.assess(matrix(features, self.features))
        blocks = (slice(start, start + _BLOCK) for start in range(0, count, _BLOCK))
        looks = [opinion(self.parameters, 0, matrix(features, self.features, block)) for block in blocks]
        first_look = np.concatenate([look.familiarity for look in looks])
        likely = np.argpartition(-first_look, MOST_ASSESSED)[:MOST_ASSESSED]
        assessed = self.assess(matrix(features, self.features, likely))
        whole = Opinion(*(np.zeros((count, *part.shape[1:]), np.float32) for part in assessed))
        for into, part in zip(whole, assessed, strict=True):
            into[likely] = part
        return whole


def matrix(
    features: Mapping[str, Numbers], names: Sequence[str], leads: Rows | slice = slice(None)
) -> NDArray[np.float32]:
    if unknown := set(names) - features.keys():
        raise AtenaError(f"this agent needs a feature named {min(unknown)!r}; upgrade atena-tui")
    return np.array([features[name][leads] for name in names], np.float32).T


def _sigmoid(logits: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(logits / 2)
