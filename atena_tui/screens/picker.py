"""With no file named: choose a sample, or type a path."""

import asyncio
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.message import Message
from textual.screen import Screen

from atena_parsers.errors import AtenaError
from atena_samples import SAMPLES
from atena_tui.desk.paths import complete_path, typed_path
from atena_tui.screens.reading import CHOOSING, SCROLLING, Choice, choice_entries
from atena_tui.widgets.lines import Lines, Pane
from atena_tui.widgets.prompt import Prompt, Question
from atena_tui.widgets.status import Status
from atena_tui.widgets.text import KEY, QUIET, hints, plain, wrapped

_PITCH = "An agent walks you through a capture or a log: who attacked whom, when, and whether it worked."
_KEYS = [("↑↓", "choose"), ("Enter", "open"), ("o", "open a file of your own"), ("q", "quit")]


class Picker(Screen[None]):
    DEFAULT_CSS = """
    Picker > #middle { height: 1fr; align: center middle; }
    Picker #middle > * { width: 100; max-width: 100%; }
    Picker #pitch { padding: 0 1 1 1; }
    Picker Pane { max-height: 75%; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        *SCROLLING,
        *CHOOSING,
        Binding("o", "type_path", priority=True),
        Binding("q,ctrl+c", "app.quit"),
    ]

    class Chosen(Message):
        def __init__(self, path: str) -> None:
            super().__init__()
            self.path = path

    def __init__(self) -> None:
        super().__init__()
        self._pane, self._status = Pane("Samples"), Status()
        self._prompt = Prompt(self._prompt_closed, asyncio.to_thread)
        self._question = Question("Capture, log or folder", ">", self._open, complete_path)

    def compose(self) -> ComposeResult:
        yield Vertical(Lines(_pitch, id="pitch"), self._pane, id="middle")
        yield from (self._prompt, self._status)

    def on_mount(self) -> None:
        choices = [Choice(sample.name, sample.description) for sample in SAMPLES]
        self._pane.show(lambda width: choice_entries([*choices, Choice("A file of your own")], width), 0)
        self._status.rest_on(lambda width: [hints(_KEYS, width)])

    def complain(self, message: str) -> None:
        self._status.say(message, is_error=True)

    def action_move(self, down: int) -> None:
        self._status.clear()
        self._pane.move(down)

    def action_page(self, down: int) -> None:
        self.action_move(down * self._pane.page_height)

    def action_choose(self, index: int | None = None) -> None:
        index = (self._pane.cursor or 0) if index is None else index
        if index < len(SAMPLES):
            self.post_message(self.Chosen(str(SAMPLES[index].path)))
        elif index == len(SAMPLES):
            self.action_type_path()

    def on_pane_picked(self, event: Pane.Picked) -> None:
        self.action_choose(event.index)

    def action_type_path(self) -> None:
        self._status.clear()
        self._status.display = False
        self._prompt.open(self._question)

    def _prompt_closed(self, question: Question, answer: str | None) -> None:
        self._status.display = True
        self.set_focus(self._pane)
        if answer:
            self.run_worker(question.answered(answer))

    async def _open(self, text: str) -> None:
        try:
            self.post_message(self.Chosen(str(typed_path(text))))
        except AtenaError as error:
            self.complain(str(error))


def _pitch(width: int) -> list[Text]:
    return [plain("atena", KEY), *wrapped(plain(_PITCH, QUIET), width)]
