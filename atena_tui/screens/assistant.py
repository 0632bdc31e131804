"""The agent's side of the workbench: playing, finding and suggesting while the analyst is idle."""

import asyncio
import math
import time
from collections.abc import Hashable
from contextlib import suppress
from enum import Enum
from functools import partial
from typing import TYPE_CHECKING

from textual.worker import Worker

from atena_models.agents.agent import SESSION_STEPS, Finding, Proposal
from atena_models.engine.operations import Back
from atena_parsers.errors import AtenaError
from atena_tui.desk.view import View
from atena_tui.desk.worker import Interrupted
from atena_tui.export.findings import alarming, verdict
from atena_tui.screens.reading import Choice
from atena_tui.widgets.advice import chance_of

if TYPE_CHECKING:
    from atena_tui.screens.workbench import Workbench

PACES = (8.0, 4.0, 2.0, 1.0, 0.5, 0.0)  # seconds that each display stays
SUGGESTIONS = 4
_GLANCE_SECONDS = 0.2  # how soon a change of pace is noticed
_SHARE_FOR_BACK = 0.3  # of the pace; a step back shows nothing new
_EXHAUSTED = "the agent has nothing new to show from here"


class Mode(Enum):
    MANUAL = "manual"
    PARTIAL = "partly guided"
    FULL = "fully guided"


