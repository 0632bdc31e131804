"""Saved sessions: the settings, operations and notes as versioned JSON. Displays are replayed."""

import base64
import hashlib
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from atena_models.agents.agent import Actions, Agent
from atena_models.engine.operations import Filter
from atena_models.engine.syntax import parse
from atena_models.exploration.exploration import Exploration
from atena_models.exploration.reading import DateOrder, Reading
from atena_models.storage import read_document, write_document
from atena_parsers.column import Rows
from atena_parsers.errors import AtenaError
from atena_parsers.table import Table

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
    actions: Actions = Actions.ALL
    exclusions: tuple[str, ...] = ()  # filters, in their text form
    weights: dict[str, float] = field(default_factory=dict)
    targets: tuple[str, ...] = ()  # each a bit a row, deflated, in base 64
    reading: Reading = field(default_factory=Reading)

    @classmethod
    def of(
        cls,
        exploration: Exploration,
        inputs: Sequence[InputFile] = (),
        reading: Reading | None = None,
    ) -> Self:
        return cls(
            tuple(inputs),
            exploration.agent.name,
            exploration.seed,
            tuple(SavedStep(step.source.id, str(step.operation), step.by) for step in exploration.steps),
            exploration.session.current.id,
            dict(exploration.marks),
            dict(exploration.notes),
            exploration.actions,
            tuple(map(str, exploration.exclusions)),
            asdict(exploration.scorer.model.weights),
            tuple(_packed(familiarity.targets) for familiarity in exploration.scorer.familiarities),
            reading or Reading(),
        )

    def save(self, path: Path) -> None:
        content = asdict(self)
        reading = content.pop("reading")
        write_document(path, FORMAT, VERSION, content | reading)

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
                Actions(stored.get("actions", Actions.ALL)),
                tuple(map(str, stored.get("exclusions", ()))),
                {str(name): float(weight) for name, weight in dict(stored.get("weights", {})).items()},
                tuple(map(str, stored.get("targets", ()))),
                _reading(stored),
            )
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise AtenaError(f"{path} is damaged: {error!r}") from None

    def is_of(self, inputs: Sequence[InputFile]) -> bool:
        """Whether the session was made on these very bytes, wherever they are now."""
        return [saved.sha256 for saved in self.inputs] == [given.sha256 for given in inputs]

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
        if any(row not in range(len(exploration.table)) for row in self.marks):
            raise AtenaError("the session marks a row that this input does not have")
        self.replay(exploration)
        if any(display not in range(len(exploration.session.nodes)) for display in self.notes):
            raise AtenaError("the session has a note on a display that its steps do not lead to")
        if self.current in range(len(exploration.session.nodes)):
            exploration.jump(exploration.session.nodes[self.current])
        exploration.marks.update(self.marks)
        exploration.notes.update(self.notes)

    def reopened(self, table: Table, agent: Agent, names: Mapping[str, str] | None = None) -> Exploration:
        """The exploration as it was saved, on the table that it was saved from."""
        if self.seed < 0:
            raise AtenaError("the session's seed is negative")
        exploration = Exploration(
            table,
            agent,
            seed=self.seed,
            actions=self.actions,
            exclusions=[_exclusion(text) for text in self.exclusions],
            names=names,
            targets=[_unpacked(packed, len(table)) for packed in self.targets],
        )
        exploration.reweigh(agent.reward.weights.updated(self.weights))
        self.restore(exploration)
        return exploration


def _reading(stored: dict[str, Any]) -> Reading:
    orders: dict[object, DateOrder | None] = {None: None, "dmy": "dmy", "mdy": "mdy"}
    return Reading(
        {str(name): str(column) for name, column in dict(stored.get("mapping", {})).items()},
        orders[stored.get("date_order")],
        *(str(stored[name]) if stored.get(name) else None for name in ("since", "until", "read_filter")),
    )


def _by_number(stored: Any) -> dict[int, str]:
    return {int(number): str(note) for number, note in dict(stored).items()}


def _exclusion(text: str) -> Filter:
    operation = parse(text)
    if not isinstance(operation, Filter):
        raise AtenaError(f"the session excludes by {text!r}, which is no filter")
    return operation


def _packed(rows: Rows) -> str:
    bits = np.zeros(rows.max(initial=-1) + 1, np.bool_)
    bits[rows] = True
    return base64.b64encode(zlib.compress(np.packbits(bits).tobytes(), 1)).decode()


def _unpacked(packed: str, size: int) -> Rows:
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(packed), size // 8 + 1)
    except (ValueError, zlib.error):
        raise AtenaError("the session's targets are damaged") from None
    return np.flatnonzero(np.unpackbits(np.frombuffer(data, np.uint8))[:size])
