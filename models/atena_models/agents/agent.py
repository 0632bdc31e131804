"""What every agent is given and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np

from atena_models.engine.conditions import Condition
from atena_models.engine.operations import Operation
from atena_models.engine.session import Session
from atena_models.rewards.reward import RewardModel, Scorer

SESSION_STEPS = 10


class Actions(StrEnum):
    ALL = "all"
    PAPER = "paper"  # FILTER by ==, != or contains; GROUP with count; BACK; on the core attributes


@dataclass(frozen=True)
class Situation:
    scorer: Scorer
    actions: Actions = Actions.ALL
    steps_left: int = SESSION_STEPS
    knows_targets: bool = False  # an analyst's targets may be looked at; a planted incident may not
    # What a policy worked out to observe this situation, kept for decoding its action.
    worked_out: dict[str, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def session(self) -> Session:
        return self.scorer.session


@dataclass(frozen=True)
class Proposal:
    operation: Operation
    probability: float | None = None  # under a learned policy


@dataclass(frozen=True)
class Finding:
    summary: str
    severity: str  # high, medium or low
    kind: str  # what it looks like
    confidence: float
    actors: tuple[str, ...]
    targets: tuple[str, ...]
    first: str | None
    last: str | None
    outcome: str
    rows: int
    conditions: tuple[Condition, ...]  # select the evidence
    step: int | None  # the step that shows the evidence, from 1


@dataclass(frozen=True)
class CurvePoint:
    steps: int
    mean_return: float


@dataclass
class Agent(ABC):
    name: str
    description: str
    reward: RewardModel
    curve: tuple[CurvePoint, ...] = ()

    @abstractmethod
    def propose(self, situation: Situation, rng: np.random.Generator) -> Iterator[Proposal]:
        """Next operations, best first. The caller skips any that would show nothing new."""

    def findings(self, session: Session) -> list[Finding]:
        """What the displays so far add up to, best first."""
        return []
