"""The workbench: one exploration on screen, and the keys that drive it."""

import asyncio
import inspect
from collections import defaultdict
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, ClassVar, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import Screen
from textual.worker import Worker as Task
from textual.worker import get_current_worker

from atena_models.agents.agent import SESSION_STEPS
from atena_models.engine.display_filter import FilterSyntaxError
from atena_models.engine.operations import Operation
from atena_models.exploration.exploration import Exploration
from atena_parsers.errors import AtenaError
from atena_tui.desk.autosave import Autosave
from atena_tui.desk.clock import Clock
from atena_tui.desk.desk import Desk
from atena_tui.desk.settings import USUAL_PACE
from atena_tui.desk.view import View
from atena_tui.desk.worker import Interrupted, Worker
from atena_tui.screens.assistant import Assistant, Mode
from atena_tui.screens.commands import COMMANDS, asking, moving
from atena_tui.screens.commands.command import Command, bindings
from atena_tui.screens.palette import WorkbenchCommands
from atena_tui.screens.panes import Panes
from atena_tui.screens.reading import Choice, Menu
from atena_tui.widgets import bars
from atena_tui.widgets.lines import Lines, Pane
from atena_tui.widgets.prompt import Prompt, Question
from atena_tui.widgets.status import Status
from atena_tui.widgets.table import GridTable
from atena_tui.widgets.text import KEY, QUIET, STRONG, plain

T = TypeVar("T")
Turn = Callable[[], Awaitable[object]]


