"""What happened in a scenario, as far as its packets show."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from atena_parsers.column import Rows

SUCCEEDED, FAILED, UNKNOWN = OUTCOMES = ("succeeded", "failed", "unknown")


class Phase(NamedTuple):
    name: str
    time: float


@dataclass(frozen=True, eq=False)
class Incident:
    """Times are seconds since 1970. Rows count from 0, so row n is frame n + 1."""

    kind: str
    rows: Rows
    actors: tuple[str, ...]  # addresses, or a MAC; none where every source is forged
    targets: tuple[str, ...]  # addresses, or a subnet
    start: float
    end: float
    outcome: str
    phases: tuple[Phase, ...]
    relayed: Rows  # those of `rows` that only their MACs tie to the incident

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "actors": list(self.actors),
            "targets": list(self.targets),
            "start": self.start,
            "end": self.end,
            "outcome": self.outcome,
            "phases": [phase._asdict() for phase in self.phases],
            "rows": self.rows.tolist(),
            "relayed": self.relayed.tolist(),
        }
