"""Fit Snorkel's label model to the rules' votes, and calibrate it on exemplar sessions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from snorkel.labeling.model import LabelModel as SnorkelModel

from atena_models.agents.agent import Situation
from atena_models.agents.baselines import RandomAgent
from atena_models.engine.operations import Back, Filter, Group
from atena_models.engine.session import Move, Session
from atena_models.rewards.coherency import LabelModel, votes
from atena_models.rewards.reward import RewardModel, Scorer, Weights
from atena_models.rewards.voting import RULES, Rule

ABSTAIN = -1
CONTRASTS_A_STEP = 3
RAMBLES = ((Filter, Filter, Filter, Group, Group, Filter), (Group,) * 7, (Filter, *(Group, Back) * 4, Group))
Votes = tuple[Rule, ...]
_UNTRAINED = RewardModel(Weights(), LabelModel({}))


@dataclass(frozen=True)
class Ballots:
    """The votes on the exemplars' own steps, and on random steps, most of them from the same displays."""

    exemplary: list[Votes]
    random: list[Votes]


def ballots(exemplars: Iterable[Session], rng: np.random.Generator) -> Ballots:
    found = Ballots([], [])
    for exemplar in exemplars:
        session = Session(exemplar.root.display.selection)
        for step in exemplar.moves:
            session.current = session.nodes[step.source.id]
            move = session.preview(step.operation)
            if move.flaw is None:
                found.exemplary.append(votes(session, move))
                contrasts = (m for m in _random_moves(session, rng) if m.operation != move.operation)
                found.random.extend(votes(session, other) for other in islice(contrasts, CONTRASTS_A_STEP))
            session.make(move)
        found.random.extend(_rambling(Session(exemplar.root.display.selection), rng))
    return found


def _rambling(session: Session, rng: np.random.Generator) -> Iterator[Votes]:
    """Exemplars are short and varied, so only a walk that is neither meets the rules about excess."""
    kinds = RAMBLES[rng.integers(len(RAMBLES))]
    for kind in kinds:
        if move := next((m for m in _random_moves(session, rng) if isinstance(m.operation, kind)), None):
            yield votes(session, move)
            session.make(move)


def _random_moves(session: Session, rng: np.random.Generator) -> Iterator[Move]:
    situation = Situation(Scorer(_UNTRAINED, session))
    has_backed = False
    for proposal in RandomAgent("random", "", _UNTRAINED).propose(situation, rng):
        is_back = isinstance(proposal.operation, Back)
        if not (is_back and has_backed) and (move := session.preview(proposal.operation)).flaw is None:
            has_backed |= is_back
            yield move


def vote_matrix(all_votes: Sequence[Votes]) -> NDArray[np.int64]:
    return np.array([[int(r.verdict) if r in voters else ABSTAIN for r in RULES] for voters in all_votes])


def fit_snorkel(found: Ballots, seed: int) -> SnorkelModel:
    """Snorkel learns each rule's accuracy from how the rules agree, starting from its exemplar precision."""
    exemplary, random = (vote_matrix(side) != ABSTAIN for side in (found.exemplary, found.random))
    fired_well, fired_badly = ((fired.sum(axis=0) + 0.5) / len(fired) for fired in (exemplary, random))
    share_coherent = fired_well / (fired_well + fired_badly)
    precisions = [float(s if rule.verdict else 1 - s) for s, rule in zip(share_coherent, RULES, strict=True)]
    model = SnorkelModel(cardinality=2, verbose=False)
    model.fit(
        vote_matrix(found.exemplary * round(len(random) / len(exemplary)) + found.random),
        class_balance=[0.5, 0.5],
        prec_init=precisions,
        l2=1.0,
        n_epochs=500,
        lr=0.01,
        seed=seed,
        progress_bar=False,
    )
    return model


def exported(model: SnorkelModel) -> LabelModel:
    """The same posterior as `model.predict_proba`, with no need for Snorkel."""
    given_class = model.get_conditional_probs()  # [rule, abstain or vote, true class]
    ratios = {rule.name: given_class[index, 1 + rule.verdict] for index, rule in enumerate(RULES)}
    log_odds = {name: float(np.log(coherent / incoherent)) for name, (incoherent, coherent) in ratios.items()}
    return LabelModel(log_odds, prior=float(np.log(model.p[1] / model.p[0])))


def calibrated(model: LabelModel, found: Ballots) -> LabelModel:
    """Platt scaling, so that exemplar steps score as coherent and random ones do not."""
    evidence = [[model.evidence(voters)] for voters in (*found.exemplary, *found.random)]
    labels = [1] * len(found.exemplary) + [0] * len(found.random)
    fitted = LogisticRegression(class_weight="balanced").fit(evidence, labels)
    return replace(model, slope=float(fitted.coef_[0, 0]), offset=float(fitted.intercept_[0]))


def fit_label_model(exemplars: Iterable[Session], seed: int = 0) -> LabelModel:
    found = ballots(exemplars, np.random.default_rng(seed))
    return calibrated(exported(fit_snorkel(found, seed)), found)
