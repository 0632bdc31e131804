"""Marks for an answer. Only what the key holds is asked, and its weights are scaled to 100."""

from collections.abc import Mapping, Sequence

from atena_tui.drills.answers import Answer, Event, Key
from atena_tui.drills.hosts import FORGED, Hosts, is_mac, is_many, spelled
from atena_tui.drills.kinds import FAMILY_OF, NONE

WEIGHTS = {"kind": 25, "attackers": 20, "victims": 15, "start": 10, "end": 10, "outcome": 10, "events": 10}
NEAR_MISS = 0.5  # for a kind of the right family, or the right hosts in each other's roles
WRONG_HOST = 0.5  # what a wrong host costs, in right ones
TOLERANCE_SECONDS, TOLERANCE_SHARE = 1.0, 0.02  # of the incident's length; the larger counts
NO_CREDIT_TOLERANCES = 5
SIMULTANEOUS_SECONDS = 0.05

Marks = Mapping[str, float]  # from 0 to 1, for each question that was asked
Parties = Sequence[Sequence[str]]


def mark(answer: Answer, key: Key, hosts: Hosts) -> dict[str, float]:
    if answer.kind == NONE:
        answer = Answer(NONE)
    marks = {"kind": _kind(answer.kind, key.kinds)}
    for role, parties, named, opposite in (
        ("attackers", key.attackers, answer.attackers, answer.victims),
        ("victims", key.victims, answer.victims, answer.attackers),
    ):
        if parties:
            marks[role] = _parties(named, parties, hosts) or NEAR_MISS * _parties(opposite, parties, hosts)
    # Without this, guessing "succeeded" and the capture's first and last second would pay.
    has_found_it = any(marks.values())
    details = {}
    for name, given, true in (("start", answer.start, key.start), ("end", answer.end, key.end)):
        if true is not None:
            details[name] = 0.0 if given is None else _time(abs(given - true), tolerance(key))
    if key.outcome is not None:
        details["outcome"] = float(answer.outcome == key.outcome)
    if key.events:
        details["events"] = _events(answer.events, key.events)
    return marks | {name: credit * has_found_it for name, credit in details.items()}


def worth(marks: Marks) -> dict[str, float]:
    """The points that each question could earn."""
    asked = sum(WEIGHTS[name] for name in marks)
    return {name: 100 * WEIGHTS[name] / asked for name in marks}


def total(marks: Marks) -> float:
    return round(sum(points * marks[name] for name, points in worth(marks).items()), 1)


def tolerance(key: Key) -> float:
    length = 0 if key.start is None or key.end is None else key.end - key.start
    return max(TOLERANCE_SECONDS, TOLERANCE_SHARE * length)


def _kind(given: str | None, true: Sequence[str]) -> float:
    if given in true:
        return 1.0
    return NEAR_MISS * (FAMILY_OF.get(given or "") in {FAMILY_OF[k] for k in true if k in FAMILY_OF})


def _time(error: float, allowed: float) -> float:
    return min(max((NO_CREDIT_TOLERANCES - error / allowed) / (NO_CREDIT_TOLERANCES - 1), 0.0), 1.0)


def _parties(named: Sequence[str], parties: Parties, hosts: Hosts) -> float:
    party_of: dict[str, str] = {}  # any name of a true host -> its first name
    for names in parties:
        for name in map(spelled, names):
            party_of |= {host: host if is_many(name) else names[0] for host in hosts.meant_by(name)}
    accused: set[str] = set()
    for name in set(map(spelled, named)) - {FORGED}:
        owner = hosts.owner_of(name) & party_of.keys() if is_mac(name) and name not in party_of else None
        accused |= owner or hosts.meant_by(name) or {name}
    if not (found := {party_of[host] for host in accused if host in party_of}):
        return 0.0
    wrong = accused - party_of.keys()
    credit = (len(found) - WRONG_HOST * len(wrong)) / len(set(party_of.values()))
    # Where the true hosts outnumber the rest, as in a sweep, wrong ones cost too little to stop a full list.
    forms = {_form(host) for host in party_of}
    bystanders = {host for host in hosts.addresses - party_of.keys() if _form(host) in forms}
    spared = 1 - len(wrong & bystanders) / len(bystanders) if bystanders else 1.0
    return max(min(credit, spared), 0.0)


def _form(host: str) -> str:
    return "mac" if is_mac(host) else "v6" if ":" in host else "other"


def _events(given: Sequence[str], true: Sequence[Event]) -> float:
    """The most events that are right and in order, out of the longer list."""
    times = dict(true)
    chains: list[tuple[float, int]] = []  # an event's time, and the longest chain that ends with it
    for time in (times[name] for name in dict.fromkeys(given) if name in times):
        before = (length for earlier, length in chains if earlier <= time + SIMULTANEOUS_SECONDS)
        chains.append((time, 1 + max(before, default=0)))
    return max((length for _, length in chains), default=0) / max(len(given), len(true))
