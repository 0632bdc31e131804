"""What a trainee says happened, and what did. Times are seconds, on the scale of the input's own."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

from atena_models.scenarios import Incident
from atena_models.scenarios.truth import UNKNOWN
from atena_tui.drills.kinds import NONE, OUTCOME_TITLES, TITLES

TimeStyle = Literal["zoned", "zoneless", "relative"]
ROLES = ("attackers", "victims")
LABELS = {
    "kind": "Kind",
    "attackers": "Attacker",
    "victims": "Victims",
    "start": "Start",
    "end": "End",
    "outcome": "Outcome",
    "events": "Events",
}


@dataclass(frozen=True)
class Answer:
    kind: str | None = None
    attackers: tuple[str, ...] = ()
    victims: tuple[str, ...] = ()
    start: float | None = None
    end: float | None = None
    outcome: str | None = None
    events: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        lists = {name: tuple(map(str, stored[name])) for name in (*ROLES, "events")}
        return cls(**{**stored, **lists})


class Event(NamedTuple):
    name: str
    time: float


@dataclass(frozen=True)
class Key:
    """Whatever is empty, the data does not show, and is not scored."""

    kinds: tuple[str, ...]  # any of them is right
    attackers: tuple[tuple[str, ...], ...] = ()  # each party, by all of its names
    victims: tuple[tuple[str, ...], ...] = ()
    start: float | None = None
    end: float | None = None
    outcome: str | None = None
    events: tuple[Event, ...] = ()  # in order
    time_style: TimeStyle = "zoned"
    story: str = ""  # for the debrief

    @classmethod
    def of(cls, incident: Incident | None, story: str = "") -> Self:
        if incident is None:
            return cls((NONE,), story=story)
        is_one_party = incident.kind == "arp_spoofing"  # a MAC and its owner's address
        return cls(
            (incident.kind,),
            (incident.actors,) if is_one_party else tuple((actor,) for actor in incident.actors),
            tuple((target,) for target in incident.targets),
            incident.start,
            incident.end,
            None if incident.outcome == UNKNOWN else incident.outcome,
            tuple(Event(*phase) for phase in incident.phases),
            story=story,
        )

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        lists: dict[str, Any] = {role: tuple(map(tuple, stored[role])) for role in ROLES}
        lists |= {"kinds": tuple(stored["kinds"]), "events": tuple(map(Event._make, stored["events"]))}
        return cls(**{**stored, **lists})

    @property
    def answer(self) -> Answer:
        """An answer that earns full marks."""
        return Answer(
            self.kinds[0],
            tuple(names[0] for names in self.attackers),
            tuple(names[0] for names in self.victims),
            self.start,
            self.end,
            self.outcome,
            tuple(event.name for event in self.events),
        )


def worded(answer: Answer, time_text: Callable[[float], str], most_hosts: int) -> dict[str, str]:
    """Each field in words; empty where it is not filled in."""

    def hosts(names: tuple[str, ...]) -> str:
        more = len(names) - most_hosts
        return ", ".join(names[:most_hosts]) + f" and {more:,} more" * (more > 0)

    return {
        "kind": TITLES.get(answer.kind or "", answer.kind or ""),
        "attackers": hosts(answer.attackers),
        "victims": hosts(answer.victims),
        "start": "" if answer.start is None else time_text(answer.start),
        "end": "" if answer.end is None else time_text(answer.end),
        "outcome": OUTCOME_TITLES.get(answer.outcome or "", ""),
        "events": " > ".join(answer.events),
    }
