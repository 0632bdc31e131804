"""Every session is kept, privately, in a file of its own, so that none ever replaces another."""

import hashlib
import secrets
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from atena_models.engine.selection import Selection
from atena_models.engine.sheet import Sheet
from atena_models.exploration.exploration import ANALYST, Exploration
from atena_models.exploration.saved import InputFile, SavedSession
from atena_models.storage import user_state_folder
from atena_parsers.errors import AtenaError
from atena_parsers.inputs import STANDARD_INPUT
from atena_parsers.table import Table
from atena_tui.request import Request

UNTOUCHED_KEPT = 20
_IDENTIFYING_ROWS = 500
_LONGEST_WRITE_SECONDS = 3600


@dataclass(frozen=True)
class Earlier:
    path: Path
    saved_at: float
    session: SavedSession

    @property
    def holds_work(self) -> bool:
        """Whether the analyst added anything that playing the agent again would not."""
        return self.is_hand_made or bool(self.session.targets)

    @property
    def is_hand_made(self) -> bool:
        session = self.session
        return bool(session.marks or session.notes) or any(step.by == ANALYST for step in session.steps)

    def is_within(self, other: "Earlier") -> bool:
        """Whether the other session is this one, carried on."""
        own, later = self.session, other.session
        rewound = replace(
            later, steps=later.steps[: len(own.steps)], current=own.current, marks=own.marks, notes=own.notes
        )
        return (
            rewound == own
            and own.marks.items() <= later.marks.items()
            and own.notes.items() <= later.notes.items()
        )


def sessions_folder() -> Path:
    return user_state_folder() / "sessions"


def earlier_sessions(pattern: str = "*") -> list[Earlier]:
    """Newest first. A file that cannot be read is left alone."""
    found = []
    for path in sessions_folder().glob(f"{pattern}.json"):
        with suppress(AtenaError, OSError):
            found.append(Earlier(path, path.stat().st_mtime, SavedSession.load(path)))
    return sorted(found, key=lambda earlier: -earlier.saved_at)


def sessions_of(request: Request) -> list[Earlier]:
    return earlier_sessions(f"{_key(request)}-*")


def _key(request: Request) -> str:
    names = [] if request.is_piped else sorted(bytes(path.resolve()) for path in request.paths)
    return hashlib.sha256(b"\0".join(names)).hexdigest()[:16]


def _piped(table: Table) -> InputFile:
    """A pipe's bytes are gone, so it is known by its size and by rows from all through it."""
    rows = Selection.of(table).rows[:: len(table) // _IDENTIFYING_ROWS + 1]
    sample = len(table), Sheet(table, rows, table.shown).texts().to_pylist()
    return InputFile(STANDARD_INPUT, hashlib.sha256(ascii(sample).encode()).hexdigest())


class Autosave:
    """Hashing and writing have their own thread, so that a slow disk holds nothing up."""

    def __init__(self, request: Request, table: Table) -> None:
        self.on_failure: Callable[[str], object] = lambda _: None
        self.failure = ""  # of the latest write
        self.request = request
        self._thread = ThreadPoolExecutor(1, "atena-autosave")
        self._is_piped = request.is_piped
        piped, paths = ([_piped(table)], []) if self._is_piped else ([], request.paths)
        self._inputs = self._thread.submit(lambda: (*piped, *map(InputFile.of, paths)))
        self._latest: dict[Path, SavedSession] = {}
        self._prefix = _key(request)
        self.begin_another()
        self._thread.submit(_forget_the_needless)

    @property
    def inputs(self) -> tuple[InputFile, ...]:
        return self._inputs.result()

    def begin_another(self) -> None:
        self.path = sessions_folder() / f"{self._prefix}-{secrets.token_hex(6)}.json"

    def earlier(self) -> list[Earlier]:
        """The other sessions on the same files, or on the same piped data."""
        others = [found for found in sessions_of(self.request) if found.path != self.path]
        return [found for found in others if not self._is_piped or found.session.is_of(self.inputs)]

    def save_as(self, exploration: Exploration, path: Path) -> None:
        SavedSession.of(exploration, self.inputs, self.request.reading).save(path)

    def is_same_input(self, session: SavedSession) -> bool:
        orders = [self.inputs]
        if len(self.request.files) == 1:  # the first release stored a folder's files shortest name first
            orders.append(tuple(sorted(self.inputs, key=lambda file: (len(file.path), file.path))))
        return any(map(session.is_of, orders)) and session.reading == self.request.reading

    def keep(self, exploration: Exploration) -> None:
        session = SavedSession.of(
            exploration, reading=self.request.reading
        )  # the inputs may not be hashed yet
        is_blank = not (session.steps or session.marks or session.notes or self.path in self._latest)
        if not is_blank and session != self._latest.get(self.path):
            self._latest[self.path] = session
            self._thread.submit(self._write, self.path, session)

    def flush(self) -> None:
        self._thread.submit(lambda: None).result()

    def _write(self, path: Path, session: SavedSession) -> None:
        if session is not self._latest[path]:
            return
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            replace(session, inputs=self.inputs).save(path)
        except (AtenaError, OSError) as error:
            cause = (
                error if isinstance(error, AtenaError) else f"cannot write {path.parent}: {error.strerror}"
            )
            self.failure = f"this session is not saved: {cause}"
            self.on_failure(self.failure)
        else:
            if self.failure:
                self.failure = ""
                self.on_failure("")


def _forget_the_needless() -> None:
    """Only what another file holds too, or what the agent alone did, is ever deleted."""
    for draft in sessions_folder().glob(".*.json.*"):  # of a write that was killed
        if time.time() - draft.stat().st_mtime > _LONGEST_WRITE_SECONDS:
            draft.unlink(missing_ok=True)
    kept: defaultdict[object, list[Earlier]] = defaultdict(list)
    untouched = 0
    for earlier in earlier_sessions():
        newer = kept[earlier.session.inputs]
        untouched += not earlier.holds_work
        if any(map(earlier.is_within, newer)) or (not earlier.holds_work and untouched > UNTOUCHED_KEPT):
            earlier.path.unlink(missing_ok=True)
        else:
            newer.append(earlier)
