"""The settings of one training run."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from atena_parsers.errors import AtenaError

Algorithm = Literal["ppo", "a2c"]


@dataclass(frozen=True)
class Settings:
    algorithm: Algorithm = "ppo"
    steps: int = 200_000  # environment steps in all
    seed: int = 0
    environments: int = 128  # episodes played side by side for each update
    learning_rate: float = 1e-3  # falls linearly to a tenth
    entropy_bonus: float = 0.02  # falls with the learning rate
    discount: float = 1.0  # a session is short, and its last step matters as much as its first
    gae_lambda: float = 0.8
    value_weight: float = 0.5
    largest_gradient: float = 1.0
    paper_actions_share: float = 0.15  # of episodes that are limited to the paper's operations
    # PPO alone. A2C takes one gradient step on each whole rollout.
    clip: float = 0.2
    epochs: int = 4
    minibatches: int = 4

    def updated(self, changes: Mapping[str, Any]) -> Self:
        """With some settings changed. Values may be given as they were typed."""
        if unknown := changes.keys() - vars(self).keys():
            raise AtenaError(f"no setting named {min(unknown)!r}; choose from {', '.join(vars(self))}")
        try:
            settings = replace(self, **{k: type(getattr(self, k))(value) for k, value in changes.items()})
        except ValueError as error:
            raise AtenaError(f"a training setting needs a number: {error}") from None
        counts = settings.steps, settings.environments, settings.epochs, settings.minibatches
        numbers = [value for value in vars(settings).values() if not isinstance(value, str)]
        if min(counts) < 1 or not all(0 <= number < float("inf") for number in numbers):
            raise AtenaError("training settings cannot be negative, and counts start at 1")
        return settings
