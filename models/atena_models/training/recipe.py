"""What training one architecture takes, beyond the trainer that all of them share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from atena_models.agents.layers import Parameters
from atena_models.agents.policy import LearnedAgent, Policy
from atena_models.exploration.exploration import Exploration
from atena_models.rewards.reward import Weights
from atena_models.training.environment import Dataset
from atena_models.training.settings import Settings
from atena_parsers.table import Table

T = TypeVar("T")


class Track(Protocol):
    """Passes items through while it shows progress."""

    def __call__(self, items: Iterable[T], total: int, label: str) -> Iterable[T]: ...


def untracked(items: Iterable[T], total: int, label: str) -> Iterable[T]:
    return items


@dataclass(frozen=True)
class Material:
    tables: Sequence[Table]  # the user's files
    sessions: Sequence[Exploration]  # the user's saved sessions
    scenarios: int
    seed: int
    start: LearnedAgent | None  # None when training from scratch
    track: Track = untracked
    checkpoint: Parameters | None = None  # when resuming


@dataclass(frozen=True)
class Recipe:
    description: str
    settings: Settings
    weights: Weights
    scenarios: int
    prepare: Callable[[Material], tuple[Policy, list[Dataset]]]
