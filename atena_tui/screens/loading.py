"""The first frame: what is being read, and how far along it is."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen

from atena_tui.widgets.lines import Lines
from atena_tui.widgets.text import ACCENT, KEY, QUIET, hints, plain, spread


class Loading(Screen[None]):
    DEFAULT_CSS = "Loading { align: center middle; } Loading Lines { width: 60; max-width: 90%; }"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c,q", "cancel")]

    class Cancelled(Message):
        pass

    def __init__(self, what: str) -> None:
        super().__init__()
        self._what, self._percent = what, 0
        self._lines = Lines(self._draw)

    def compose(self) -> ComposeResult:
        yield self._lines

    def report(self, share: float) -> None:
        """Safe to call from any thread."""
        if (percent := int(share * 100)) > self._percent:
            self._percent = percent
            self.call_later(self._lines.show, self._draw)

    def action_cancel(self) -> None:
        self.post_message(self.Cancelled())

    def _draw(self, width: int) -> list[Text]:
        done = width * self._percent // 100
        return [
            spread(plain("atena ", KEY) + plain(f"reading {self._what}"), plain(f"{self._percent}%"), width),
            Text.assemble(("━" * done, ACCENT), ("─" * (width - done), QUIET)),
            hints([("Ctrl+C", "cancel")], width),
        ]
