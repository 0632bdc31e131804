"""ATENA's network: dense layers, a pre-output layer, multi-softmax, and a Gaussian for the filter term."""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from atena_models.agents.action_space import BACK, FILTER, GROUP, KINDS, ActionSpace, action_space, terms
from atena_models.agents.agent import SESSION_STEPS, Situation
from atena_models.agents.heads import Categorical, Gaussian
from atena_models.agents.layers import Arrays, Parameters, dense, initial_layers, masked
from atena_models.agents.policy import Action, Observation, Output, Policy
from atena_models.engine.operations import AGGREGATES, COMPARISONS, Back, Filter, Group, Operation
from atena_models.engine.selection import Selection
from atena_models.engine.session import Session
from atena_models.engine.vector import FEATURES_AN_ATTRIBUTE, Floats, display_vector, log_share

CMPS = tuple(cmp for cmp in COMPARISONS if cmp != "in")
TRAIL_FEATURES = 4
SESSION_FEATURES = 2 * len(KINDS) + 3
FIRST_FREQUENCY = 0.7  # where the Gaussian's mean starts: common terms, but not the commonest
LOG_STD, LOG_STD_REACH = -1.7, 1.2


@dataclass(frozen=True)
class PaperPolicy(Policy):
    """Has one slot for each attribute. A table with other columns fills the slots in its own order."""

    architecture: ClassVar[str] = "paper"
    slots: int = 12
    width: int = 192

    def choices(self) -> dict[str, int | None]:
        return {
            "kind": len(KINDS),
            "group_attr": self.slots,
            "agg": len(AGGREGATES),
            "agg_attr": self.slots,
            "filter_attr": self.slots,
            "cmp": len(CMPS),
            "frequency": None,
        }

    def _pre_output_sizes(self) -> list[int]:
        return [choices or 2 for choices in self.choices().values()]

    def initial_parameters(self, rng: np.random.Generator) -> Parameters:
        vector = FEATURES_AN_ATTRIBUTE * self.slots + 3
        body = [2 * vector + TRAIL_FEATURES * self.slots + SESSION_FEATURES, self.width, self.width]
        actor = initial_layers("actor", [*body, sum(self._pre_output_sizes())], rng, last_gain=0.01)
        return actor | initial_layers("critic", [*body, 1], rng)

    def observe(self, situation: Situation) -> Observation:
        """The display vector and, because the reward depends on them, the displays before it."""
        session, space = situation.session, action_space(situation)
        vector, earlier = display_vector(session.display), situation.scorer.vectors
        state = np.concatenate(
            [
                self._in_slots(vector.scaled),
                self._in_slots(earlier.sum(axis=0) / len(earlier)),
                self._trail(session, space.attributes[: self.slots]),
                _progress(situation),
            ],
            dtype=np.float32,
        )
        splitting = np.zeros(self.slots, np.float32)
        splitting[: len(vector.spreads)] = [spread.varies for spread in vector.spreads[: self.slots]]
        kinds = np.array([1, 1, session.current.parent is not None], np.float32)
        masks = session.root.display.selection.remembered(_masks, space, self.slots)
        copies = {name: mask.copy() for name, mask in masks.items()}  # Gymnasium forbids shared observations
        return {"state": state, "kinds": kinds, "splitting": splitting, **copies}

    def _in_slots(self, scaled: Floats) -> Floats:
        size = FEATURES_AN_ATTRIBUTE * self.slots
        if len(scaled) == size + 3:
            return scaled
        attributes = scaled[:-3][:size]
        return np.concatenate([attributes, np.zeros(size - len(attributes)), scaled[-3:]])

    def _trail(self, session: Session, attributes: tuple[str, ...]) -> Floats:
        """For each attribute: filtered on the way here; grouped anywhere; grouped or filtered from here."""
        trail = np.zeros((TRAIL_FEATURES, self.slots))
        tried_here = [child.operation for child in session.current.children]
        everywhere = [node.operation for node in session.nodes]
        lists = (session.current.path, Filter), (everywhere, Group), (tried_here, Group), (tried_here, Filter)
        for row, (operations, kind) in enumerate(lists):
            used = {getattr(operation, "attr", None) for operation in operations if type(operation) is kind}
            trail[row, : len(attributes)] = [attr in used for attr in attributes]
        return trail.ravel()

    def forward(self, xp: Any, parameters: Arrays, observations: Arrays) -> Output:
        pre_output = dense(parameters, "actor", observations["state"])
        bounds = pairwise(accumulate(self._pre_output_sizes(), initial=0))
        kind, group_attr, agg, agg_attr, filter_attr, cmp, term = (pre_output[:, a:b] for a, b in bounds)
        filtering, grouping = ("kind", (FILTER,)), ("kind", (GROUP,))
        aggregating = ("agg", tuple(range(1, len(AGGREGATES))))
        aggregable = observations["aggregable"]
        heads: dict[str, Categorical | Gaussian] = {
            "kind": Categorical(masked(kind, observations["kinds"])),
            "group_attr": Categorical(masked(group_attr, observations["splitting"]), grouping),
            "agg": Categorical(masked(agg, xp.amax(aggregable, axis=-1)), grouping),
            "agg_attr": Categorical(masked(agg_attr[:, None, :], aggregable), aggregating, given="agg"),
            "filter_attr": Categorical(masked(filter_attr, observations["splitting"]), filtering),
            "cmp": Categorical(masked(cmp[:, None, :], observations["cmps"]), filtering, given="filter_attr"),
            "frequency": Gaussian(
                FIRST_FREQUENCY + term[:, 0], LOG_STD + LOG_STD_REACH * xp.tanh(term[:, 1]), filtering
            ),
        }
        return Output(heads, dense(parameters, "critic", observations["state"])[:, 0])

    def decode(self, situation: Situation, action: Action) -> Operation | None:
        session, space = situation.session, action_space(situation)
        if action["kind"] == BACK:
            return None if session.current.parent is None else Back()
        names = dict(enumerate(space.attributes))
        if action["kind"] == GROUP:
            attr, of = names.get(action["group_attr"]), names.get(action["agg_attr"])
            agg = AGGREGATES[action["agg"]]
            if attr is None or (agg != "count" and of not in space.aggregated.get(agg, ())):
                return None
            return Group(attr) if agg == "count" else Group(attr, agg, of)
        attr, cmp = names.get(action["filter_attr"]), CMPS[action["cmp"]]
        if attr is None or cmp not in space.comparisons[attr]:
            return None
        found = terms(session.display.selection, attr, cmp)
        return Filter(attr, cmp, found.text(found.nearest(float(action["frequency"])))) if found else None


def _progress(situation: Situation) -> list[float]:
    session = situation.session
    last = type(session.moves[-1].operation) if session.moves else None
    made_by = type(session.current.operation)
    return [
        *(last is kind for kind in KINDS),
        *(made_by is kind for kind in KINDS),
        min(len(session.current.path) / 6, 1),
        min(situation.steps_left / SESSION_STEPS, 1),
        log_share(len(session.display), len(session.root.display)),
    ]


def _masks(whole: Selection, space: ActionSpace, slots: int) -> dict[str, NDArray[np.float32]]:
    cmps = np.zeros((slots, len(CMPS)), np.float32)
    aggregable = np.zeros((len(AGGREGATES), slots), np.float32)
    for slot, attr in enumerate(space.attributes[:slots]):
        cmps[slot] = [cmp in space.comparisons[attr] for cmp in CMPS]
        aggregable[:, slot] = [agg == "count" or attr in space.aggregated.get(agg, ()) for agg in AGGREGATES]
    return {"cmps": cmps, "aggregable": aggregable}
