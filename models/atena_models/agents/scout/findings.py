"""Findings: the suspects that the judge believes in, put into words from their rows."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from atena_models.agents.agent import Finding
from atena_models.agents.scout.suspects import Suspect
from atena_models.engine.conditions import passes
from atena_models.engine.operations import Back, Filter
from atena_models.engine.selection import Selection
from atena_models.engine.session import Session
from atena_models.engine.terms import join_list
from atena_models.words.part import Part
from atena_models.words.parties import fellows, flooded_host, leading_parties, main_hosts
from atena_models.words.phrases import distinct, rows_of, time_range
from atena_models.words.spoofing import spoof_in
from atena_models.words.stories import Story, rarities, stories

# The least confidence for each severity.
SEVERITIES = {"high": 0.85, "medium": 0.6, "low": 0.35}
MOST_STORIES = 2
SURE_OF_KIND = 0.5
SHOWN = 0.3  # the least precision times recall at which a step counts as showing a suspect


class Account(NamedTuple):
    actors: tuple[str, ...]
    targets: tuple[str, ...]
    stories: list[Story]
    part: Part  # the rows between the actors and the targets


def confidence(suspect: Suspect) -> float:
    """Both that its rows are hostile, and that they are an incident and not a scrap of one."""
    return math.sqrt(suspect.hostility * suspect.familiarity)


def findings_from(session: Session, suspects: Sequence[Suspect]) -> list[Finding]:
    believed = [suspect for suspect in suspects if confidence(suspect) >= SEVERITIES["low"]]
    findings: dict[object, Finding] = {}
    for suspect in sorted(believed, key=lambda suspect: -confidence(suspect)):
        finding = _finding(session, suspect)
        # Two leads can be two sides of one incident.
        findings.setdefault((suspect.kind, finding.actors, finding.targets), finding)
    return list(findings.values())


def _finding(session: Session, suspect: Suspect) -> Finding:
    selection = session.root.display.selection.where(*suspect.filters)
    actors, targets, told, part = _account(selection, suspect)
    severity = next(name for name, least in SEVERITIES.items() if confidence(suspect) >= least)
    claims_kind = suspect.kind_certainty >= SURE_OF_KIND and severity != "low"
    kind = suspect.kind if claims_kind else "Unusual activity"
    facts = ". ".join(map(str, told)) or f"{rows_of(selection)} where {selection.description}"
    if rare := rarities(part.having("src_ip", *actors)):
        facts += f". Rare in this file, and sent by the actor: {rare}"
    ends = time_range(part["time"])
    first, last = (part["time"].dictionary.text(code) for code in ends) if ends else (None, None)
    return Finding(
        summary=f"Looks like {_in_a_sentence(kind)}: {facts}." if severity != "low" else f"Notable: {facts}.",
        severity=severity,
        kind=kind,
        confidence=round(confidence(suspect), 3),
        actors=actors,
        targets=targets,
        first=first,
        last=last,
        outcome="; ".join(story.outcome for story in told if story.outcome) or "the rows do not show it",
        rows=len(selection),
        conditions=suspect.filters,
        step=_showing_step(session, suspect),
    )


def _in_a_sentence(title: str) -> str:
    is_acronym = title[:2].isupper()
    return title if is_acronym else title[0].lower() + title[1:]


def _account(selection: Selection, suspect: Suspect) -> Account:
    part = Part(selection.table, selection.rows)
    if "mac" in suspect.roles and (spoof := spoof_in(part)):
        mac = spoof.parties[0]
        involved = part.only(part["src_mac"].holds(mac) | part["dst_mac"].holds(mac))
        told = [spoof.story, spoof.sequel] if spoof.sequel else [spoof.story]
        return Account(spoof.parties, main_hosts(spoof.victims, spoof.parties), told, involved)
    leaders = dict(zip(("client", "server"), leading_parties(part), strict=True))
    actors = tuple(dict.fromkeys(host for role in suspect.roles if (host := leaders.get(role))))
    if suspect.roles == ("client",) and actors and distinct(part["server"]) == 1:
        actors = fellows(part["client"], actors[0])
    targets = main_hosts(part["client" if suspect.roles == ("server",) else "server"], actors)
    if not actors and (receiver := flooded_host(part)):
        targets = (receiver,)
    # A host that does other things too must not have those told, or timed, as part of the attack.
    for hosts in filter(None, (actors, targets)):
        between = passes(part.table, Filter("host", "in", join_list(list(hosts))), part.rows)
        part = part.only(between) or part
    told = list(islice(stories(part, {}), MOST_STORIES))
    told.sort(key=lambda story: not Part(part.table, story.rows)["client"].holds(*actors).any())
    return Account(actors, targets, told, part)


def _showing_step(session: Session, suspect: Suspect) -> int | None:
    fits = [
        0 if isinstance(m.operation, Back) else math.prod(suspect.match(m.display.selection))
        for m in session.moves
    ]
    good_enough = max(0.95 * max(fits, default=0), SHOWN)
    return next((step for step, fit in enumerate(fits, 1) if fit >= good_enough), None)
