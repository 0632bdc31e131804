"""The workbench: one exploration on screen, and the keys that drive it."""

import asyncio
import inspect
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from atena_models.agents.agent import SESSION_STEPS
from atena_models.agents.catalog import DEFAULT_AGENT
from atena_models.engine.operations import Operation
from atena_parsers.errors import AtenaError
from atena_tui.desk.desk import Desk
from atena_tui.desk.settings import USUAL_PACE
from atena_tui.desk.view import View
from atena_tui.desk.worker import Interrupted
from atena_tui.screens.assistant import Assistant, Mode
from atena_tui.screens.commands import COMMANDS, asking, mouse
from atena_tui.screens.commands.command import Command, bindings
from atena_tui.screens.hints import key_hints
from atena_tui.screens.panes import Panes
from atena_tui.screens.turns import Turn, TurnTaking
from atena_tui.widgets import bars
from atena_tui.widgets.lines import Lines, Pane
from atena_tui.widgets.table import GridTable
from atena_tui.widgets.text import KEY, QUIET, STRONG, plain


class Workbench(TurnTaking):
    """To add keys, subclass with `OWN_COMMANDS` and `BINDINGS = bindings(OWN_COMMANDS)`.

    They come before the workbench's own, and show in the footer, the help and the palette.
    """

    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = bindings(COMMANDS)
    OWN_COMMANDS: ClassVar[Sequence[Command]] = ()
    DEFAULT_CSS = "Workbench { overflow: hidden; } #header, #mapping { padding: 0 1; }"
    view: View

    def __init__(
        self,
        desk: Desk,
        *,
        assisted: bool = True,
        shows_name: bool = True,
        mode: Mode = Mode.FULL,
        steps: int = SESSION_STEPS,
        pace: float = USUAL_PACE,
        opening: Callable[["Workbench"], Awaitable[object]] | None = None,
    ) -> None:
        """Unassisted, nothing of the agent shows. `opening` runs in place of the first play."""
        super().__init__()
        self.is_assisted, self.shows_name = assisted, shows_name
        self.desk = desk
        self.assistant = Assistant(self, mode if assisted else Mode.MANUAL, steps, pace)
        self.panes = Panes(is_assisted=assisted)
        self.commands = [c for c in (*self.OWN_COMMANDS, *COMMANDS) if assisted or not c.needs_agent]
        self.histories: defaultdict[str, list[str]] = defaultdict(list)
        self.last_digits = 0, float("-inf")  # the number typed, and when
        self.offer = ""  # stays under the header until the analyst starts on work of their own
        self._by_key = {key: command for command in reversed(self.commands) for key in command.keys}
        self._opening = opening
        self._header, self._mapping = Lines(id="header"), Lines(id="mapping")
        self._notice = self._host_status = ""
        self._has_view = self.panes.display = False

    def compose(self) -> ComposeResult:
        yield from (self._header, self._mapping, self.panes, self.prompt, self.status)

    def on_mount(self) -> None:
        async def begin() -> None:
            await self.change(lambda: None)
            await (self._opening(self) if self._opening else self.assistant.begin())

        def tell_of_failure(text: str) -> None:
            with suppress(RuntimeError):  # the app has ended, and reports it on standard error
                loop.call_soon_threadsafe(self.post_notice, text and f"S saves elsewhere, as {text}")

        loop = asyncio.get_running_loop()
        if self.desk.autosave is not None:
            self.desk.autosave.on_failure = tell_of_failure
        self.in_turn(begin)

    def set_status(self, text: str) -> None:
        """A host's own words at the top right, such as a clock."""
        self._host_status = text
        self._draw_bars()

    def post_notice(self, text: str) -> None:
        """Words that stay under the header."""
        self._notice = text
        self._draw_bars()

    @property
    def has_own_work(self) -> bool:
        """Whether the analyst has taken a step, marked a row or written a note."""
        if not self._has_view:
            return False
        return bool(self.view.marks) or any(
            branch.is_analysts or branch.has_note for branch in self.view.branches
        )

    def cursor_value(self) -> str | None:
        """The exact text of the cell under the cursor; None where it is null."""
        grid = self.view.grid
        return grid.record_at_cursor()[grid.column or grid.sheet.columns[0]].value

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

    async def change(self, action: Callable[[], object]) -> None:
        """Do something to the exploration, at the display on screen, and show what comes of it."""
        at = self.view.node if self._has_view else None
        self.view = await self.work(partial(self.desk.perform, action, at))
        self._has_view = self.panes.display = True
        self.draw()
        await self._read_rows_in_sight()

    async def apply(self, operation: Operation) -> None:
        await self.change(lambda: self.desk.exploration.apply(operation))
        if self.view.step is not None and self.view.step.flaw is not None and len(self.view.grid):
            self.say(f"{self.view.step.flaw.value.capitalize()}.")

    async def jump(self, display: int) -> None:
        await self.change(partial(self.desk.jump_to, display))

    def leave(self) -> None:
        self.app.exit()

    def cancel(self) -> None:
        if self._has_view and (self.worker.is_busy or self.assistant.is_playing):
            self.drop_work()
            self.give_way()
            self.say("Cancelled.")
        else:
            self.say("Nothing to cancel. q quits.")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "key" or (self.prompt.question is None and parameters[0] in self._by_key)

    def action_key(self, key: str) -> None:
        self.perform(self._by_key[key], key)

    def perform(self, command: Command, key: str | None = None) -> None:
        self.status.clear()
        if inspect.iscoroutinefunction(command.run):
            self.in_turn(partial(command.run, self), key)
        elif self._has_view or command.keys == ("q",):
            command.run(self)
            self._draw_and_read()

    def give_way(self) -> None:
        self.assistant.pause()

    def use_idle_time(self) -> None:
        if self._has_view and self.prompt.question is None:
            self.assistant.use_idle_time()

    async def tidy_up(self, *, was_interrupted: bool) -> None:
        if was_interrupted:
            await self.change(lambda: None)
        self.draw()
        await self._read_rows_in_sight()

    async def _read_rows_in_sight(self) -> None:
        if not self._has_view:
            return
        grid, panes = self.view.grid, self.panes
        try:
            if grid.lacks(rows := panes.table.rows_near_cursor(grid)):
                await self.work(partial(grid.read, rows))
                panes.table.redraw()
            if panes.peek.display and panes.peek.subject != (subject := (grid, grid.source_row(grid.row))):
                panes.peek.show(subject, await self.work(partial(self.desk.peek, grid)), self.view.marks)
        except AtenaError as error:  # the input has changed under us
            self.complain(str(error))
        except Interrupted:
            pass

    def on_grid_table_pointed(self, event: GridTable.Pointed) -> None:
        self._by_mouse(partial(mouse.point, self, event))

    def on_grid_table_wheeled(self, event: GridTable.Wheeled) -> None:
        self._by_mouse(partial(mouse.wheel, self, event.down))

    def on_pane_picked(self, event: Pane.Picked) -> None:
        self._by_mouse(partial(asking.pick, self, event.pane))

    def _by_mouse(self, turn: Turn) -> None:
        if self.prompt.question is None:
            self.status.clear()
            self.in_turn(turn)

    def on_resize(self) -> None:
        self._draw_and_read()

    def _draw_and_read(self) -> None:
        self.draw()
        self.start(self._read_rows_in_sight, group="reading", exclusive=True)

    def draw(self) -> None:
        if not self._has_view:
            return
        assistant = self.assistant
        assistant.forget_stale_suggestions()
        offers = assistant.suggestions if assistant.suggestions or assistant.mode is Mode.PARTIAL else None
        self.panes.show(self.view, assistant.findings, assistant.verdict, offers, assistant.has_concluded)
        self._draw_bars()

    def _draw_bars(self) -> None:
        if not self._has_view:
            return
        view, assistant = self.view, self.assistant
        state = [plain(self._host_status, STRONG)] * bool(self._host_status)
        if self.is_assisted:
            state += [
                plain("agent" if view.agent.name == DEFAULT_AGENT else view.agent.name, QUIET),
                plain(assistant.state, KEY if assistant.is_playing else STRONG),
            ]
        has_own_work = self.has_own_work
        notice = self._notice or ("" if has_own_work else self.offer)
        source, right = self.desk.exploration.table.provenance, Text(" ").join(state)
        self._header.show(partial(bars.header, view, source, right, notice, shows_name=self.shows_name))
        self._mapping.show(partial(bars.mapping, source))
        self._mapping.display = not (has_own_work or assistant.has_concluded)
        own = [(command.key_text, command.title.lower()) for command in self.OWN_COMMANDS if command.in_help]
        keys = [*own, *key_hints(self.panes, assistant, view, is_assisted=self.is_assisted), ("?", "help")]
        self.status.rest_on(partial(bars.footer, view, keys))
