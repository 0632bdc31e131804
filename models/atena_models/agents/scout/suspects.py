"""The few leads that are worth a look, best first."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from atena_models.agents.agent import Situation
from atena_models.agents.scout.features import features_of
from atena_models.agents.scout.judge import ROLES, Judge, Opinion
from atena_models.agents.scout.leads import PATTERNS, Leads, leads_of
from atena_models.agents.scout.talks import talks_of
from atena_models.agents.scout.traits.scales import Numbers
from atena_models.engine.operations import Filter
from atena_models.engine.selection import Selection
from atena_models.engine.session import Session
from atena_models.rewards.familiarity import Familiarity
from atena_parsers.column import Rows

MOST_SUSPECTS = 5
LEADS_CONSIDERED = 200
WITNESS_ROWS = 500


@dataclass(frozen=True, eq=False)
class Suspect:
    filters: tuple[Filter, ...]
    size: int
    witnesses: Rows  # a spread of its rows, to tell quickly whether a display holds it
    familiarity: float
    hostility: float = 1.0
    roles: tuple[str, ...] = ()
    kind: str = ""
    kind_certainty: float = 0.0

    def match(self, selection: Selection) -> tuple[float, float]:
        """The share of the selection that is this suspect, and the share of the suspect that it holds."""
        return selection.remembered(_match, self)

    def promise(self, session: Session) -> float:
        """Its predicted familiarity, less the part that some display has already earned."""
        shown = max(math.prod(self.match(node.display.selection)) for node in session.nodes)
        return self.familiarity * (1 - shown)


def _match(selection: Selection, suspect: Suspect) -> tuple[float, float]:
    if not len(selection):
        return 0.0, 0.0
    recall = float(selection.includes(suspect.witnesses).mean())
    return min(recall * suspect.size / len(selection), 1.0), recall


def suspects_for(situation: Situation, judge: Judge) -> tuple[Suspect, ...]:
    """Those that hold the analyst's targets, if there are any, and then the judge's own."""
    whole = situation.session.root.display.selection
    aims = situation.scorer.familiarities if situation.knows_targets else ()
    near = [suspect for aim in aims for suspect in whole.remembered(_near, aim)]
    return (*near[: MOST_SUSPECTS - 1], *suspects_in(whole, judge))[:MOST_SUSPECTS]


def suspects_in(whole: Selection, judge: Judge) -> tuple[Suspect, ...]:
    return whole.remembered(_suspects, judge)


def _suspects(whole: Selection, judge: Judge) -> tuple[Suspect, ...]:
    leads = leads_in(whole)
    if leads is None:
        return ()
    opinion = judge.assess_the_likely(features_of(leads))
    return tuple(
        replace(
            _unjudged(leads, lead, float(opinion.familiarity[lead])),
            hostility=float(opinion.hostility[lead]),
            roles=_roles(opinion.roles[lead]),
            kind=judge.kinds[opinion.kinds[lead].argmax()],
            kind_certainty=float(opinion.kinds[lead].max()),
        )
        for lead in _distinct_best(leads, opinion.familiarity * _plainness(leads, opinion))
    )


def _roles(chances: Numbers) -> tuple[str, ...]:
    """Sure that some party is hostile but torn between them, it names the likeliest."""
    if chances.sum() <= 0.5:
        return ()
    return tuple(compress(ROLES, (chances > 0.5) | (chances == chances.max())))


def _plainness(leads: Leads, opinion: Opinion) -> Numbers:
    """Settles near ties: fewer filters read better, and a MAC only where the MAC is to blame."""
    filters = np.array([len(pattern) for pattern in PATTERNS]).take(leads.patterns)
    by_mac = np.array(["mac" in pattern for pattern in PATTERNS]).take(leads.patterns)
    return np.asarray(1 - 0.01 * filters - 0.15 * by_mac * (opinion.roles[:, ROLES.index("mac")] < 0.5))


def _near(whole: Selection, aim: Familiarity) -> tuple[Suspect, ...]:
    """The leads that concentrate an analyst's targets, by their true familiarity."""
    leads = leads_in(whole)
    if leads is None:
        return ()
    precision, recall = leads.overlap(aim.targets)
    familiarity = precision * recall
    # The analyst asked for these, so even a partial match outranks the judge's own ideas.
    best = (lead for lead in _distinct_best(leads, familiarity) if familiarity[lead] > 0)
    return tuple(_unjudged(leads, lead, 0.5 + familiarity[lead] / 2) for lead in best)


def leads_in(whole: Selection) -> Leads | None:
    return whole.remembered(_leads)


def _leads(whole: Selection) -> Leads | None:
    if not whole.table.is_network or not len(talks := talks_of(whole)):
        return None
    return leads_of(talks) or None


def _distinct_best(leads: Leads, scores: Numbers) -> Iterator[int]:
    """The best leads, less any that shares a third of its own rows, or of a better one's."""
    rows, chosen = leads.talks.sizes, list[Numbers]()  # of each chosen lead, its rows in each talk
    for lead in np.argsort(-scores, kind="stable")[:LEADS_CONSIDERED]:
        talks = leads.talks_in(lead)
        own = rows[talks].sum()
        if all(held[talks].sum() < min(own, held.sum()) / 3 for held in chosen):
            chosen.append(np.bincount(talks, rows[talks], len(rows)))
            yield int(lead)
            if len(chosen) == MOST_SUSPECTS:
                return


def _unjudged(leads: Leads, lead: int, familiarity: float) -> Suspect:
    filters = leads.filters(lead)
    rows = leads.talks.selection.where(*filters).rows
    return Suspect(filters, len(rows), rows[:: len(rows) // WITNESS_ROWS + 1].copy(), familiarity)
