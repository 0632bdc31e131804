"""The default agent's policy: ATENA's factored head, with weights shared among the options of each head."""

import copy
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any, ClassVar

import numpy as np

from atena_models.agents.agent import SESSION_STEPS, Actions, CurvePoint, Finding, Proposal, Situation
from atena_models.agents.heads import Categorical
from atena_models.agents.layers import Array, Arrays, Parameters, dense, initial_layers, masked, relu
from atena_models.agents.policy import Action, LearnedAgent, Observation, Output, Policy
from atena_models.agents.scout import options as slots
from atena_models.agents.scout.findings import findings_from
from atena_models.agents.scout.judge import Judge
from atena_models.agents.scout.options import HOLDS_SUSPECT, Options, log_share, options_in, unseen
from atena_models.agents.scout.suspects import MOST_SUSPECTS, Suspect, suspects_in, suspects_near
from atena_models.engine.operations import Back, Filter, Group, Operation
from atena_models.engine.selection import Selection
from atena_models.engine.session import Move, Session
from atena_models.rewards.familiarity import Familiarity
from atena_models.rewards.network_rules import HOSTS, MACS
from atena_models.rewards.reward import RewardModel

KINDS = (Filter, Group, Back)
FILTER, GROUP, BACK = range(3)
STATE_FEATURES = 25
LOOK_AHEAD_MOVES = 3
POLICY_SAY = 0.3  # reward that the look-ahead gives up for each nat of the policy's own preference
_HEADS = {
    "filter": (slots.MOST_FILTERS, slots.FILTER_FEATURES),
    "group": (slots.MOST_GROUPS, slots.GROUP_FEATURES),
    "measure": (slots.MOST_MEASURES, slots.MEASURE_FEATURES),
}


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

    def agent(
        self,
        name: str,
        description: str,
        reward: RewardModel,
        curve: tuple[CurvePoint, ...],
        parameters: Parameters,
    ) -> "Scout":
        policy = self.with_judge(parameters)
        return Scout(name, description, reward, curve, policy=policy, parameters=parameters)

    def fixed_parameters(self) -> Parameters:
        return self.judge.parameters

    def choices(self) -> dict[str, int | None]:
        return {"kind": len(KINDS)} | {name: size for name, (size, _) in _HEADS.items()}

    def initial_parameters(self, rng: np.random.Generator) -> Parameters:
        width, parameters = self.width, dict(self.fixed_parameters())
        for name, (_, features) in _HEADS.items():
            parameters |= initial_layers(name, [features, width], rng)
            parameters |= initial_layers(f"{name}_state", [STATE_FEATURES, width], rng)
            parameters |= initial_layers(f"{name}_score", [width, 1], rng, last_gain=0.01)
        body = [STATE_FEATURES + 2 * width, 2 * width, 2 * width]
        parameters |= initial_layers("kind", [*body, len(KINDS)], rng, last_gain=0.01)
        return parameters | initial_layers("critic", [*body, 1], rng)

    def suspects(self, situation: Situation) -> tuple[Suspect, ...]:
        whole = situation.session.root.display.selection
        wanted = situation.scorer.familiarities if situation.knows_targets else ()
        near = chain.from_iterable(whole.remembered(_near, familiarity) for familiarity in wanted)
        return (*islice(near, MOST_SUSPECTS - 1), *suspects_in(whole, self.judge))[:MOST_SUSPECTS]

    def observe(self, situation: Situation) -> Observation:
        options = _options(self, situation)
        described = {"filter": options.filter_features, "group": options.group_features}
        observation = {"state": np.array(_state(situation, self.suspects(situation)), np.float32)}
        for name, rows in (described | {"measure": options.measure_features}).items():
            observation[name] = np.zeros(_HEADS[name], np.float32)
            observation[name][: len(rows)] = np.reshape(rows, (len(rows), _HEADS[name][1]))
            observation[f"{name}_mask"] = (np.arange(_HEADS[name][0]) < len(rows)).astype(np.float32)
        kinds = [bool(options.filters), bool(options.groups), situation.session.current.parent is not None]
        return observation | {"kind_mask": np.array(kinds, np.float32)}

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
        options = _options(self, situation)
        if action["kind"] == BACK:
            return None if situation.session.current.parent is None else Back()
        if action["kind"] == FILTER:
            return options.filters[action["filter"]] if action["filter"] < len(options.filters) else None
        if action["group"] >= len(options.groups) or action["measure"] >= len(options.measures):
            return None
        attr, (agg, of) = options.groups[action["group"]], options.measures[action["measure"]]
        return Group(attr) if of == attr else Group(attr, agg, of)


