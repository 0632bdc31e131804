"""The reward of a step: a weighted sum of components."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import numpy as np

from atena_models.engine.display import Display
from atena_models.engine.operations import Back, Filter, Group
from atena_models.engine.session import Move, Session
from atena_models.engine.vector import DisplayVector, display_vector
from atena_models.rewards.coherency import LabelModel, votes
from atena_models.rewards.diversity import diversity
from atena_models.rewards.familiarity import Familiarity
from atena_models.rewards.interestingness import compaction, deviation
from atena_models.rewards.voting import Rule
from atena_parsers.column import Rows
from atena_parsers.errors import AtenaError

WASTED_COHERENCY = -1.0


@dataclass(frozen=True)
class Weights:
    interestingness: float = 1.0
    diversity: float = 1.0
    coherency: float = 1.0
    familiarity: float = 1.0  # counts only where there are targets
    curiosity: float = 0.0

    def updated(self, changes: Mapping[str, float]) -> Self:
        if unknown := changes.keys() - asdict(self).keys():
            raise AtenaError(f"no reward named {min(unknown)!r}; choose from {', '.join(asdict(self))}")
        return replace(self, **changes)


@dataclass(frozen=True)
class RewardModel:
    weights: Weights
    label_model: LabelModel

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        model = dict(stored["label_model"])
        log_odds = {name: float(value) for name, value in dict(model.pop("log_odds")).items()}
        weights = Weights(**{name: float(value) for name, value in dict(stored["weights"]).items()})
        return cls(weights, LabelModel(log_odds, **{name: float(value) for name, value in model.items()}))


@dataclass(frozen=True)
class Reward:
    components: Mapping[str, float]  # unweighted
    weights: Weights
    votes: tuple[Rule, ...] = ()
    vector: DisplayVector | None = field(default=None, repr=False)

    @property
    def total(self) -> float:
        return float(sum(getattr(self.weights, name) * value for name, value in self.components.items()))


class Scorer:
    """Rewards the moves of one session, and remembers what has been rewarded.

    `visits` counts states for curiosity. Training passes one counter to every episode on a dataset.
    """

    def __init__(
        self,
        model: RewardModel,
        session: Session,
        targets: Sequence[Rows] = (),
        visits: Counter[Hashable] | None = None,
        *,
        counts_lists: bool = True,
    ) -> None:
        self.model, self.session = model, session
        self.visits = Counter[Hashable]() if visits is None else visits
        self.root_vector = display_vector(session.root.display)
        self.vectors = self.root_vector.scaled[None, :]
        self._partitions: set[Hashable] = set()
        self._counts_lists = counts_lists
        self.aim_at(targets)

    def aim_at(self, targets: Sequence[Rows]) -> None:
        self.familiarities = [Familiarity(rows, counts_lists=self._counts_lists) for rows in targets]

    def score(self, move: Move) -> Reward:
        """The reward that a move would earn. Neither the scorer nor the session changes."""
        vector = display_vector(move.display)
        if move.flaw is not None:
            return replace(self.wasted(), vector=vector)
        voters = votes(self.session, move)
        components = self._nothing() | {"coherency": self.model.label_model.coherency(voters)}
        if not isinstance(move.operation, Back):
            components["interestingness"] = self._interestingness(move)
            components["diversity"] = diversity(vector.scaled, self.vectors)
            if self.familiarities:
                components["familiarity"] = sum(f.gain(move.display) for f in self.familiarities)
            if "curiosity" in components:
                components["curiosity"] = 1 / (self.visits[move.display.fingerprint] + 1)
        return Reward(components, self.model.weights, voters, vector)

    def wasted(self) -> Reward:
        """For a step that shows nothing new: less than any other step can earn."""
        return Reward(self._nothing() | {"coherency": WASTED_COHERENCY}, self.model.weights)

    def make(self, move: Move) -> Reward:
        """Score a move and make it."""
        reward = self.score(move)
        self.session.make(move)
        self.visits[move.display.fingerprint] += 1
        if move.flaw is None and reward.vector is not None and not isinstance(move.operation, Back):
            self.vectors = np.concatenate([self.vectors, reward.vector.scaled[None, :]])
            self._partitions.add(_partition(move.display))
            for familiarity in self.familiarities:
                familiarity.record(move.display)
        return reward

    def _nothing(self) -> dict[str, float]:
        components = {"interestingness": 0.0, "diversity": 0.0, "coherency": 0.0}
        if self.familiarities:
            components["familiarity"] = 0.0
        if self.familiarities or self.model.weights.curiosity:
            components["curiosity"] = 0.0
        return components

    def _interestingness(self, move: Move) -> float:
        before, after = move.source.display, move.display
        if after.sets is not None:
            return compaction(int(after.sets.sizes.sum()), len(after.sets))
        if isinstance(move.operation, Group) and after.groups is not None:
            # A new aggregate, or a key that splits nothing, compacts no further.
            is_finer = before.groups is None or len(after.groups) > len(before.groups)
            is_new = _partition(after) not in self._partitions
            return compaction(len(after), len(after.groups)) if is_finer and is_new else 0.0
        attr = move.operation.attr if isinstance(move.operation, Filter) else ""
        return deviation(after.selection, after.table.either_end.get(attr, (attr,)))


def _partition(display: Display) -> Hashable:
    return display.selection.fingerprint, frozenset(display.grouping.keys)
