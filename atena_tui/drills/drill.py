"""A drill is a folder: the scenarios' data under names that say nothing, and one SQLite file."""

import hashlib
import io
import os
import secrets
import shutil
import sqlite3
from collections.abc import Collection
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from atena_models.exploration.saved import InputFile
from atena_models.storage import replacing
from atena_parsers.errors import AtenaError
from atena_parsers.inputs import Progress
from atena_parsers.table import Table
from atena_tui.drills import database
from atena_tui.drills.database import decoding, packed, transaction
from atena_tui.drills.material import Material
from atena_tui.drills.recipe import ASSISTED, MANUAL, MODES, Mode
from atena_tui.drills.records import Attempt, Scenario
from atena_tui.drills.trail import AgentRun
from atena_tui.request import Request

FILE_NAME = "drill.sqlite"
_THIS_ATTEMPT = "trainee = :trainee AND scenario = :scenario"


class SupersededError(AtenaError):
    """The attempt was taken up in another terminal."""


class Drill:
    """Each call is one short transaction on a connection of its own, so any thread may make it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.parent if folder.name == FILE_NAME else folder
        self.file = self.folder / FILE_NAME
        try:
            self.file.stat()
        except PermissionError:
            raise AtenaError(f"you may not enter {self.folder}; ask its lead for the group") from None
        except OSError:
            raise AtenaError(f"{self.folder} holds no drill; `atena-tui drill new` makes one") from None
        with transaction(self.file) as connection, decoding(str(self.file)):
            row = connection.execute("SELECT * FROM drill").fetchone()
            self.id, self.is_practice = bytes.fromhex(row["id"]).hex(), bool(row["is_practice"])
            self.agent: str | None = row["agent"]
            self.limit_seconds: float | None = row["limit_seconds"] and float(row["limit_seconds"])

    @classmethod
    def create(
        cls, folder: Path, *, is_practice: bool, agent: str | None = None, limit_seconds: float | None = None
    ) -> Self:
        """In a folder that only its maker can enter as yet."""
        database.create(folder / FILE_NAME)
        with transaction(folder / FILE_NAME, writes=True) as connection:
            settings = secrets.token_hex(8), is_practice, agent, limit_seconds
            connection.execute("INSERT INTO drill VALUES (?, ?, ?, ?)", settings)
        return cls(folder)

    def add(self, material: Material, asked_as: str = "") -> int:
        """Returns the scenario's number."""
        content = {
            "files": dict(map(self._copy_in, material.data)),
            "brief": material.brief,
            "key": asdict(material.key),
            "mapping": dict(material.reading.mapping),
            "date_order": material.reading.date_order,
            "asked_as": asked_as,
        }
        with transaction(self.file, writes=True) as connection:
            row = material.is_generated, packed(content)
            return int(connection.execute("INSERT INTO scenarios VALUES (NULL, ?, ?)", row).lastrowid or 0)

    def _copy_in(self, data: bytes | Path) -> tuple[str, str]:
        path = self.folder / f"data-{secrets.token_hex(4)}"
        with io.BytesIO(data) if isinstance(data, bytes) else data.open("rb") as source:
            with replacing(path) as copy:
                shutil.copyfileobj(source, copy, 2**22)
            source.seek(0)
            return path.name, hashlib.file_digest(source, "sha256").hexdigest()

    def request(self, scenario: Scenario) -> Request:
        files = tuple(str(self.folder.absolute() / name) for name in scenario.files)
        return Request(files, scenario.reading, self.agent)

    def read(self, scenario: Scenario, progress: Progress | None = None) -> Table:
        for name, digest in scenario.files.items():
            if InputFile.of(self.folder / name).sha256 != digest:
                raise AtenaError(f"{self.folder / name} has changed since the drill was made")
        table = self.request(scenario).read(progress)
        table.provenance = replace(table.provenance, name="drill")
        return table

    def scenarios(self) -> dict[int, Scenario]:
        with transaction(self.file) as connection:
            rows = connection.execute("SELECT * FROM scenarios ORDER BY number").fetchall()
        return {row["number"]: Scenario.of(row) for row in rows}

    def trainees(self) -> set[str]:
        with transaction(self.file) as connection:
            return {row["trainee"] for row in connection.execute("SELECT trainee FROM attempts")}

    def attempts(self, trainee: str | None = None, *, without: Collection[str] = ()) -> list[Attempt]:
        query = "SELECT * FROM attempts WHERE trainee = coalesce(?, trainee) ORDER BY trainee, scenario"
        with transaction(self.file) as connection:
            rows = connection.execute(query, [trainee]).fetchall()
        return [Attempt.of(row) for row in rows if row["trainee"] not in without]

    def next_attempt(self, trainee: str) -> Attempt | None:
        """The trainee's round, or None after the last. A newcomer joins the smaller group."""
        if not self.attempts(trainee):
            if not (os.access(self.file, os.W_OK) and os.access(self.folder, os.W_OK)):
                raise AtenaError(f"you may not write to {self.folder}; ask its lead for the group")
            with transaction(self.file, writes=True) as connection:
                _enrol(connection, trainee)
        return next((attempt for attempt in self.attempts(trainee) if not attempt.is_finished), None)

    def assign(self, trainee: str, scenario: int, mode: Mode) -> Attempt:
        with transaction(self.file, writes=True) as connection:
            _assign(connection, trainee, scenario, mode)
            return _stored(connection, trainee, scenario)

    def begin(self, attempt: Attempt) -> Attempt:
        """Take the attempt up. From now on, any earlier sitting can change nothing."""
        change = "sittings = sittings + 1, started = coalesce(started, :now)"
        return self._update(attempt, change, "score IS NULL")

    def save(self, attempt: Attempt) -> Attempt:
        """Store its clock and answer. With a score, it is finished for good."""
        return self._update(
            attempt,
            "seconds = :seconds, answer = :answer, trail = :trail, marks = :marks, score = :score, "
            "finished = CASE WHEN :score IS NOT NULL THEN :now END",
            "score IS NULL AND sittings = :sittings",
            seconds=attempt.seconds,
            answer=packed(asdict(attempt.answer)),
            trail=packed(list(map(asdict, attempt.trail))),
            marks=packed(dict(attempt.marks)),
            score=attempt.score,
            sittings=attempt.sittings,
        )

    def keep_agent_run(self, attempt: Attempt, run: AgentRun) -> Attempt:
        return self._update(attempt, "agent_run = :run", "score IS NOT NULL", run=packed(asdict(run)))

    def _update(self, attempt: Attempt, change: str, condition: str, **values: Any) -> Attempt:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        values |= {"trainee": attempt.trainee, "scenario": attempt.scenario, "now": now}
        with transaction(self.file, writes=True) as connection:
            statement = f"UPDATE attempts SET {change} WHERE {_THIS_ATTEMPT} AND {condition}"
            if not connection.execute(statement, values).rowcount:
                raise SupersededError("this drill was taken up in another terminal; go on there")
            return _stored(connection, attempt.trainee, attempt.scenario)

    def drop_data(self, scenario: Scenario) -> None:
        for name in scenario.files:
            (self.folder / name).unlink(missing_ok=True)

    def give_up(self, scenario: Scenario) -> None:
        """Forget the unfinished attempts at a practice scenario."""
        with transaction(self.file, writes=True) as connection:
            connection.execute("DELETE FROM attempts WHERE scenario = ? AND score IS NULL", [scenario.number])
        self.drop_data(scenario)


def _enrol(connection: sqlite3.Connection, trainee: str) -> None:
    """Pairs of arrivals are split at random, so the groups never differ by more than one."""
    firsts = dict(connection.execute("SELECT trainee, mode FROM attempts WHERE scenario = 1").fetchall())
    if trainee in firsts:
        return
    sizes = {mode: list(firsts.values()).count(mode) for mode in MODES}
    mode = secrets.choice([mode for mode in MODES if sizes[mode] == min(sizes.values())])
    for (number,) in connection.execute("SELECT number FROM scenarios ORDER BY number").fetchall():
        _assign(connection, trainee, number, mode)
        mode = MANUAL if mode == ASSISTED else ASSISTED


def _assign(connection: sqlite3.Connection, trainee: str, scenario: int, mode: Mode) -> None:
    statement = "INSERT INTO attempts (trainee, scenario, mode) VALUES (?, ?, ?)"
    connection.execute(statement, (trainee, scenario, mode))


def _stored(connection: sqlite3.Connection, trainee: str, scenario: int) -> Attempt:
    names = {"trainee": trainee, "scenario": scenario}
    return Attempt.of(connection.execute(f"SELECT * FROM attempts WHERE {_THIS_ATTEMPT}", names).fetchone())