def _near(whole: Selection, familiarity: Familiarity) -> tuple[Suspect, ...]:
    return suspects_near(whole, familiarity.targets)


def _options(policy: ScoutPolicy, situation: Situation) -> Options:
    if "options" not in situation.worked_out:
        situation.worked_out["options"] = options_in(
            situation.session, situation.actions, policy.suspects(situation)
        )
    options: Options = situation.worked_out["options"]
    return options


def _state(situation: Situation, suspects: Sequence[Suspect]) -> list[float]:
    session, display = situation.session, situation.session.display
    last = type(session.moves[-1].operation) if session.moves else None
    matches = [suspect.match(display.selection) for suspect in suspects]
    promises = [suspect.familiarity * unseen(session, suspect) for suspect in suspects]
    ahead = [p for p, (_, recall) in zip(promises, matches, strict=True) if recall >= HOLDS_SUSPECT]
    looks = sum(node.display.selection is display.selection for node in session.nodes)
    return [
        *(last is kind for kind in KINDS),
        isinstance(session.current.operation, Filter),
        min(situation.steps_left / SESSION_STEPS, 1),
        situation.steps_left == 1,
        min(len(session.moves) / 4, 1),
        min(len(session.current.path) / 6, 1),
        min(len(display.selection.own_conditions) / 3, 1),
        min(len(display.grouping.keys) / 3, 1),
        min(len(session.current.children) / 3, 1),
        min(looks / 5, 1),
        log_share(0 if display.groups is None else len(display.groups), 1000),
        log_share(len(display), len(session.root.display)),
        log_share(len(display), 1000),
        max(
            (math.prod(match) * s.familiarity for s, match in zip(suspects, matches, strict=True)), default=0
        ),
        max(ahead, default=0),
        max((p for p in promises if p not in ahead), default=0),
        min(sum(promises) / 2, 1),
        min(sum(isinstance(node.operation, Filter) for node in session.nodes) / 3, 1),
        min(sum(isinstance(node.operation, Group) for node in session.nodes) / 4, 1),
        any(isinstance(op, Filter) and op.attr in HOSTS | MACS for op in session.current.path),
        session.current.parent is None,
        session.table.is_network,
        situation.actions is Actions.PAPER,
    ]


@dataclass(kw_only=True)
class Scout(LearnedAgent):
    policy: ScoutPolicy
    looks_ahead: bool = True

    def propose(self, situation: Situation, rng: np.random.Generator) -> Iterator[Proposal]:
        """The policy's best few moves, reordered by what each earns and by where it leaves the session."""
        proposals = super().propose(situation, rng)
        if not self.looks_ahead:
            return proposals
        best = {}
        for proposal in islice(proposals, LOOK_AHEAD_MOVES):
            move = situation.session.preview(proposal.operation)
            if move.flaw is None and proposal.probability:
                best[proposal] = self._worth(situation, move) + POLICY_SAY * math.log(proposal.probability)
        return chain(sorted(best, key=lambda proposal: -best[proposal]), proposals)

    def _worth(self, situation: Situation, move: Move) -> float:
        session, reward = situation.session, situation.scorer.score(move)
        predicted = sum(
            suspect.familiarity
            * max(math.prod(suspect.match(move.display.selection)) - 1 + unseen(session, suspect), 0)
            for suspect in self.policy.suspects(situation)
        )
        worth = reward.total + reward.weights.familiarity * (
            predicted - reward.components.get("familiarity", 0)
        )
        if situation.steps_left <= 1:
            return worth
        scorer = copy.copy(situation.scorer)
        scorer.session = session.branched(move)
        return worth + float(
            self.evaluate(replace(situation, scorer=scorer, steps_left=situation.steps_left - 1)).value[0]
        )

    def findings(self, session: Session) -> list[Finding]:
        return findings_from(session, suspects_in(session.root.display.selection, self.policy.judge))
