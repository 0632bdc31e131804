"""The default agent's policy: ATENA's factored head, with weights shared among the options of each head."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from atena_models.agents.action_space import BACK, FILTER, GROUP, KINDS
from atena_models.agents.agent import SESSION_STEPS, Actions, Situation
from atena_models.agents.heads import Categorical
from atena_models.agents.layers import Array, Arrays, Parameters, dense, initial_layers, masked, relu
from atena_models.agents.policy import Action, Observation, Output, Policy
from atena_models.agents.scout.filter_options import FILTERS, HOLDS_SUSPECT, filter_options
from atena_models.agents.scout.group_options import GROUPS, MEASURES, group_options, measure_options
from atena_models.agents.scout.judge import Judge
from atena_models.agents.scout.options import Features
from atena_models.agents.scout.suspects import Suspect, suspects_for
from atena_models.engine.operations import Back, Filter, Group, Operation
from atena_models.engine.session import Session
from atena_models.engine.vector import log_share
from atena_models.rewards.network_rules import HOSTS, MACS
from atena_models.rewards.rules import SURVEY_LOOKS

STATE_FEATURES = 28
_HEADS = {"filter": FILTERS, "group": GROUPS, "measure": MEASURES}


@dataclass(eq=False)
class ScoutPolicy(Policy):
    architecture: ClassVar[str] = "default"
    features: Sequence[str]  # the judge's inputs, by name, so that adding one breaks no stored agent
    kinds: Sequence[str]
    judges: int = 4
    judge_width: int = 128
    width: int = 48

    def __post_init__(self) -> None:
        shape = tuple(self.features), tuple(self.kinds), self.judges, self.judge_width
        self.judge = Judge.untrained(*shape, np.random.default_rng(0))

    def with_judge(self, parameters: Arrays) -> "ScoutPolicy":
        """The same policy, with the judge's parameters taken from among the given ones."""
        policy = replace(self)
        own = {name: parameters[name] for name in self.judge.parameters}
        policy.judge = replace(policy.judge, parameters=own)
        return policy

    def fixed_parameters(self) -> Parameters:
        return self.judge.parameters

    def choices(self) -> dict[str, int | None]:
        return {"kind": len(KINDS), **{name: slots.options for name, slots in _HEADS.items()}}

    def initial_parameters(self, rng: np.random.Generator) -> Parameters:
        width, parameters = self.width, dict(self.fixed_parameters())
        for name, slots in _HEADS.items():
            parameters |= initial_layers(name, [slots.features, width], rng)
            parameters |= initial_layers(f"{name}_state", [STATE_FEATURES, width], rng)
            parameters |= initial_layers(f"{name}_score", [width, 1], rng, last_gain=0.01)
        body = [STATE_FEATURES + 2 * width, 2 * width, 2 * width]
        parameters |= initial_layers("kind", [*body, len(KINDS)], rng, last_gain=0.01)
        return parameters | initial_layers("critic", [*body, 1], rng)

    def _options(self, situation: Situation) -> Mapping[str, Mapping[Any, Features]]:
        if not situation.worked_out:
            session, actions = situation.session, situation.actions
            situation.worked_out.update(
                filter=filter_options(session, actions, suspects_for(situation, self.judge)),
                group=group_options(session, actions),
                measure=measure_options(session, actions),
            )
        return situation.worked_out

    def observe(self, situation: Situation) -> Observation:
        options = self._options(situation)
        can_go_back = situation.session.current.parent is not None
        kinds = [bool(options["filter"]), bool(options["group"]), can_go_back]
        state = _state(situation, suspects_for(situation, self.judge))
        observation = {"state": np.array(state, np.float32), "kind_mask": np.array(kinds, np.float32)}
        for name, slots in _HEADS.items():
            observation[name] = np.zeros((slots.options, slots.features), np.float32)
            for slot, features in enumerate(options[name].values()):
                observation[name][slot] = features
            observation[f"{name}_mask"] = (np.arange(slots.options) < len(options[name])).astype(np.float32)
        return observation

    def forward(self, xp: Any, parameters: Arrays, observations: Arrays) -> Output:
        state = observations["state"]
        logits: dict[str, Array] = {}
        best: dict[str, Array] = {}
        for name in _HEADS:
            setting, mask = dense(parameters, f"{name}_state", state), observations[f"{name}_mask"]
            hidden = relu(dense(parameters, name, observations[name]) + setting[:, None, :])
            logits[name] = masked(dense(parameters, f"{name}_score", hidden)[:, :, 0], mask)
            best[name] = xp.amax(hidden * mask[:, :, None], axis=1)
        summary = xp.concatenate([state, best["filter"], best["group"]], axis=1)
        heads = {
            "kind": Categorical(masked(dense(parameters, "kind", summary), observations["kind_mask"])),
            "filter": Categorical(logits["filter"], ("kind", (FILTER,))),
            "group": Categorical(logits["group"], ("kind", (GROUP,))),
            "measure": Categorical(logits["measure"], ("kind", (GROUP,))),
        }
        return Output(heads, dense(parameters, "critic", summary)[:, 0])

    def decode(self, situation: Situation, action: Action) -> Operation | None:
        def chosen(head: str) -> Any:
            return dict(enumerate(self._options(situation)[head])).get(action[head])

        if action["kind"] == BACK:
            return None if situation.session.current.parent is None else Back()
        if action["kind"] == FILTER:
            operation: Filter | None = chosen("filter")
            return operation
        attr, measure = chosen("group"), chosen("measure")
        if attr is None or measure is None:
            return None
        return Group(attr) if attr == measure[1] else Group(attr, *measure)


