"""The rows of a drill's file, as objects."""

import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Self

from atena_models.exploration.reading import Reading
from atena_tui.drills.answers import Answer, Key
from atena_tui.drills.database import decoding, unpacked
from atena_tui.drills.recipe import Mode
from atena_tui.drills.trail import AgentRun, Footprint


@dataclass(frozen=True)
class Scenario:
    number: int
    is_generated: bool
    files: Mapping[str, str]  # name in the drill's folder -> SHA-256
    brief: str
    key: Key
    reading: Reading
    asked_as: str  # the options of a practice drill

    @classmethod
    def of(cls, row: sqlite3.Row) -> Self:
        with decoding(f"scenario {row['number']}"):
            content = unpacked(row["content"])
            return cls(
                row["number"],
                bool(row["is_generated"]),
                {PurePath(name).name: digest for name, digest in content["files"].items()},
                str(content["brief"]),
                Key.from_json(content["key"]),
                Reading(dict(content["mapping"]), content["date_order"]),
                content["asked_as"],
            )


@dataclass(frozen=True)
class Attempt:
    trainee: str
    scenario: int
    mode: Mode
    sittings: int  # how often its clock was started
    seconds: float
    started: str | None
    finished: str | None
    score: float | None
    answer: Answer
    marks: Mapping[str, float]
    trail: tuple[Footprint, ...]  # until it is finished, only the steps before the last restart
    agent_run: AgentRun | None

    @classmethod
    def of(cls, row: sqlite3.Row) -> Self:
        with decoding(f"the result of {row['trainee']} in scenario {row['scenario']}"):
            answer, marks, trail, run = (
                row[name] and unpacked(row[name]) for name in ("answer", "marks", "trail", "agent_run")
            )
            return cls(
                str(row["trainee"]),
                int(row["scenario"]),
                row["mode"],
                int(row["sittings"]),
                float(row["seconds"]),
                row["started"],
                row["finished"],
                None if row["score"] is None else float(row["score"]),
                Answer.from_json(answer) if answer else Answer(),
                {name: float(credit) for name, credit in (marks or {}).items()},
                tuple(map(Footprint.from_json, trail or ())),
                AgentRun.from_json(run) if run else None,
            )

    @property
    def is_finished(self) -> bool:
        return self.score is not None
