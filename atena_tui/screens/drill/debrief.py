"""After the answer: the truth beside it, the agent's path beside the trainee's, and each step's insides."""

from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from atena_tui.clock import Clock
from atena_tui.drills.answers import Key
from atena_tui.drills.records import Attempt
from atena_tui.drills.times import clock_text
from atena_tui.screens.drill import pages
from atena_tui.screens.reading import FAR, PaneScreen
from atena_tui.widgets.lines import Lines, Pane
from atena_tui.widgets.text import KEY, QUIET, STRONG, hints, plain, spread

_TITLES = ("Answer", "Paths", "Behind the scenes")
_SCENES = 2


class Debrief(PaneScreen[bool]):
    """Closes with True if the trainee goes onward."""

    DEFAULT_CSS = """
    Debrief, Debrief:ansi { background: ansi_default; }
    Debrief Pane { height: 1fr; }
    Debrief Lines { padding: 0 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(str(page + 1), f"open({page})") for page in range(len(_TITLES))),
        Binding("tab", "turn(1)", priority=True),
        Binding("shift+tab", "turn(-1)", priority=True),
        Binding("n,right,l", "step(1)"),
        Binding("p,left,h", "step(-1)"),
        Binding("space", "page(1)"),
        Binding("c", "onward"),
        Binding("escape,backspace", "open(0)"),
    ]

    def __init__(
        self,
        attempt: Attempt,
        key: Key,
        clock: Clock,
        onward: str,
        *,
        timed_out: bool,
        agent_is_playing: bool = False,
    ) -> None:
        super().__init__(Pane(_TITLES[0]))
        self.attempt, self._key, self._clock, self._onward = attempt, key, clock, onward
        self._timed_out = timed_out
        self._agent_is_playing = agent_is_playing
        self._page = self._step = 0
        self._header, self._footer = Lines(), Lines()

    def compose(self) -> ComposeResult:
        yield from (self._header, self.pane, self._footer)

    def on_mount(self) -> None:
        self._draw()

    def agent_has_played(self) -> None:
        self._agent_is_playing = False
        if self.is_attached:
            self._draw()

    def action_open(self, page: int) -> None:
        self._page = page
        self.pane.move(-FAR)
        self._draw()

    def action_turn(self, forward: int) -> None:
        self.action_open((self._page + forward) % len(_TITLES))

    def action_step(self, forward: int) -> None:
        if self._page == _SCENES:
            self._step = max(min(self._step + forward, len(self.attempt.trail) - 1), 0)
            self._draw()
        else:
            self.action_turn(forward)

    def action_onward(self) -> None:
        if self._onward:
            self.close(True)

    def _draw(self) -> None:
        attempt = self.attempt
        result = f"{attempt.score:.0f} of 100 in {clock_text(attempt.seconds)}, {attempt.mode}"
        self.pane.title = f"{attempt.trainee}: {result}" + "; time ran out" * self._timed_out
        draws = (
            partial(pages.answer, attempt, self._key, self._clock),
            partial(pages.paths, attempt, self._agent_is_playing),
            partial(pages.scenes, attempt, self._step),
        )
        self.pane.show_text(draws[self._page])
        tabs = [
            plain(f" {page + 1} {title} ", f"{STRONG} reverse" if page == self._page else QUIET)
            for page, title in enumerate(_TITLES)
        ]
        self._header.show(
            lambda width: [spread(plain("atena ", KEY) + "debrief", Text(" ").join(tabs), width)]
        )
        keys = [("c", self._onward)] * bool(self._onward) + [("n p", "step")] * (self._page == _SCENES)
        self._footer.show(
            lambda width: [hints([*keys, ("Tab", "page"), ("↑↓", "scroll"), ("q", "quit")], width)]
        )
