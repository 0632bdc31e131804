"""DORA's network picks a set (this one, one on display, or the one before) and then an operator."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from atena_models.agents.agent import Situation
from atena_models.agents.dora.features import (
    ATTRIBUTE_FEATURES,
    FACET_PROMISES,
    OPERATORS,
    SET_FEATURES,
    SET_PROMISES,
    STATE_FEATURES,
    Sight,
)
from atena_models.agents.heads import Categorical
from atena_models.agents.layers import Array, Arrays, Parameters, dense, initial_layers, masked, relu
from atena_models.agents.policy import Action, Observation, Output, Policy
from atena_models.engine.operations import Back, Distribution, Facet, Neighbors, Open, Operation, Superset

STAY, BACK, FIRST_SET = range(3)
FACET, SUPERSET, NEIGHBORS, DISTRIBUTION = range(4)


@dataclass(frozen=True)
class DoraPolicy(Policy):
    """Attributes share one scorer and sets another, so `slots` and `sets` fix no parameter's shape."""

    architecture: ClassVar[str] = "dora"
    slots: int = 12
    sets: int = 12
    width: int = 48
    all_operators: bool = True  # otherwise the paper's TRADITIONAL pair: facet and superset
    lean: float = 2.5  # how strongly a new network favours what promises familiarity; training changes it

    def choices(self) -> dict[str, int | None]:
        return {"set": FIRST_SET + self.sets, "operator": len(OPERATORS), "attribute": self.slots}

    def initial_parameters(self, rng: np.random.Generator) -> Parameters:
        width, context = self.width, STATE_FEATURES + 2 * self.width
        to_sets, to_facets = np.zeros(SET_FEATURES, np.float32), np.zeros(ATTRIBUTE_FEATURES, np.float32)
        to_sets[SET_PROMISES] = to_facets[FACET_PROMISES] = self.lean
        return (
            {"set_shortcut": to_sets, "attribute_shortcut": to_facets}
            | initial_layers("attribute", [ATTRIBUTE_FEATURES, width], rng, 2**0.5)
            | initial_layers("set", [SET_FEATURES, width], rng, 2**0.5)
            | initial_layers("context", [context, 2 * width, width], rng, 0.5)
            | initial_layers("own_choices", [width, FIRST_SET + len(OPERATORS)], rng, 0.01)
            | initial_layers("attribute_choice", [width, width // 2, len(OPERATORS)], rng, 0.01)
            | initial_layers("set_choice", [width, width // 2, 1], rng, 0.01)
            | initial_layers("critic", [context, 2 * width, 1], rng, 0.1)
        )

    def sight(self, situation: Situation) -> Sight:
        if self.architecture not in situation.worked_out:
            situation.worked_out[self.architecture] = Sight(situation, self.slots, self.sets)
        sight: Sight = situation.worked_out[self.architecture]
        return sight

    def observe(self, situation: Situation) -> Observation:
        sight = self.sight(situation)
        operands = np.zeros((len(OPERATORS), self.slots), np.float32)
        for operator, slot, operation in self.operations(sight):
            operands[operator, slot] = sight.is_worth_trying(operation)
        picks = [operands.any(), sight.session.current.parent is not None, *sight.worth_opening()]
        return {
            "state": sight.state().astype(np.float32),
            "attributes": _padded(sight.attributes(), self.slots),
            "sets": _padded(sight.sets(), self.sets),
            "picks": _padded(np.array(picks), FIRST_SET + self.sets),
            "operands": operands,
        }

    def operations(self, sight: Sight) -> Iterator[tuple[int, int, Operation]]:
        """Each operator and attribute slot that stands for an operation."""
        attrs = sight.cells.attributes
        yield from ((FACET, slot, Facet((attr,))) for slot, attr in enumerate(attrs))
        yield SUPERSET, 0, Superset()
        if self.all_operators:
            yield from ((NEIGHBORS, slot, Neighbors(attr)) for slot, attr in enumerate(attrs))
            yield DISTRIBUTION, 0, Distribution()

    def forward(self, xp: Any, parameters: Arrays, observations: Arrays) -> Output:
        picks, operands = observations["picks"], observations["operands"]
        attributes = dense(parameters, "attribute", observations["attributes"])
        sets = dense(parameters, "set", observations["sets"])
        pooled = _pooled(xp, attributes, operands[:, FACET]), _pooled(xp, sets, picks[:, FIRST_SET:])
        summary = xp.concatenate([observations["state"], *pooled], axis=-1)
        context = dense(parameters, "context", summary)
        own = dense(parameters, "own_choices", relu(context))
        by_set = dense(parameters, "set_choice", relu(sets + context[:, None]))[..., 0]
        by_set = by_set + observations["sets"] @ parameters["set_shortcut"]
        shortcut = (observations["attributes"] @ parameters["attribute_shortcut"])[..., None]
        by_attribute = dense(parameters, "attribute_choice", relu(attributes + context[:, None])) + shortcut
        # What the best facet promises also speaks for faceting rather than for another operator.
        best_facet = xp.amax(shortcut[..., 0] * operands[:, FACET], axis=-1, keepdims=True)
        by_operator = xp.concatenate(
            [own[:, FIRST_SET:][:, :1] + best_facet, own[:, FIRST_SET + 1 :]], axis=-1
        )
        heads = {
            "set": Categorical(masked(xp.concatenate([own[:, :FIRST_SET], by_set], axis=-1), picks)),
            "operator": Categorical(masked(by_operator, xp.amax(operands, axis=-1)), ("set", (STAY,))),
            "attribute": Categorical(
                masked(by_attribute.swapaxes(1, 2), operands), ("operator", (FACET, NEIGHBORS)), "operator"
            ),
        }
        return Output(heads, dense(parameters, "critic", summary)[:, 0])

    def decode(self, situation: Situation, action: Action) -> Operation | None:
        sight, pick = self.sight(situation), action["set"]
        if pick == BACK:
            return None if sight.session.current.parent is None else Back()
        if pick != STAY:
            is_offered = pick - FIRST_SET < len(sight.offered)
            return Open(int(sight.offered[pick - FIRST_SET]) + 1) if is_offered else None
        chosen = action["operator"], action["attribute"] * (action["operator"] in (FACET, NEIGHBORS))
        operation = next((found[2] for found in self.operations(sight) if found[:2] == chosen), None)
        return operation if operation and sight.can(operation) else None


def _padded(lines: NDArray[Any], count: int) -> NDArray[np.float32]:
    padded = np.zeros((count, *lines.shape[1:]), np.float32)
    padded[: len(lines)] = lines
    return padded


def _pooled(xp: Any, embeddings: Array, present: Array) -> Array:
    return xp.amax(relu(embeddings) * present[..., None], axis=1)
