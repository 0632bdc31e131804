"""The default agent at run time: its policy with a short look-ahead, and its findings."""

import copy
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from atena_models.agents.agent import Finding, Proposal, Situation
from atena_models.agents.policy import LearnedAgent
from atena_models.agents.scout.findings import findings_from
from atena_models.agents.scout.policy import ScoutPolicy
from atena_models.agents.scout.suspects import suspects_for, suspects_in
from atena_models.engine.selection import LARGE_TABLE
from atena_models.engine.session import Move, Session

DISCOUNT = 0.93  # so that a suspect is worth more shown early than late
LOOK_AHEAD_MOVES = 3
POLICY_SAY = 0.3  # reward that the look-ahead gives up for each nat of the policy's own preference


@dataclass(kw_only=True)
class Scout(LearnedAgent):
    policy: ScoutPolicy
    looks_ahead: bool = True

    def __post_init__(self) -> None:
        self.policy = self.policy.with_judge(self.parameters)

    def propose(self, situation: Situation, rng: np.random.Generator) -> Iterator[Proposal]:
        """The policy's best few moves, reordered by what each earns and by where it leaves the session."""
        proposals = super().propose(situation, rng)
        # It adds 1% at most to a session's reward, which is not worth three more passes over many rows.
        if not self.looks_ahead or len(situation.session.display) > LARGE_TABLE:
            return proposals
        first, worth = list(islice(proposals, LOOK_AHEAD_MOVES)), {}
        for proposal in first:
            move = situation.session.preview(proposal.operation)
            if move.flaw is None and proposal.probability:
                worth[proposal] = self._worth(situation, move) + POLICY_SAY * math.log(proposal.probability)
        return chain(sorted(first, key=lambda proposal: -worth.get(proposal, -math.inf)), proposals)

    def _worth(self, situation: Situation, move: Move) -> float:
        """The reward, with familiarity as predicted, plus the critic's value of what follows."""
        session, reward = situation.session, situation.scorer.score(move)
        after = session.branched(move)
        suspects = suspects_for(situation, self.policy.judge)
        predicted = sum(suspect.promise(session) - suspect.promise(after) for suspect in suspects)
        unpaid = predicted - reward.components.get("familiarity", 0)
        worth = reward.total + reward.weights.familiarity * unpaid
        if situation.steps_left <= 1:
            return worth
        scorer = copy.copy(situation.scorer)
        scorer.session = after
        following = replace(situation, scorer=scorer, steps_left=situation.steps_left - 1)
        return worth + DISCOUNT * float(self.evaluate(following).value[0])

    def findings(self, session: Session) -> list[Finding]:
        return findings_from(session, suspects_in(session.root.display.selection, self.policy.judge))
