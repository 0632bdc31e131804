"""Findings: the suspects that the judge believes in, put into words from their rows."""

import ipaddress
import math
from collections.abc import Sequence
from itertools import islice

import numpy as np

from atena_models.agents.agent import Finding
from atena_models.agents.scout.suspects import Suspect
from atena_models.engine.operations import Back
from atena_models.engine.session import Session
from atena_models.words.phrases import commonest, distinct, rows_of, time_range
from atena_models.words.spoofing import spoof_by, spoofer
from atena_models.words.stories import Part, Story, stories
from atena_parsers.column import NULL, Column

# The least confidence for each severity.
SEVERITIES = {"high": 0.85, "medium": 0.6, "low": 0.35}
MOST_PARTIES = 3
MOST_STORIES = 2
SURE_OF_KIND = 0.5
SHOWN = 0.3  # the least precision times recall at which a step counts as showing a suspect


def confidence(suspect: Suspect) -> float:
    """Both that its rows are hostile, and that they are an incident and not a scrap of one."""
    return math.sqrt(suspect.hostility * suspect.familiarity)


def findings_from(session: Session, suspects: Sequence[Suspect]) -> list[Finding]:
    believed = [suspect for suspect in suspects if confidence(suspect) >= SEVERITIES["low"]]
    return [_finding(session, suspect) for suspect in sorted(believed, key=lambda s: -confidence(s))]


def _finding(session: Session, suspect: Suspect) -> Finding:
    selection = session.root.display.selection.where(*suspect.filters)
    part = Part(session.table, selection.rows)
    actors, targets, told = _parties_and_stories(part, suspect)
    severity = next(name for name, least in SEVERITIES.items() if confidence(suspect) >= least)
    kind = (
        suspect.kind if suspect.kind_certainty >= SURE_OF_KIND and severity != "low" else "Unusual activity"
    )
    facts = ". ".join(map(str, told)) or f"{rows_of(selection)} where {selection.description}"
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


def _parties_and_stories(
    part: Part, suspect: Suspect
) -> tuple[tuple[str, ...], tuple[str, ...], list[Story]]:
    if "mac" in suspect.roles and (mac := spoofer(part)):
        spoof = spoof_by(mac, part.table)
        return spoof.parties, _hosts(spoof.victims, besides=spoof.parties), [spoof.story]
    client, server = leading_parties(part)
    actors = {"client": client, "server": server}
    hostile = tuple(dict.fromkeys(host for role in suspect.roles if (host := actors.get(role))))
    for side in ("server", "client"):
        if targets := _hosts(part[side], besides=hostile):
            break
    return hostile, targets, list(islice(stories(part, {}), MOST_STORIES))


def leading_parties(part: Part) -> tuple[str | None, str | None]:
    """The client and the server that take the largest part. Where two hosts call each other, who began."""
    client, server = part["client"], part["server"]
    first = np.flatnonzero(client.codes)[:1]
    if (
        len(first)
        and distinct(client) == 2
        and distinct(server) == 2
        and client.codes[first[0]] in server.codes
    ):
        return client.dictionary.text(client.codes[first[0]]), server.dictionary.text(server.codes[first[0]])
    return _leader(client), _leader(server)


def _leader(hosts: Column) -> str | None:
    code, rows = commonest(hosts)
    return hosts.dictionary.text(code) if 4 * rows >= len(hosts) else None


def _hosts(hosts: Column, besides: tuple[str, ...]) -> tuple[str, ...]:
    """A few hosts by name, or else the smallest subnet that holds nearly all of them."""
    hosts = Column(hosts.codes[~hosts.holds(*besides) & (hosts.codes != NULL)], hosts.dictionary).compacted()
    busiest = np.argsort(-hosts.counts[1:], kind="stable") + 1
    if len(busiest) > MOST_PARTIES and hosts.counts[busiest[:MOST_PARTIES]].sum() < 0.8 * len(hosts):
        ordered = np.argsort(hosts.dictionary.ranks)[1:]
        trim = len(ordered) // 50
        if subnet := _covering(*(str(hosts.dictionary.text(ordered[end])) for end in (trim, -1 - trim))):
            return (subnet,)
    return tuple(hosts.dictionary.texts(busiest[:MOST_PARTIES]).to_pylist())


def _covering(lowest: str, highest: str) -> str | None:
    try:
        low, high = ipaddress.ip_address(lowest), ipaddress.ip_address(highest)
    except ValueError:
        return None
    prefix = low.max_prefixlen - (int(low) ^ int(high)).bit_length()
    return (
        str(ipaddress.ip_network((low, prefix), strict=False))
        if low.version == high.version and prefix >= 8
        else None
    )


def _showing_step(session: Session, suspect: Suspect) -> int | None:
    fits = [
        0 if isinstance(m.operation, Back) else math.prod(suspect.match(m.display.selection))
        for m in session.moves
    ]
    return fits.index(max(fits)) + 1 if max(fits, default=0) >= SHOWN else None
