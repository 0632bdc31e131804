"""An app that suits any terminal: its own sixteen colours, ASCII on request, and a clean exit."""

import asyncio
import errno
import io
import os
import signal
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from rich.cells import cell_len
from rich.segment import Segment
from textual import events
from textual.app import App
from textual.binding import Binding, BindingType
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import BUILTIN_THEMES

from atena_parsers.errors import AtenaError

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

# Default foreground on default background is legible on light and dark terminals alike.
_THEME = replace(
    BUILTIN_THEMES["ansi-dark"],
    name="atena",
    primary="ansi_cyan",
    accent="ansi_cyan",
    variables=BUILTIN_THEMES["ansi-dark"].variables
    | {
        "ansi-background": "ansi_default",
        "ansi-foreground": "ansi_default",
    },
)
_STAND_INS = {
    "-": "─╴╶▔",
    "=": "━",
    "|": "│├▏▎",
    "`": "└",
    "+": "┌┐┘╭╮╯╰┤",
    "_": "▁",
    ".": "·▂",
    ":": "▃▄",
    "o": "▅▆○",
    "#": "▇█▉▊▋▌▍■",
    ">": "›▶→»",  # noqa: RUF001
    "<": "‹←«",  # noqa: RUF001
    "^": "▲↑",
    "v": "▼↓",
    "*": "●•",
    "~": "…",
}
_ASCII = {glyph: plain for plain, glyphs in _STAND_INS.items() for glyph in glyphs}


class AsciiFilter(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            segment if segment.text.isascii() else Segment("".join(map(_plain, segment.text)), segment.style)
            for segment in segments
        ]


def _plain(character: str) -> str:
    return character if character.isascii() else _ASCII.get(character) or "?" * cell_len(character)


class ScreenOutput(io.FileIO):
    """Drops what is written to a terminal that has gone.

    The error would kill Textual's writer thread, and the app would then wait for it for ever, unsaved.
    """

    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno != errno.EIO:
                raise
            return memoryview(data).nbytes


class TerminalApp(App[None]):
    """The base of every app that shows a workbench."""

    ALLOW_SELECT = False
    ENABLE_COMMAND_PALETTE = False  # the workbench's own takes keys in order, however fast they come
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+z", "suspend_process", show=False)]
    CSS = "Input > .input--cursor { text-style: reverse; color: ansi_default; background: ansi_default; }"

    def __init__(self, *, ascii_only: bool = False) -> None:
        super().__init__(ansi_color=True)
        self.register_theme(_THEME)
        self.theme = _THEME.name
        self.animation_level = "none"
        is_unicode = "utf" in (sys.stdout.encoding or "utf").lower()
        self._own_filters = [AsciiFilter()] if ascii_only or not is_unicode else []
        self._failure: AtenaError | None = None
        self._signal: int | None = None

    async def on_event(self, event: events.Event) -> None:
        """A key that closes a prompt takes effect before the next is routed, or a burst would scatter."""
        may_close = isinstance(event, events.Key) and not (event.is_printable or event.is_forwarded)
        typing_in, handled = self.focused if may_close else None, asyncio.Event()
        await super().on_event(event)
        if typing_in and typing_in.has_class("-typing") and typing_in.call_later(handled.set):
            await handled.wait()

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._own_filters]

    def fail(self, error: AtenaError) -> None:
        """Leave the terminal as it was found; `run_in_terminal` then raises the error."""
        self._failure = error
        self.exit(return_code=1)

    def end_by(self, number: int) -> None:
        """Leave the terminal as it was found; `run_in_terminal` then ends by the signal."""
        self._signal = number
        self.exit(return_code=128 + number)

    def on_load(self) -> None:
        if sys.platform != "win32" and not self.is_headless:
            for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(number, self.end_by, number)

    def finish(self) -> None:
        """Called once the terminal is restored, however the app ended."""

    def run_in_terminal(self) -> None:
        _take_keys_from_terminal()
        screen = sys.stderr if sys.stderr.isatty() else sys.stdout
        output = io.BufferedWriter(ScreenOutput(screen.fileno(), "w", closefd=False))
        # Textual draws on `sys.__stderr__`.
        sys.__stderr__ = io.TextIOWrapper(output, screen.encoding, screen.errors)  # type: ignore[misc]
        if sys.platform != "win32":
            # A thread may wake the event loop as it closes its socket, and SIGPIPE would skip `finish`.
            signal.signal(signal.SIGPIPE, signal.SIG_IGN)
        self.run()
        self.finish()
        if self._failure is not None:
            raise self._failure
        if self._signal is not None:
            signal.signal(self._signal, signal.SIG_DFL)
            signal.raise_signal(self._signal)
        if self.return_code:
            sys.exit(self.return_code)


def _take_keys_from_terminal() -> None:
    """Textual reads keys from `sys.__stdin__`. What was piped in stays readable as `sys.stdin`."""
    if not os.isatty(0) and sys.platform != "win32":
        try:
            sys.__stdin__ = os.fdopen(os.open("/dev/tty", os.O_RDWR))  # type: ignore[misc]
        except OSError:
            raise AtenaError("no terminal to read keys from; `atena-tui explore` needs none") from None