class Workbench(Screen[None]):
    """To add keys, subclass with `OWN_COMMANDS` and `BINDINGS = bindings(OWN_COMMANDS)`.

    They come before the workbench's own, and show in the footer, the help and the palette.
    """

    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = bindings(COMMANDS)
    COMMANDS: ClassVar = {WorkbenchCommands}
    OWN_COMMANDS: ClassVar[Sequence[Command]] = ()
    DEFAULT_CSS = "Workbench { overflow: hidden; } Workbench > #header { padding: 0 1; }"
    view: View

    def __init__(
        self,
        exploration: Exploration,
        *,
        assisted: bool = True,
        shows_name: bool = True,
        mode: Mode = Mode.FULL,
        steps: int = SESSION_STEPS,
        pace: float = USUAL_PACE,
        clock: Clock | None = None,
        autosave: Autosave | None = None,
        opening: Callable[["Workbench"], Awaitable[object]] | None = None,
    ) -> None:
        """Unassisted, nothing of the agent shows. `opening` runs in place of the first play."""
        super().__init__()
        self.is_assisted, self.shows_name = assisted, shows_name
        self.desk = Desk(exploration, clock or Clock(), autosave)
        self.assistant = Assistant(self, mode if assisted else Mode.MANUAL, steps, pace)
        self.panes = Panes(self.desk.clock, is_assisted=assisted)
        self.prompt = Prompt(self._prompt_closed)
        self.commands = [c for c in (*self.OWN_COMMANDS, *COMMANDS) if assisted or not c.needs_agent]
        self.histories: defaultdict[str, list[str]] = defaultdict(list)
        self.last_digits = 0, float("-inf")  # the number typed, and when
        self.notice = ""  # stays under the header
        self._by_key = {key: command for command in reversed(self.commands) for key in command.keys}
        self._opening = opening
        self._header, self._status = Lines(id="header"), Status()
        self._host_status = ""
        self._worker = Worker()
        self._turn = asyncio.Lock()
        self._turns_waiting = 0
        self._cancellations = 0

    def compose(self) -> ComposeResult:
        self.panes.display = False
        yield from (self._header, self.panes, self.prompt, self._status)

    def on_mount(self) -> None:
        async def start() -> None:
            await (self._opening(self) if self._opening else self.assistant.begin())

        if self.desk.autosave is not None:
            loop = asyncio.get_running_loop()
            self.desk.autosave.on_failure = lambda text: (
                loop.is_closed() or loop.call_soon_threadsafe(self.post_notice, text)
            )
        self.in_turn(partial(self.change, lambda: None))
        self.in_turn(start)

    # What a host and the commands can ask

    def set_status(self, text: str) -> None:
        """A host's own words at the top right, such as a clock."""
        self._host_status = text
        self._draw_bars()

    def post_notice(self, text: str) -> None:
        self.notice = text
        self._draw_bars()

    def say(self, message: str) -> None:
        self._status.say(message)

    def complain(self, message: str) -> None:
        self._status.say(message, is_error=True)

    def cursor_value(self) -> str | None:
        """The exact text of the cell under the cursor; None where it is null."""
        grid = self.view.grid
        if (record := grid.record(grid.row)) is None or grid.column is None:
            raise AtenaError("this display is empty")
        return record[grid.column].value

    def cursor_attribute(self) -> str:
        grid = self.view.grid
        if grid.column is None or not (grid.lists_rows or grid.column in grid.display.grouping.keys):
            raise AtenaError(f"{grid.column} is worked out, and no attribute; Enter opens the rows")
        return grid.column

    def cursor_row(self) -> int:
        grid = self.view.grid
        if not grid.lists_rows or not len(grid):
            raise AtenaError("the cursor is on no single row; Enter opens a group")
        return grid.source_row(grid.row)

    async def work(self, job: Callable[[], T]) -> T:
        """Run anything that touches the exploration. The assistant's work gives way to the analyst's."""
        with self._status.working():
            return await self._worker.run(job, background=get_current_worker().group == "assistant")

    async def change(self, action: Callable[[], object]) -> None:
        """Do something to the exploration, at the display on screen, and show what comes of it."""
        at = self.view.node if self.panes.display else None
        self.view = await self.work(partial(self.desk.perform, action, at))
        self.panes.display = True
        self.draw()

    async def apply(self, operation: Operation) -> None:
        await self.change(lambda: self.desk.exploration.apply(operation))
        if self.view.step is not None and self.view.step.flaw is not None and len(self.view.grid):
            self.say(f"{self.view.step.flaw.value.capitalize()}.")

    async def jump(self, display: int) -> None:
        await self.change(partial(self.desk.jump_to, display))

    async def choose(self, title: str, choices: Sequence[Choice], cursor: int = 0) -> int | None:
        return await self.app.push_screen_wait(Menu(title, choices, cursor))

    async def confirm(self, question: str, deed: str) -> bool:
        return await self.choose(question, [Choice("Leave it"), Choice(deed)]) == 1

    def ask(self, question: Question, text: str = "") -> None:
        self.assistant.pause()
        self._status.display = False
        self.prompt.open(question, text)

    def leave(self) -> None:
        self.app.exit()

    def cancel(self) -> None:
        if not (self._worker.is_busy or self.assistant.is_playing):
            self.say("Nothing to cancel. q quits.")
            return
        self._cancellations += 1
        self._worker.interrupt()
        self.assistant.pause()
        self.say("Cancelled.")

    # Keys take turns, so that a burst of them over a slow link does what slow typing would

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "key" or (self.prompt.question is None and parameters[0] in self._by_key)

    def action_key(self, key: str) -> None:
        self.perform(self._by_key[key])

    def perform(self, command: Command) -> None:
        self._status.clear()
        if inspect.iscoroutinefunction(command.run):
            self.in_turn(partial(command.run, self))
        elif self.panes.display or command.keys in (("q",), ("ctrl+c",)) or set(command.keys) & {":", "/"}:
            command.run(self)
            self.draw()

    def in_turn(self, turn: Turn) -> None:
        self.assistant.pause()
        self.assistant.stand_aside()
        self._turns_waiting += 1
        self.start(partial(self._take_turn, turn, self._cancellations), group="analyst")

    def start(
        self, task: Callable[[], Coroutine[Any, Any, None]], *, group: str, exclusive: bool = False
    ) -> Task[None]:
        return self.run_worker(task, group=group, exclusive=exclusive)

    async def _take_turn(self, turn: Turn, cancellations: int) -> None:
        async with self._turn:
            try:
                if cancellations == self._cancellations:
                    await turn()
            except AtenaError as error:
                self.complain(str(error))
            except MemoryError:
                self.complain("out of memory; narrow the display first")
            except Interrupted:
                await self._recover()
            with suppress(Interrupted):
                await self._read_rows_in_sight()
            self._turns_waiting -= 1
            self.draw()
        if not self._turns_waiting and cancellations == self._cancellations and self.panes.display:
            self.assistant.use_idle_time()

    async def _recover(self) -> None:
        with suppress(Interrupted):
            await self.change(lambda: None)

    async def _read_rows_in_sight(self) -> None:
        if self.panes.display and (grid := self.view.grid).lacks(
            rows := self.panes.table.rows_near_cursor(grid)
        ):
            await self.work(partial(grid.read, rows))
            self.panes.table.redraw()

    def _prompt_closed(self, question: Question, answer: str | None) -> None:
        async def use(text: str) -> None:
            try:
                await question.answered(text)
            except AtenaError as error:
                if self.prompt.question is not None:
                    raise
                self.ask(question, text)
                if isinstance(error, FilterSyntaxError):
                    self.prompt.complain(error.reason, error.position)
                else:
                    self.prompt.complain(str(error))

        self._status.display = True
        self.set_focus(self.panes.focused, scroll_visible=False)
        if answer is not None and (answer.strip() or question.may_be_empty):
            self.in_turn(partial(use, answer.strip()))

    def on_prompt_edited(self) -> None:
        async def complete() -> None:
            question, typed = self.prompt.question, self.prompt.text
            if question is not None and question.complete is not None:
                with suppress(Interrupted, AtenaError):
                    found = await self._worker.run(partial(question.complete, typed), background=True)
                    self.prompt.offer(typed, found)

        self.assistant.stand_aside()
        self.start(complete, group="completion", exclusive=True)

    # The mouse

    def on_grid_table_pointed(self, event: GridTable.Pointed) -> None:
        async def point() -> None:
            grid = self.view.grid
            self.panes.focus_on(self.panes.table)
            if event.column not in grid.sheet.columns:
                return
            grid.column = event.column
            if event.row is None:
                await asking.sort(
                    self, descending=grid.sorting is not None and grid.sorting[0] == event.column
                )
                return
            self.panes.table.move(event.row - grid.row)
            if event.twice:
                await asking.open_it(self)

        self._on_mouse(point)

    def on_grid_table_wheeled(self, event: GridTable.Wheeled) -> None:
        async def wheel() -> None:
            self.panes.focus_on(self.panes.table)
            await moving.move(event.down, 0, self)

        self._on_mouse(wheel)

    def on_pane_picked(self, event: Pane.Picked) -> None:
        self._on_mouse(partial(asking.pick, self, event.pane))

    def _on_mouse(self, turn: Turn) -> None:
        if self.prompt.question is None:
            self.in_turn(turn)

    # Drawing

    def on_resize(self, _: events.Resize) -> None:
        self.draw()
        self.start(self._read_after_resize, group="resize")

    async def _read_after_resize(self) -> None:
        with suppress(Interrupted):
            await self._read_rows_in_sight()

    def draw(self) -> None:
        if not self.panes.display:
            return
        assistant = self.assistant
        assistant.forget_stale_suggestions()
        offers = assistant.suggestions if assistant.suggestions or assistant.mode is Mode.PARTIAL else None
        self.panes.show(self.view, assistant.findings, assistant.verdict, offers)
        self._draw_bars()

    def _draw_bars(self) -> None:
        if not self.panes.display:
            return
        state = [plain(self._host_status, STRONG)] * bool(self._host_status)
        if self.is_assisted:
            playing = plain(self.assistant.state, KEY if self.assistant.is_playing else STRONG)
            state += [plain(self.view.agent.name, QUIET), playing]
        source, clock = self.desk.exploration.table.provenance, self.desk.clock
        right = Text(" ").join(state)
        self._header.show(
            partial(bars.header, self.view, source, clock, right, self.notice, shows_name=self.shows_name)
        )
        self._status.rest_on(partial(bars.footer, self.view, self._hints()))

    def _hints(self) -> list[tuple[str, str]]:
        panes, assistant = self.panes, self.assistant
        own = [(command.key_text, command.title.lower()) for command in self.OWN_COMMANDS if command.in_help]
        if assistant.is_playing:
            keys = [("Space", "pause"), ("< >", "speed"), ("r", "why"), ("q", "quit")]
        elif panes.focused is panes.table:
            keys = [("f", "findings")] * bool(assistant.findings) + [("s", "next steps")] * bool(
                assistant.suggestions
            )
            keys += [("Enter", "open"), ("=", "keep"), ("-", "drop"), ("b", "group"), ("Bksp", "back")]
            keys += [
                ("/", "filter"),
                (":", "operation"),
                *[("Space", "play"), ("r", "why")] * self.is_assisted,
            ]
            keys += [("m", "mark"), ("e", "export"), ("Tab", "pane"), ("q", "quit")]
        elif panes.focused is panes.insight:
            keys = [("r", "reward"), ("v", "vector"), ("a", "agent"), ("n p", "display"), ("Esc", "table")]
        else:
            deed = "show the evidence" if panes.focused is panes.findings else "go"
            keys = [("↑↓", "choose"), ("Enter", deed), ("z", "zoom"), ("Tab", "pane"), ("Esc", "table")]
        return [*own, *keys, ("?", "help")]
