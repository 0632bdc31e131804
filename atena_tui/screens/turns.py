"""Commands take turns, so that a burst of keys over a slow link does what slow typing would."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar, cast

from textual import events
from textual.screen import Screen
from textual.worker import Worker as Task
from textual.worker import WorkerState, get_current_worker

from atena_models.engine.display_filter import FilterSyntaxError
from atena_parsers.errors import AtenaError
from atena_tui.desk.worker import Interrupted, Worker
from atena_tui.screens.reading import Choice, Menu
from atena_tui.widgets.prompt import Completions, Prompt, Question
from atena_tui.widgets.status import Status

T = TypeVar("T")
Turn = Callable[[], Awaitable[object]]
_ANALYST = "analyst"


@dataclass(eq=False)
class _Waiting:
    turn: Turn
    key: str | None  # that asked for it


async def _nothing() -> None:
    """A turn that only lets the screen catch up."""


class TurnTaking(Screen[None]):
    def __init__(self) -> None:
        super().__init__()
        self.prompt, self.status = Prompt(self._prompt_closed, self._complete), Status()
        self.worker = Worker()
        self._turn = asyncio.Lock()
        self._waiting: list[_Waiting] = []
        self._cancellations = 0

    def give_way(self) -> None:
        """The analyst is about to act."""

    async def tidy_up(self, *, was_interrupted: bool) -> None:
        """A turn has ended."""

    def use_idle_time(self) -> None:
        """No turn is waiting."""

    def say(self, message: str) -> None:
        self.status.say(message)

    def complain(self, message: str) -> None:
        self.status.say(message, is_error=True)

    async def work(self, job: Callable[[], T]) -> T:
        """Run anything slow, or that touches the exploration. Work outside a turn gives way to a turn's."""
        with self.status.working():
            return await self.worker.run(job, background=get_current_worker().group != _ANALYST)

    async def choose(self, title: str, choices: Sequence[Choice], cursor: int = 0) -> int | None:
        return await self.visit(Menu(title, choices, cursor))

    async def visit(self, screen: Screen[T]) -> T:
        """Show a page or menu until it closes. Keys that were typed ahead were meant for it."""
        results: asyncio.Queue[Any] = asyncio.Queue()
        await self.app.push_screen(screen, results.put_nowait)
        for waiting in self._waiting:
            if waiting.key is not None:
                self.app.post_message(events.Key(waiting.key, None))
                waiting.turn, waiting.key = _nothing, None
        return cast(T, await results.get())

    async def confirm(self, question: str, deed: str) -> bool:
        """No key that was typed before the question showed can answer it."""
        return await self.app.push_screen_wait(Menu(question, [Choice("Leave it"), Choice(deed)])) == 1

    def ask(self, question: Question, text: str = "") -> None:
        self.give_way()
        self.status.display = False
        self.prompt.open(question, text)

    def drop_work(self) -> None:
        """Stop the work in hand, and forget the keys that were typed ahead of it."""
        self._cancellations += 1
        self.worker.interrupt()

    def start(
        self, task: Callable[[], Coroutine[Any, Any, None]], *, group: str, exclusive: bool = False
    ) -> Task[None]:
        return self.run_worker(task, group=group, exclusive=exclusive, exit_on_error=False)

    def on_worker_state_changed(self, event: Task.StateChanged) -> None:
        """A fault of ours in one command must not cost the analyst the session."""
        if event.state is WorkerState.ERROR:
            self.drop_work()
            self.give_way()
            self.complain(f"unexpected {type(event.worker.error).__name__}: {event.worker.error}")

    def in_turn(self, turn: Turn, key: str | None = None) -> None:
        self.give_way()
        self._waiting.append(waiting := _Waiting(turn, key))
        self.start(partial(self._take_turn, waiting, self._cancellations), group=_ANALYST)

    async def _take_turn(self, waiting: _Waiting, cancellations: int) -> None:
        async with self._turn:
            self._waiting.remove(waiting)
            try:
                if cancellations == self._cancellations:
                    self.give_way()
                    await waiting.turn()
            except (AtenaError, OSError) as error:
                self.complain(str(error))
            except MemoryError:
                self.complain("out of memory; narrow the display first")
            except Interrupted:
                pass
            with suppress(Interrupted):
                await self.tidy_up(was_interrupted=cancellations != self._cancellations)
        if not self._waiting and cancellations == self._cancellations:
            self.use_idle_time()

    def _prompt_closed(self, question: Question, answer: str | None) -> None:
        self.status.display = True
        self.set_focus(None)
        if answer is not None and (answer.strip() or question.may_be_empty):
            self.in_turn(partial(self._answer, question, answer.strip()))
        else:
            self.in_turn(_nothing)

    async def _answer(self, question: Question, text: str) -> None:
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

    async def _complete(self, look_up: Callable[[], Completions]) -> Completions:
        try:
            return await self.worker.run(look_up, background=True)
        except (Interrupted, AtenaError):
            return ()
