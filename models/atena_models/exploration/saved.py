"""Saved sessions: the operations and the analyst's notes as versioned JSON. Displays are replayed."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from atena_models.engine.syntax import parse
from atena_models.exploration.exploration import Exploration
from atena_models.storage import read_document, write_document
from atena_parsers.errors import AtenaError

FORMAT, VERSION = "atena-session", 1


@dataclass(frozen=True)
class InputFile:
    path: str
    sha256: str

    @classmethod
    def of(cls, path: Path) -> Self:
        try:
            with path.open("rb") as file:
                return cls(str(path.resolve()), hashlib.file_digest(file, "sha256").hexdigest())
        except OSError as error:
            raise AtenaError(f"cannot read {path}: {error.strerror}") from None

    @property
    def has_changed(self) -> bool:
        return self.of(Path(self.path)).sha256 != self.sha256


@dataclass(frozen=True)
class SavedStep:
    source: int  # the id of the display that the step started from
    operation: str
    by: str


@dataclass(frozen=True)
class SavedSession:
    inputs: tuple[InputFile, ...]
    agent: str
    seed: int
    steps: tuple[SavedStep, ...]
    current: int = 0
    marks: dict[int, str] = field(default_factory=dict)
    notes: dict[int, str] = field(default_factory=dict)

    @classmethod
    def of(cls, exploration: Exploration, inputs: Sequence[InputFile]) -> Self:
        steps = tuple(SavedStep(step.source.id, str(step.operation), step.by) for step in exploration.steps)
        marks, notes, current = (
            dict(exploration.marks),
            dict(exploration.notes),
            exploration.session.current.id,
        )
        return cls(tuple(inputs), exploration.agent.name, exploration.seed, steps, current, marks, notes)

    def save(self, path: Path) -> None:
        write_document(path, FORMAT, VERSION, asdict(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        stored = read_document(path, FORMAT, VERSION)
        try:
            return cls(
                tuple(InputFile(str(i["path"]), str(i["sha256"])) for i in stored["inputs"]),
                str(stored["agent"]),
                int(stored["seed"]),
                tuple(
                    SavedStep(int(s["source"]), str(s["operation"]), str(s["by"])) for s in stored["steps"]
                ),
                int(stored["current"]),
                _by_number(stored["marks"]),
                _by_number(stored["notes"]),
            )
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise AtenaError(f"{path} is damaged: {error!r}") from None

    def replay(self, exploration: Exploration) -> None:
        """Take the same steps in a fresh exploration, of the same table or another."""
        nodes = exploration.session.nodes
        for number, step in enumerate(self.steps, 1):
            if step.source not in range(len(nodes)):
                raise AtenaError(f"step {number} starts from display {step.source}, which does not exist")
            exploration.jump(nodes[step.source])
            try:
                exploration.apply(parse(step.operation), step.by)
            except AtenaError as error:
                raise AtenaError(f"step {number} ({step.operation}): {error}") from None

    def restore(self, exploration: Exploration) -> None:
        """Replay on the table that the session was saved from, and bring back its marks and notes."""
        self.replay(exploration)
        if self.current in range(len(exploration.session.nodes)):
            exploration.jump(exploration.session.nodes[self.current])
        exploration.marks.update(self.marks)
        exploration.notes.update(self.notes)


def _by_number(stored: Any) -> dict[int, str]:
    return {int(number): str(note) for number, note in dict(stored).items()}