class Assistant:
    def __init__(self, bench: "Workbench", mode: Mode, steps: int, pace: float) -> None:
        self._bench, self.mode, self.steps, self.pace = bench, mode, steps, pace
        self.is_playing = False
        self.steps_left = 0
        self._has_played = False
        self.findings: list[Finding] = []
        self.suggestions: list[Proposal] = []
        self.verdict = ""  # one sentence on the findings, once there is something to say
        self._ending: View | None = None  # what was on screen when the agent had told its story
        self._found_for: Hashable = None
        self._suggested_for: Hashable = None
        self._idle_work: Worker[None] | None = None

    @property
    def state(self) -> str:
        progress = f"{self.steps - self.steps_left}/{self.steps}"
        if self.is_playing:
            return f"▶ playing {progress}"
        if self.mode is not Mode.FULL:
            return str(self.mode.value)
        if self.steps_left:
            return f"paused {progress}"
        return "done" if self._has_played else "paused"

    @property
    def has_concluded(self) -> bool:
        return self._ending is self._bench.view

    async def begin(self) -> None:
        """Start on a fresh exploration, as the mode has it."""
        self.rest()
        await self.enter(self.mode)

    def rest(self) -> None:
        self.steps_left, self.findings, self.verdict, self._has_played = 0, [], "", False
        self._bench.draw()

    async def enter(self, mode: Mode) -> None:
        self.mode, self.suggestions, self._suggested_for = mode, [], None
        if mode is Mode.FULL:
            await self.play()
        self._bench.draw()

    async def play(self) -> None:
        self.mode, self.is_playing, self.steps_left = Mode.FULL, True, self.steps_left or self.steps
        self._has_played = True

    def pause(self) -> None:
        """Stop playing, and stop thinking: the worker is wanted."""
        self._stand_aside()
        if self.is_playing:
            self.is_playing = False
            self._bench.in_turn(partial(self._bench.change, lambda: None))  # it may have been mid-step

    def change_pace(self, faster: int) -> None:
        others = [pace for pace in PACES[::faster] if (self.pace - pace) * faster > 0]
        self.pace = others[0] if others else self.pace
        self._bench.say(f"Each display stays {self.pace:g} s." if self.pace else "Playing at full speed.")

    def _stand_aside(self) -> None:
        if self._idle_work is not None:
            self._idle_work.cancel()
            self._idle_work = None

    def use_idle_time(self) -> None:
        self._stand_aside()
        is_behind = self._found_for != self._session or (
            self.mode is Mode.PARTIAL and not self._has_suggested
        )
        if self._bench.is_assisted and (self.is_playing or is_behind):
            self._idle_work = self._bench.start(self._while_idle, group="assistant")

    async def _while_idle(self) -> None:
        with suppress(Interrupted):
            try:
                await self._play_on()
                await self.find()
                if self.mode is Mode.PARTIAL and not self._has_suggested:
                    await self._suggest()
            except AtenaError as error:
                self.is_playing = False
                self._bench.complain(str(error))
        self._bench.draw()

    async def _play_on(self) -> None:
        """Findings are worked out while the analyst reads."""
        shown_at, share = -math.inf, 1.0
        while self.is_playing:
            await self.find()
            while (wait := shown_at + self.pace * share - time.monotonic()) > 0:
                await asyncio.sleep(min(wait, _GLANCE_SECONDS))
            await (self.step() if self.steps_left else self._conclude())
            is_back = (step := self._bench.view.step) is not None and isinstance(step.operation, Back)
            shown_at, share = time.monotonic(), _SHARE_FOR_BACK if is_back else 1.0

    async def _conclude(self) -> None:
        await self._bench.change(partial(self._bench.desk.show_ending, alarming(self.findings), self.steps))
        self.is_playing, self._ending = False, self._bench.view

    async def step(self) -> None:
        def advance() -> None:
            is_exhausted = self._bench.desk.exploration.advance(self.steps_left or SESSION_STEPS) is None
            self.steps_left = 0 if is_exhausted else max(self.steps_left - 1, 0)
            if is_exhausted and not self.is_playing:
                raise AtenaError(_EXHAUSTED)

        await self._bench.change(advance)

    @property
    def _session(self) -> Hashable:
        view = self._bench.view
        return view.branches[0].node, view.steps_taken, view.agent.name, self.steps_left == 0

    def _situation(self, view: View) -> Hashable:
        return view.node, view.steps_taken, view.agent.name, view.weights, view.target_rows

    @property
    def _has_suggested(self) -> bool:
        return self._suggested_for == self._situation(self._bench.view)

    def forget_stale_suggestions(self) -> None:
        if not self._has_suggested:
            self.suggestions = []

    async def find(self) -> None:
        if self._found_for == (session := self._session):
            return
        exploration = self._bench.desk.exploration
        self.findings = await self._bench.work(exploration.findings)
        self._found_for = session
        has_played = sum(step.by == exploration.agent.name for step in exploration.steps) >= self.steps
        is_settled = has_played or (self.is_playing and not self.steps_left) or bool(alarming(self.findings))
        is_told = is_settled and exploration.table.is_network
        self.verdict = verdict(exploration, self.findings) if is_told else ""
        self._bench.draw()

    async def _suggest(self) -> None:
        situation = self._situation(self._bench.view)
        offered = await self._bench.work(partial(self._bench.desk.exploration.suggestions, SUGGESTIONS))
        self.suggestions = sorted(offered, key=lambda proposal: -(proposal.probability or 0))
        self._suggested_for = situation
        self._bench.draw()

    async def suggest(self) -> None:
        if not self._has_suggested:
            await self._suggest()
        if not self.suggestions:
            raise AtenaError(_EXHAUSTED)

    async def complete(self, begun: str) -> bool:
        """Offer the agent's best operations that start as typed. False if it has none to offer."""
        if not self._bench.is_assisted or self.mode is Mode.MANUAL:
            return False
        start, exploration = " ".join(begun.casefold().split()), self._bench.desk.exploration
        offered = await self._bench.work(
            lambda: exploration.suggestions(
                wanted=lambda operation: str(operation).casefold().startswith(start)
            )
        )
        if not offered:
            return False
        choices = [Choice(str(proposal.operation), chance_of(proposal)) for proposal in offered]
        if (index := await self._bench.choose("The agent would finish it so", choices)) is not None:
            await self._bench.apply(offered[index].operation)
        return True
