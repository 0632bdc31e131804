"""Screens over the workbench: a page to read, and a menu to choose from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen

from atena_parsers.text import printable
from atena_tui.widgets.lines import Draw, Lines, Pane
from atena_tui.widgets.text import KEY, QUIET, hanging, hints, plain

T = TypeVar("T")
FAR = 10**12
SCROLLING: list[BindingType] = [
    Binding("down,j", "move(1)"),
    Binding("up,k", "move(-1)"),
    Binding("pagedown,ctrl+f", "page(1)"),
    Binding("pageup,ctrl+b", "page(-1)"),
    Binding("G,end", f"move({FAR})"),
    Binding("g,home", f"move(-{FAR})"),
]
CHOOSING: list[BindingType] = [
    Binding("enter", "choose"),
    *(Binding(str(digit), f"choose({digit - 1})") for digit in range(1, 10)),
]


class PaneScreen(ModalScreen[T | None]):
    """One pane, with the keys that scroll and close it."""

    BINDINGS: ClassVar[list[BindingType]] = [*SCROLLING, Binding("escape,q,backspace,ctrl+c", "close")]

    def __init__(self, pane: Pane) -> None:
        super().__init__()
        self.pane = pane

    def action_move(self, down: int) -> None:
        self.pane.move(down)

    def action_page(self, down: int) -> None:
        self.pane.move(down * self.pane.page_height)

    def action_close(self) -> None:
        self.close(None)

    def close(self, result: T | None) -> None:
        if self.is_active:
            self.dismiss(result)


class Page(PaneScreen[str]):
    """Text that fills the screen. It closes with the key, among `keys`, that was pressed."""

    DEFAULT_CSS = """
    Page, Page:ansi { background: ansi_default; }
    Page Pane { height: 1fr; }
    Page Lines { padding: 0 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("space", "page(1)")]

    def __init__(self, title: str, draw: Draw, keys: Sequence[tuple[str, str]] = ()) -> None:
        super().__init__(Pane(printable(title)))
        self.pane.show_text(draw)
        self._keys = keys

    def compose(self) -> ComposeResult:
        yield self.pane
        yield Lines(lambda width: [hints([("↑↓", "scroll"), *self._keys, ("Esc q", "close")], width)])

    def on_key(self, event: events.Key) -> None:
        if event.character in dict(self._keys):
            event.stop()
            self.close(event.character)


@dataclass(frozen=True)
class Choice:
    label: str
    hint: str = ""


class Menu(PaneScreen[int]):
    """Closes with the index of the choice. The first nine have a digit each."""

    DEFAULT_CSS = """
    Menu, Menu:ansi { align: center middle; background: transparent; }
    Menu > Vertical {
        width: 78; max-width: 100%; height: auto;
        border: round ansi_cyan; border-title-style: bold; border-title-color: ansi_default;
        background: ansi_default;
    }
    Menu Pane { max-height: 75vh; }
    """
    BINDINGS: ClassVar[list[BindingType]] = CHOOSING

    def __init__(self, title: str, choices: Sequence[Choice], cursor: int = 0) -> None:
        super().__init__(Pane())
        self._title, self._choices = title, choices
        self.pane.show(lambda width: choice_entries(choices, width), cursor)

    def compose(self) -> ComposeResult:
        with Vertical() as frame:
            frame.border_title = plain(self._title)
            frame.border_subtitle = "Enter chooses, Esc or q closes"
            yield self.pane

    def action_choose(self, index: int | None = None) -> None:
        if index is None or index < len(self._choices):
            self.close(self.pane.cursor if index is None else index)

    def on_pane_picked(self, event: Pane.Picked) -> None:
        self.close(event.index)


def choice_entries(choices: Sequence[Choice], width: int) -> list[list[Text]]:
    column = min(max((len(choice.label) for choice in choices if choice.hint), default=0), width // 2)
    entries = []
    for number, choice in enumerate(choices, 1):
        lead, label = plain(f"{number if number < 10 else ' '} ", KEY), plain(choice.label.ljust(column))
        if choice.hint and label.cell_len <= column:
            entries.append(hanging(lead + label + "  ", plain(choice.hint, QUIET), width, 3))
        else:
            entries.append(hanging(lead, label + plain(f"  {choice.hint}", QUIET), width, 3))
    return entries
