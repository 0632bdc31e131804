"""The last line: key hints at rest, else a message or the work in hand."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.text import Text
from textual.timer import Timer

from atena_tui.widgets.lines import Draw, Lines
from atena_tui.widgets.text import BAD, KEY, QUIET, hints, plain, wrapped

_TICK_SECONDS = 0.25  # quicker work is not worth a word


class Status(Lines):
    DEFAULT_CSS = "Status { padding: 0 1; dock: bottom; }"

    def __init__(self) -> None:
        super().__init__()
        self._at_rest: Draw = lambda _: [Text()]
        self._message: Text | None = None
        self._started: list[float] = []
        self._timer: Timer | None = None

    def rest_on(self, draw: Draw) -> None:
        self._at_rest = draw
        self._update()

    def say(self, message: str, *, is_error: bool = False) -> None:
        self._message = plain(f"! {message}", BAD) if is_error else plain(message)
        self._update()

    def clear(self) -> None:
        self._message = None
        self._update()

    @contextmanager
    def working(self) -> Iterator[None]:
        """The only timer in the workbench, and it runs only while there is work."""
        self._started.append(started := time.monotonic())
        self._timer = self._timer or self.set_interval(_TICK_SECONDS, self._update)
        try:
            yield
        finally:
            self._started.remove(started)
            if not self._started:
                self._timer.stop()
                self._timer = None
            if time.monotonic() - started >= _TICK_SECONDS:
                self._update()

    def _update(self) -> None:
        self.show(self._lines)

    def _lines(self, width: int) -> list[Text]:
        if self._started and (seconds := time.monotonic() - self._started[0]) >= _TICK_SECONDS:
            dots = "".join("●" if place == int(seconds / _TICK_SECONDS) % 3 else "·" for place in range(3))
            cancel = hints([("Ctrl+C", "cancel")], width)
            return [Text.assemble((dots, KEY), " working ", (f"{seconds:.0f} s  ", QUIET), cancel)]
        return list(self._at_rest(width)) if self._message is None else wrapped(self._message, width, 5)
