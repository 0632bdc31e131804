"""One trainee at one scenario: the clock, the answer and the exploration, all saved as they change."""

import os
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from atena_models.agents.catalog import agent_names, find_agent
from atena_models.engine.session import Node
from atena_models.exploration.exploration import Exploration
from atena_models.exploration.saved import SavedSession
from atena_models.storage import user_state_folder
from atena_parsers.errors import AtenaError
from atena_parsers.inputs import Progress
from atena_tui.clock import Clock
from atena_tui.desk.desk import Desk
from atena_tui.desk.view import View
from atena_tui.drills.answers import Answer
from atena_tui.drills.drill import Drill, SupersededError
from atena_tui.drills.hosts import Hosts
from atena_tui.drills.records import Attempt
from atena_tui.drills.scoring import mark, total
from atena_tui.drills.times import Times, clock_text
from atena_tui.drills.trail import AgentRun, Footprint, trail_of

SAVE_SECONDS = 5  # the most that a kill takes off the clock


class Sitting:
    """Writing has its own thread, so that waiting for another trainee's lock holds nothing up."""

    def __init__(
        self,
        drill: Drill,
        attempt: Attempt,
        clock: Clock,
        progress: Progress | None = None,
        now: Callable[[], float] = time.monotonic,
    ) -> None:
        self.drill, self.attempt, self._now = drill, attempt, now
        scenarios = drill.scenarios()
        self.scenario, self.rounds = scenarios[attempt.scenario], len(scenarios)
        self.table = drill.read(self.scenario, progress)
        self.hosts, self.times = Hosts(self.table), Times(self.table, clock)
        self._failures: dict[Path, AtenaError] = {}  # of the latest write to each file
        self._agent = find_agent(drill.agent)
        # Marks and notes are private, and apart from the sessions that `--resume` opens.
        self._session_file = user_state_folder() / "drills" / f"{drill.id}-{attempt.scenario}.json"
        self._session: SavedSession | None = None
        self._thread = ThreadPoolExecutor(1, "atena-drill")
        self._since: float | None = None
        self._saved_at = now()
        self.desk = _DrillDesk(self, self._exploration(), clock)
        self.desk.request = replace(drill.request(self.scenario), clock=clock)
        self.desk.perform(lambda: None)  # the first display builds lazy columns, which is part of the wait

    def _exploration(self) -> Exploration:
        """The trainee's list of known-good hosts is not applied: it could hide the attacker."""
        if self.attempt.sittings and os.access(self._session_file, os.F_OK):
            saved = SavedSession.load(self._session_file)
            is_other = saved.agent != self._agent.name and saved.agent in agent_names()
            return saved.reopened(self.table, find_agent(saved.agent) if is_other else self._agent)
        return Exploration(self.table, self._agent)

    @property
    def is_superseded(self) -> bool:
        return isinstance(self._failures.get(self.drill.file), SupersededError)

    @property
    def unsaved(self) -> str:
        """What the latest writes lost, in words; empty if nothing."""
        if error := self._failures.get(self.drill.file):
            return f"your latest work is not saved: {error}"
        if error := self._failures.get(self._session_file):
            return f"your answer and clock are saved, but not your steps: {error}"
        return ""

    @property
    def answer(self) -> Answer:
        return self.attempt.answer

    @answer.setter
    def answer(self, answer: Answer) -> None:
        if not self.is_out_of_time:
            self.attempt = replace(self.attempt, answer=answer)
            self.save()

    @property
    def seconds(self) -> float:
        seconds = self.attempt.seconds + (0 if self._since is None else self._now() - self._since)
        return min(seconds, self.drill.limit_seconds or seconds)

    @property
    def is_out_of_time(self) -> bool:
        return self.seconds == self.drill.limit_seconds

    @property
    def has_next_round(self) -> bool:
        return not self.drill.is_practice and self.scenario.number < self.rounds

    @property
    def parting_words(self) -> str:
        if self.attempt.is_finished:
            onward = "; the same command starts the next round" * self.has_next_round
            return f"you scored {self.attempt.score:.0f} in {clock_text(self.seconds)}{onward}"
        stopped = f"the clock stands at {clock_text(self.seconds)}; the same command goes on from there"
        return self.unsaved or stopped

    def start(self) -> None:
        """Start the clock, from where it last stood."""
        self.attempt = self.drill.begin(self.attempt)
        self._since = self._now()

    def tick(self) -> None:
        if self._now() - self._saved_at >= SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        if self._since is not None:
            self._saved_at, attempt = self._now(), replace(self.attempt, seconds=self.seconds)
            self._write(self.drill.file, lambda: self.drill.save(attempt))

    def keep(self, exploration: Exploration) -> None:
        if self._since is not None and (session := SavedSession.of(exploration)) != self._session:
            self._session = session
            self._write(self._session_file, partial(self._save_unless_stale, session))

    def _save_unless_stale(self, session: SavedSession) -> None:
        if session is self._session:
            session.save(self._session_file)

    def keep_earlier(self, trail: tuple[Footprint, ...]) -> None:
        self.attempt = replace(self.attempt, trail=self.attempt.trail + trail)
        self.save()

    def _write(self, file: Path, write: Callable[[], object]) -> None:
        def guarded() -> None:
            if not self.is_superseded:
                try:
                    write()
                    self._failures.pop(file, None)
                except AtenaError as error:
                    self._failures[file] = error

        self._thread.submit(guarded)

    def close(self) -> None:
        """Stop the clock, and wait until everything is written."""
        self.save()
        self._stop()
        self._thread.shutdown()

    def _stop(self) -> None:
        self.attempt, self._since = replace(self.attempt, seconds=self.seconds), None

    def hand_in(self, trail: tuple[Footprint, ...]) -> Future[Attempt]:
        """Stop the clock and store the result. If that fails, the drill goes on."""
        self._stop()

        def finish() -> Attempt:
            marks = mark(self.answer, self.scenario.key, self.hosts)
            done = replace(self.attempt, marks=marks, score=total(marks), trail=self.attempt.trail + trail)
            try:
                self.attempt = self.drill.save(done)
            except AtenaError:
                self._since = self._now()
                raise
            self._failures.clear()
            with suppress(OSError):  # the result is stored, whatever the state of the trainee's home
                self._session_file.unlink()
            return self.attempt

        return self._thread.submit(finish)

    def let_agent_play(self) -> Future[Attempt]:
        """Add the agent's own path to a stored result."""

        def play() -> Attempt:
            if self.drill.is_practice:
                self.drill.drop_data(self.scenario)
            run = AgentRun.played(Exploration(self.table, self._agent))
            return self.drill.keep_agent_run(self.attempt, run)

        return self._thread.submit(play)


class _DrillDesk(Desk):
    def __init__(self, sitting: Sitting, exploration: Exploration, clock: Clock) -> None:
        super().__init__(exploration, clock)
        self._sitting = sitting

    def perform(self, action: Callable[[], object], at: Node | None = None) -> View:
        view = super().perform(action, at)
        self._sitting.keep(self.exploration)
        return view

    def replace(self, exploration: Exploration) -> None:
        self._sitting.keep_earlier(trail_of(self.exploration))
        super().replace(exploration)
