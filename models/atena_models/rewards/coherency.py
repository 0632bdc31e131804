"""Coherency: the rules' votes, combined by a Snorkel label model that is stored as plain numbers."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from atena_models.engine.session import Move, Session
from atena_models.rewards import network_rules, rules  # noqa: F401 (importing registers them)
from atena_models.rewards.voting import RULES, Rule, Step


@cache
def _rules_for(operation: type, is_network: bool) -> tuple[Rule, ...]:
    return tuple(r for r in RULES if operation in r.operations and (is_network or not r.network_only))


def votes(session: Session, move: Move) -> tuple[Rule, ...]:
    """The rules that do not abstain."""
    step = Step(session, move)
    kind: type = type(move.operation)
    holding = [rule for rule in _rules_for(kind, session.table.is_network) if rule.holds(step)]
    is_vetoed = any(rule.vetoes for rule in holding)
    return tuple(rule for rule in holding if not (rule.verdict and is_vetoed))


@dataclass(frozen=True)
class LabelModel:
    """With two classes, Snorkel's posterior is a logistic function of one weight for each vote."""

    log_odds: Mapping[str, float]  # by rule name
    prior: float = 0.0
    slope: float = 1.0  # with `offset`, the calibration on exemplar sessions
    offset: float = 0.0

    def evidence(self, voters: Iterable[Rule]) -> float:
        """Snorkel's log-odds that a step is coherent, before calibration."""
        return self.prior + sum(self.log_odds.get(rule.name, 0.0) for rule in voters)

    def coherency(self, voters: Iterable[Rule]) -> float:
        """2 P(coherent) - 1, so that a senseless step costs what a sensible one earns."""
        return math.tanh((self.slope * self.evidence(voters) + self.offset) / 2)
