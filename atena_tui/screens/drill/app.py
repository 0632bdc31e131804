"""A trainee's way through a drill: brief, workbench and debrief, once for each round."""

import asyncio
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from atena_parsers.errors import AtenaError
from atena_tui.cli.messages import tell
from atena_tui.clock import Clock
from atena_tui.desk.settings import USUAL_PACE
from atena_tui.desk.worker import Worker
from atena_tui.screens.loading import Loading
from atena_tui.terminal import TerminalApp

if TYPE_CHECKING:
    from atena_tui.drills.drill import Drill
    from atena_tui.drills.records import Attempt
    from atena_tui.drills.sitting import Sitting

NextRound = Callable[[], "tuple[Drill, Attempt]"]  # slow: it may generate a capture


class DrillApp(TerminalApp):
    TITLE = "atena-tui drill"

    def __init__(
        self, next_round: NextRound, clock: Clock, *, ascii_only: bool = False, pace: float = USUAL_PACE
    ) -> None:
        super().__init__(ascii_only=ascii_only)
        self._next_round, self._clock, self._pace = next_round, clock, pace
        self._preparer = Worker()
        self.sittings: list[Sitting] = []

    def on_mount(self) -> None:
        self.run_worker(self._play())

    def on_loading_cancelled(self) -> None:
        self.end_by(signal.SIGINT)

    async def _play(self) -> None:
        try:
            while await self._play_round():
                pass
        except (AtenaError, OSError) as error:
            self.fail(AtenaError(str(error)))
        else:
            self.exit()

    async def _play_round(self) -> bool:
        """Whether the trainee asked for another."""
        sitting = await self._prepare()
        from atena_tui.screens.drill.bench import DrillBench
        from atena_tui.screens.drill.brief import Brief
        from atena_tui.screens.drill.debrief import Debrief

        self.sittings.append(sitting)
        if not await self.push_screen_wait(Brief(sitting)):
            return False
        await asyncio.to_thread(sitting.start)
        await self.push_screen_wait(DrillBench(sitting, self._pace))
        if not sitting.attempt.is_finished:
            return False
        onward = "another drill" if sitting.drill.is_practice else "next round" * sitting.has_next_round
        debrief = Debrief(
            sitting.attempt,
            sitting.scenario.key,
            self._clock,
            onward,
            timed_out=sitting.is_out_of_time,
            agent_is_playing=True,
        )

        async def add_agents_path() -> None:
            with suppress(AtenaError):  # the result itself is stored
                debrief.attempt = await asyncio.shield(asyncio.wrap_future(played))
            debrief.agent_has_played()

        played = sitting.let_agent_play()
        self.run_worker(add_agents_path(), exit_on_error=False)
        return bool(await self.push_screen_wait(debrief))

    async def _prepare(self) -> "Sitting":
        def prepare() -> "Sitting":
            from atena_tui.drills.sitting import Sitting

            return Sitting(*self._next_round(), self._clock, loading.report)

        await self.push_screen(loading := Loading("the drill"))
        # Imports hold the interpreter, so they wait until the first frame is out.
        loading.call_after_refresh((painted := asyncio.Event()).set)
        await painted.wait()
        sitting = await self._preparer.run(prepare)
        await self.pop_screen()
        return sitting

    def finish(self) -> None:
        for sitting in self.sittings:
            sitting.close()
        if self.sittings and not self.return_code:
            tell(self.sittings[-1].parting_words)


class ReviewApp(TerminalApp):
    """The debriefs of finished rounds, one after another."""

    TITLE = DrillApp.TITLE

    def __init__(self, drill: "Drill", attempts: "list[Attempt]", clock: Clock, *, ascii_only: bool) -> None:
        super().__init__(ascii_only=ascii_only)
        self._scenarios, self._attempts, self._clock = drill.scenarios(), attempts, clock
        self._limit_seconds = drill.limit_seconds

    def on_mount(self) -> None:
        self.run_worker(self._show())

    async def _show(self) -> None:
        from atena_tui.screens.drill.debrief import Debrief

        for attempt in self._attempts:
            key, onward = self._scenarios[attempt.scenario].key, "next" * (attempt is not self._attempts[-1])
            debrief = Debrief(
                attempt, key, self._clock, onward, timed_out=attempt.seconds == self._limit_seconds
            )
            if not await self.push_screen_wait(debrief):
                break
        self.exit()
