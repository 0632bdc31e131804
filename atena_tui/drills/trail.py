"""Steps as they are kept with a result: whole, so that a debrief needs neither the data nor the agent."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from atena_models.engine.vector import DisplayVector, Spread
from atena_models.exploration.exploration import ANALYST, Exploration, Step


@dataclass(frozen=True)
class Footprint:
    operation: str
    is_own: bool  # the trainee chose it
    depth: int
    rows: int
    caption: str
    flaw: str
    reward: float
    components: tuple[tuple[str, float, float], ...]  # name, value, weight
    votes: tuple[tuple[bool, str], ...]  # for or against, and why
    spreads: tuple[tuple[str, int, float, int, int, float], ...]  # attribute, its Spread, its state
    groups: tuple[int, float, float]  # count, mean size, variance
    is_sampled: bool
    scaled: tuple[float, ...]

    @classmethod
    def of(cls, step: Step) -> Self:
        reward, vector = step.reward, step.reward.vector
        assert vector is not None  # only training's stand-in for a wasted step has none
        return cls(
            str(step.operation),
            step.by == ANALYST,
            len(step.node.path),
            len(step.node.display),
            step.caption,
            step.flaw.value if step.flaw else "",
            reward.total,
            tuple((name, float(v), getattr(reward.weights, name)) for name, v in reward.components.items()),
            tuple((bool(rule.verdict), rule.reason) for rule in reward.votes),
            tuple(
                (name, spread.total, spread.entropy, spread.distinct, spread.nulls, state)
                for name, spread, state in zip(vector.attributes, vector.spreads, vector.states, strict=True)
            ),
            (vector.groups, vector.group_size_mean, vector.group_size_variance),
            vector.is_sampled,
            tuple(vector.scaled.round(4).tolist()),
        )

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        frozen: dict[str, Any] = {name: _frozen(value) for name, value in stored.items()}
        return cls(**frozen)

    @property
    def vector(self) -> DisplayVector:
        return DisplayVector(
            tuple(row[0] for row in self.spreads),
            tuple(Spread(*row[1:5]) for row in self.spreads),
            tuple(row[5] for row in self.spreads),
            *self.groups,
            self.is_sampled,
            np.array(self.scaled),
        )


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def trail_of(exploration: Exploration) -> tuple[Footprint, ...]:
    return tuple(map(Footprint.of, exploration.steps))


@dataclass(frozen=True)
class AgentRun:
    """What the agent does with the same data, left alone."""

    name: str
    trail: tuple[Footprint, ...]
    findings: tuple[str, ...]

    @classmethod
    def played(cls, exploration: Exploration) -> Self:
        list(exploration.play())
        findings = tuple(finding.summary for finding in exploration.findings())
        return cls(exploration.agent.name, trail_of(exploration), findings)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(
            stored["name"], tuple(map(Footprint.from_json, stored["trail"])), tuple(stored["findings"])
        )
