"""DORA's agent at run time: it ranks every operation, and the analyst's curiosity weight has a say."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from atena_models.agents.agent import Actions, Proposal, Situation
from atena_models.agents.dora.features import Sight
from atena_models.agents.dora.policy import BACK, FIRST_SET, STAY, DoraPolicy
from atena_models.agents.heads import log_probability_and_entropy
from atena_models.agents.policy import LearnedAgent
from atena_models.engine.operations import Back, Open, Operation
from atena_models.engine.vector import MOST_ATTRIBUTES
from atena_parsers.errors import AtenaError

_NOVELTY_SCALE = 6.0  # in log-probability, so that at equal weights a second visit costs about four nats
_RULED_OUT = -1e3


@dataclass(kw_only=True)
class DoraAgent(LearnedAgent):
    policy: DoraPolicy

    def propose(self, situation: Situation, rng: np.random.Generator) -> Iterator[Proposal]:
        """Every operation, by the policy's preference and, as curiosity weighs more, by novelty."""
        if situation.actions is Actions.PAPER:
            raise AtenaError(f"{self.name} uses only set operators, which --actions paper rules out")
        situation = replace(situation)  # what was worked out may be for fewer slots
        policy = replace(self.policy, slots=MOST_ATTRIBUTES)
        sight = policy.sight(situation)
        options = list(_options(policy, sight))
        if not options:
            return
        operations, *choices, visits = zip(*options, strict=True)
        heads = replace(self, policy=policy).evaluate(situation).heads
        repeated = {name: head.repeated(len(options)) for name, head in heads.items()}
        actions = dict(zip(heads, map(np.array, choices), strict=True))
        logs = log_probability_and_entropy(np, repeated, actions)[0].astype(np.float64)
        # An operator shares its probability among its attributes; it is ranked as if it did not.
        preference = logs.copy()
        if (stays := (actions["set"] == STAY) & (logs > _RULED_OUT)).any():
            preference[stays] += np.logaddexp.reduce(logs[stays]) - logs[stays].max()
        weights = situation.scorer.model.weights
        curious = abs(weights.curiosity) / (abs(weights.curiosity) + abs(weights.familiarity) or 1)
        merit = (1 - curious) * preference - curious * _NOVELTY_SCALE * np.log1p(visits)
        for index in np.lexsort((-preference, -merit, logs < _RULED_OUT)):
            yield Proposal(operations[index], math.exp(logs[index]))


def _options(policy: DoraPolicy, sight: Sight) -> Iterator[tuple[Operation, int, int, int, float]]:
    """Each operation, its choice for each head, and how often the session has been there before."""
    for place, index in enumerate(sight.offered.tolist()):
        yield Open(index + 1), FIRST_SET + place, 0, 0, sight.times_opened[place]
    for operator, slot, operation in policy.operations(sight):
        if sight.can(operation):
            yield operation, STAY, operator, slot, sight.uses[operation]
    if sight.session.current.parent is not None:
        yield Back(), BACK, 0, 0, 1
