"""The workbench during a drill: with a clock, an answer, and no way to another session."""

import asyncio
from typing import ClassVar

from textual.binding import BindingType

from atena_parsers.errors import AtenaError
from atena_tui.drills.recipe import ASSISTED
from atena_tui.drills.sitting import Sitting
from atena_tui.drills.times import clock_text
from atena_tui.drills.trail import trail_of
from atena_tui.screens.commands import sessions
from atena_tui.screens.commands.command import Command, bindings
from atena_tui.screens.drill.brief import Brief
from atena_tui.screens.drill.form import Form
from atena_tui.screens.reading import PaneScreen
from atena_tui.screens.workbench import Workbench

_TICK_SECONDS = 0.5
_ABOUT_OTHER_SESSIONS = sessions.save, sessions.load, sessions.open_earlier, sessions.restart


def _drill(bench: Workbench) -> "DrillBench":
    assert isinstance(bench, DrillBench)
    return bench


async def _answer(bench: Workbench) -> None:
    await _drill(bench).form.show()


async def _take(bench: Workbench) -> None:
    await _drill(bench).form.take_from_table()


async def _brief(bench: Workbench) -> None:
    await bench.visit(Brief(_drill(bench).sitting, is_running=True))


class DrillBench(Workbench):
    """It is dismissed when the answer is stored, or when the trainee leaves."""

    OWN_COMMANDS = (
        Command(("w",), "Answer", _answer),
        Command(("T",), "Take", _take),
        Command(("I",), "Brief", _brief),
    )
    BINDINGS: ClassVar[list[BindingType]] = bindings(OWN_COMMANDS)

    def __init__(self, sitting: Sitting, pace: float) -> None:
        async def resume(bench: Workbench) -> None:
            bench.say("Resumed, with your clock, your answer and your steps.")

        super().__init__(
            sitting.desk,
            assisted=sitting.attempt.mode == ASSISTED,
            shows_name=False,
            pace=pace,
            opening=resume if sitting.desk.exploration.steps else None,
        )
        self.sitting, self.form = sitting, Form(self, sitting, self.hand_in)
        self.commands = [command for command in self.commands if command.run not in _ABOUT_OTHER_SESSIONS]
        self._shown_time = self._shown_failure = ""
        self._was_called_in = False

    def on_mount(self) -> None:
        self.set_interval(_TICK_SECONDS, self._tick)
        self._tick()

    def perform(self, command: Command, key: str | None = None) -> None:
        if command.run in _ABOUT_OTHER_SESSIONS:
            self.complain("a drill is one session, and is saved as you go")
        else:
            super().perform(command, key)

    def _tick(self) -> None:
        sitting, limit = self.sitting, self.sitting.drill.limit_seconds
        sitting.tick()
        time = clock_text(sitting.seconds) + (f" of {clock_text(limit)}" if limit else "")
        if time != self._shown_time:
            self._shown_time = time
            self.set_status(time)
        if (unsaved := sitting.unsaved) != self._shown_failure:
            self._shown_failure = unsaved
            self.post_notice(unsaved[:1].upper() + unsaved[1:])
        if sitting.is_superseded:
            self.app.exit()
        elif sitting.is_out_of_time and not sitting.attempt.is_finished:
            self._call_in()

    def _call_in(self) -> None:
        if isinstance(self.app.screen, PaneScreen):
            self.app.screen.close(None)
        if not self._was_called_in:
            self._was_called_in = True
            self.drop_work()
            self.in_turn(self.hand_in)

    async def hand_in(self) -> None:
        trail = await self.work(lambda: trail_of(self.desk.exploration))
        try:
            with self.status.working():
                await asyncio.wrap_future(self.sitting.hand_in(trail))
        except AtenaError as error:
            raise AtenaError(f"not handed in: {error}. w tries again.") from None
        self.dismiss()