def _pins_host(operation: Operation | None) -> bool:
    return isinstance(operation, Filter) and operation.attr in HOSTS | MACS


def _state(situation: Situation, suspects: Sequence[Suspect]) -> list[float]:
    """Stored agents count on the order of these."""
    session, display = situation.session, situation.session.display
    last = type(session.moves[-1].operation) if session.moves else None
    groupings = session.count(Group)
    progress = [
        *(last is kind for kind in KINDS),
        isinstance(session.current.operation, Filter),
        min(situation.steps_left / SESSION_STEPS, 1),
        situation.steps_left == 1,
        min(len(session.moves) / 4, 1),
    ]
    on_display = [
        min(len(session.current.path) / 6, 1),
        min(len(display.selection.own_conditions) / 3, 1),
        min(len(display.grouping.keys) / 3, 1),
        min(len(session.current.children) / 3, 1),
        min(len(session.views_of(display.selection)) / 5, 1),
        log_share(0 if display.groups is None else len(display.groups), 1000),
        log_share(len(display), len(session.root.display)),
        log_share(len(display), 1000),
    ]
    history = [
        min(session.count(Filter) / 3, 1),
        min(groupings / 6, 1),
        any(map(_pins_host, session.current.path)),
        any(_pins_host(node.operation) for node in session.nodes),
        *(groupings >= SURVEY_LOOKS + extra for extra in (0, 1)),
    ]
    setting = [session.current.parent is None, session.table.is_network, situation.actions is Actions.PAPER]
    return [*progress, *on_display, *_prospects(session, suspects), *history, *setting]


def _prospects(session: Session, suspects: Sequence[Suspect]) -> list[float]:
    """The familiarity that is on display, that lies within the display, that lies elsewhere, and in all."""
    shown, within, elsewhere = [0.0], [0.0], [0.0]
    for suspect in suspects:
        precision, recall = suspect.match(session.display.selection)
        shown.append(precision * recall * suspect.familiarity)
        (within if recall >= HOLDS_SUSPECT else elsewhere).append(suspect.promise(session))
    return [max(shown), max(within), max(elsewhere), min(sum(within + elsewhere) / 2, 1)]
