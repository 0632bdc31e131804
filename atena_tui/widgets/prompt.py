"""The line at the bottom where the analyst types, with completions above it and errors that point."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.widgets import Input
from textual.worker import Worker

from atena_parsers.text import printable
from atena_tui.desk.paths import Completion
from atena_tui.widgets.lines import Lines
from atena_tui.widgets.text import BAD, KEY, QUIET, fitted, plain, rule, wrapped

CANCEL_KEYS = ("escape", "ctrl+c", "ctrl+g")
_COMPLETIONS_SHOWN = 6
Completions = Sequence[Completion]
Completer = Callable[[Callable[[], Completions]], Awaitable[Completions]]  # runs a look-up off the event loop


@dataclass(frozen=True)
class Question:
    title: str
    sign: str  # stands before what is typed
    answered: Callable[[str], Awaitable[object]]  # an AtenaError from it brings the prompt back
    complete: Callable[[str], Sequence[Completion]] | None = None  # runs in the worker
    history: list[str] = field(default_factory=list)
    may_be_empty: bool = False


class _Field(Input):
    def __init__(self, prompt: "Prompt") -> None:
        super().__init__(select_on_focus=False, compact=True, classes="-typing")
        self.cursor_blink = False
        self._prompt = prompt

    def validate_value(self, value: str) -> str:
        return printable(value)

    async def on_key(self, event: events.Key) -> None:
        """Keys arrive in bursts over a slow link. Bindings would run them after later letters."""
        if event.is_printable:
            return
        if not await self._prompt.press(event.key):
            for binding in Binding.make_bindings(Input.BINDINGS):
                if binding.key == event.key:
                    await self.run_action(binding.action)
        event.stop().prevent_default()


class Prompt(Vertical):
    DEFAULT_CSS = """
    Prompt { height: auto; display: none; }
    Prompt Horizontal { height: 1; }
    Prompt #sign { width: 3; }
    Prompt Input, Prompt Input:focus { width: 1fr; background: ansi_default; background-tint: transparent; }
    """

    def __init__(self, on_close: Callable[[Question, str | None], object], complete: Completer) -> None:
        super().__init__()
        self.question: Question | None = None
        self._on_close, self._complete = on_close, complete
        self._field, self._above, self._sign = _Field(self), Lines(), Lines(id="sign")
        self._completions: Sequence[Completion] = ()
        self._completed: str | None = None  # the text that the completions are for
        self._chosen: int | None = None
        self._problem: tuple[str, int | None] | None = None
        self._edited = ""  # the text when it was last looked at
        self._recalled = 0

    def compose(self) -> ComposeResult:
        yield self._above
        yield Horizontal(self._sign, self._field)

    @property
    def text(self) -> str:
        return self._field.value

    def open(self, question: Question, text: str = "") -> None:
        self.question, self._recalled = question, len(question.history)
        self._completions, self._completed, self._chosen, self._problem = (), None, None, None
        self.display = True
        self._sign.show(lambda _: [plain(f" {question.sign}", KEY)])
        self.fill(text)
        self._edited = self.text
        self.screen.set_focus(self._field)
        self._redraw()
        self._start_looking()

    def fill(self, text: str) -> None:
        self._field.value = text
        self._field.cursor_position = len(self._field.value)

    def complain(self, message: str, position: int | None = None) -> None:
        self._problem = message, position
        if position is not None:
            self._field.cursor_position = position
        self._redraw()

    def _start_looking(self) -> Worker[None]:
        return self.run_worker(self._look_ahead, exclusive=True, exit_on_error=False)

    async def _look_ahead(self) -> None:
        question, typed = self.question, self.text
        if question is not None and question.complete is not None and typed != self._completed:
            completions = await self._complete(partial(question.complete, typed))
            if typed == self.text != self._completed and question is self.question:
                self._completions, self._chosen = completions, None
                self._completed = typed if completions else None  # it may have been interrupted
                self._redraw()

    async def press(self, key: str) -> bool:
        """Whether the key was the prompt's own."""
        if key == "enter" or key in CANCEL_KEYS:
            self._close(self.text if key == "enter" else None)
        elif key in ("tab", "shift+tab"):
            await self._look_ahead()  # later keys wait for it
            self._choose(1 if key == "tab" else -1)
        elif key in ("up", "down"):
            recalls = self._chosen is None and self.question is not None and self.question.history
            (self._recall if recalls else self._choose)(1 if key == "down" else -1)
        else:
            return False
        return True

    def _close(self, answer: str | None) -> None:
        question, self.question = self.question, None
        self.display = False
        if question is not None:
            if answer and question.history[-1:] != [answer]:
                question.history.append(answer)
            self._on_close(question, answer)

    def _choose(self, step: int) -> None:
        if len(self._completions) == 1:
            self.fill(self._completions[0].line)
        elif self._completions:
            start = self._chosen if self._chosen is not None else -1 if step > 0 else 0
            self._chosen = (start + step) % len(self._completions)
            self.fill(self._completions[self._chosen].line)
            self._completed = self._edited = self.text
            self._redraw()

    def _recall(self, step: int) -> None:
        history = self.question.history if self.question else []
        if history:
            self._recalled = min(max(self._recalled + step, 0), len(history))
            self.fill([*history, ""][self._recalled])

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        if self.text != self._edited:
            self._edited, self._chosen, self._problem = self.text, None, None
            self._redraw()
            self._start_looking()

    def _redraw(self) -> None:
        self._above.show(self._lines)

    def _lines(self, width: int) -> list[Text]:
        if self.question is None:
            return []
        keys = "Tab completes, Esc cancels" if self._completions else "Enter accepts, Esc cancels"
        lines = [rule(self.question.title, plain(keys, QUIET), width, focused=True)]
        if self._problem is None:
            first = max((self._chosen or 0) - _COMPLETIONS_SHOWN + 1, 0)
            shown = list(enumerate(self._completions))[first : first + _COMPLETIONS_SHOWN]
            return lines + [self._completion(index, completion, width) for index, completion in shown]
        message, position = self._problem
        lines += [Text.assemble(" ", line) for line in wrapped(plain(f"! {message}", BAD), width - 2, 4)]
        if position is not None:
            column = cell_len(self.text[:position]) - self._field.scroll_offset.x
            lines.append(plain(f"{'':{3 + min(max(column, 0), width - 4)}}▼", BAD))
        return lines

    def _completion(self, index: int, completion: Completion, width: int) -> Text:
        word = plain(completion.label, "reverse" if index == self._chosen else "")
        column = min(max(cell_len(other.label[:width]) for other in self._completions), width // 2)
        gap = " " * max(column - word.cell_len + 2, 2)
        return fitted(Text.assemble("   ", word, gap, plain(completion.hint, QUIET)), width - 1)
