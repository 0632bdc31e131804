"""The workbench's panes: where they go at each size, and which one has the keys."""

from collections.abc import Sequence
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container, Vertical

from atena_models.agents.agent import Finding, Proposal
from atena_tui.desk.view import View
from atena_tui.export.findings import alarming
from atena_tui.screens.reading import FAR
from atena_tui.widgets import advice, insight, story
from atena_tui.widgets.lines import DrawEntries, Lines, Pane
from atena_tui.widgets.peek import Peek
from atena_tui.widgets.table import GridTable
from atena_tui.widgets.text import QUIET, plain, wrapped

WIDE_COLUMNS, TALL_ROWS, SHORT_ROWS = 130, 36, 20


class Panes(Container):
    DEFAULT_CSS = """
    Panes { layout: vertical; height: 1fr; }
    #side { height: auto; }
    #main { height: 1fr; }
    #tree { height: 6; }
    #findings { max-height: 4; }
    #suggestions { max-height: 5; }
    #words, #timeline { padding: 0 1; }
    #words { min-height: 2; }
    #insight { height: 1fr; }
    Panes.-crowded #tree { height: 4; }
    Panes.-tall #tree { height: 11; }
    Panes.-tall #findings { max-height: 7; }
    Panes.-tall #timeline { margin-bottom: 1; }
    Panes.-tall #insight { height: auto; max-height: 16; }
    Panes.-ending #tree { height: 4; }
    Panes.-ending #findings { max-height: 8; }
    Panes.-tall.-ending #findings { max-height: 12; }
    Panes.-tall.-ending #tree { height: 11; }
    Panes.-reading #findings { max-height: 12; }
    Panes.-short #tree { height: 3; }
    Panes.-wide { layout: horizontal; }
    Panes.-wide #side { width: 30%; min-width: 42; max-width: 64; height: 1fr; margin-right: 1; }
    Panes.-wide #main { width: 1fr; }
    Panes.-wide #tree { height: auto; min-height: 12; max-height: 90%; margin-bottom: 1; }
    Panes.-wide.-advised #tree { max-height: 40%; }
    Panes.-wide #findings { height: 1fr; max-height: 100%; }
    Panes.-wide #suggestions { max-height: 25%; margin-bottom: 1; }
    Panes.-zoomed.-zoomed #side { width: 1fr; max-width: 100%; height: 1fr; margin: 0; }
    Panes.-zoomed Pane { height: 1fr !important; max-height: 100% !important; margin: 0 !important; }
    """

    def __init__(self, *, is_assisted: bool) -> None:
        super().__init__()
        self._is_assisted = is_assisted
        self.tree_pane = Pane("Displays", id="tree")
        self.findings = Pane("Findings", id="findings")
        self.suggestions = Pane("Next steps", id="suggestions")
        self.insight = Pane("", id="insight")
        self.table, self.peek = GridTable(), Peek()
        self._heading, self._words, self._timeline = Lines(), Lines(id="words"), Lines(id="timeline")
        self._side = Vertical(self.tree_pane, self.suggestions, self.findings, id="side")
        self._main = Vertical(
            self._heading, self._words, self._timeline, self.table, self.peek, self.insight, id="main"
        )
        self.focused: Pane | GridTable = self.table
        self.zoomed: Pane | GridTable | None = None
        self._view: View | None = None
        self._found: Sequence[Finding] = ()
        self._verdict, self._is_ending = "", False
        self._offered: Sequence[Proposal] | None = None
        self._drawn_for: object = None

    def compose(self) -> ComposeResult:
        yield self._side
        yield self._main

    def show(
        self,
        view: View,
        findings: Sequence[Finding],
        verdict: str,
        suggestions: Sequence[Proposal] | None,
        is_ending: bool,
    ) -> None:
        """`suggestions` are None where their pane is not wanted. At the ending, findings get more room."""
        self._is_ending = is_ending
        self._view, self._found, self._verdict, self._offered = view, findings, verdict, suggestions
        self._lay_out()

    @property
    def _is_wide(self) -> bool:
        return self.screen.size.width >= WIDE_COLUMNS

    @property
    def _is_tall(self) -> bool:
        return self.screen.size.height >= TALL_ROWS

    def _available(self) -> list[Pane | GridTable]:
        has_room = self._is_tall or not self.insight.title
        has_side = has_room or self._is_wide
        wanted: dict[Pane | GridTable, object] = {
            self.table: has_room,
            self.insight: self.insight.title,
            self.tree_pane: True,
            self.suggestions: has_side and self._offered is not None,
            self.findings: has_side and (self._found or self._verdict),
        }
        return [pane for pane, is_wanted in wanted.items() if is_wanted]

    def focus_on(self, pane: Pane | GridTable) -> None:
        if pane in (self.findings, self.suggestions) and pane not in self._available():
            self.insight.title = ""  # on a small screen, it had taken their place
        self.focused, self.zoomed = pane, self.zoomed and pane
        self._lay_out()

    def cycle(self, step: int) -> None:
        available = self._available()
        self.focus_on(available[(available.index(self.focused) + step) % len(available)])

    def zoom(self, pane: Pane | GridTable | None) -> None:
        self.zoomed = pane
        self._lay_out()

    def reset(self) -> None:
        if self.focused is self.insight or self.focused is self.table:
            self.insight.title = ""
        self.zoomed = None
        self.focus_on(self.table)

    def toggle_insight(self, page: str) -> None:
        self.insight.title = "" if self.insight.title == page else page
        self.insight.move(-FAR)
        self.zoom(None)

    def _lay_out(self) -> None:
        if (view := self._view) is None:
            return
        available = self._available()
        if self.focused not in available:
            self.focused, self.zoomed = available[0], None
        self._choose_styles(available)
        self._choose_visible(view, [self.zoomed] if self.zoomed else available)
        if not (self.screen.focused and self.screen.focused.has_class("-typing")):
            self.screen.set_focus(self.focused, scroll_visible=False)
        told = self._found, self._verdict, self._offered, self._is_ending
        state = view, told, self.focused, self.insight.title, self.screen.size
        if state != self._drawn_for:
            self._drawn_for = state
            self._fill(view)

    def _choose_styles(self, available: Sequence[Pane | GridTable]) -> None:
        is_reading = self.focused is self.findings
        is_alarm = self._is_ending and bool(alarming(self._found)) and self.table in available
        for name, holds in {
            "-wide": self._is_wide,
            "-tall": self._is_tall,
            "-short": self.screen.size.height < SHORT_ROWS,
            "-advised": bool(self._found) or self.suggestions in available,
            "-crowded": len(available) > 3 or self.table not in available or is_reading,
            "-ending": is_alarm and not (self._is_wide or is_reading),
            "-reading": is_reading,
            "-zoomed": self.zoomed is not None,
        }.items():
            self.set_class(holds, name)

    def _choose_visible(self, view: View, visible: Sequence[Pane | GridTable]) -> None:
        for pane in (self.table, self.insight, self.tree_pane, self.findings, self.suggestions):
            pane.display = pane in visible
        self._main.display = self.table in visible or self.insight in visible
        self._side.display = self.zoomed not in (self.table, self.insight)
        self._words.display = is_unzoomed = self.zoomed is None
        has_groups = not view.grid.lists_rows and len(view.grid) > 0
        is_large = self._is_wide and self._is_tall
        self.peek.display = is_unzoomed and is_large and has_groups and not self.insight.title
        half = self.screen.size.height // 2
        self.table.styles.height = min(len(view.grid) + 1, half) if self.peek.display else "1fr"
        has_room = self._is_wide or self._is_tall or not self.has_class("-crowded")
        self._timeline.display = (
            is_unzoomed and self.table in visible and has_room and not self.has_class("-short")
        )

    def _fill(self, view: View) -> None:
        place = next(index for index, branch in enumerate(view.branches) if branch.node is view.node)
        self.tree_pane.show(partial(story.tree, view, credited=self._is_assisted), place)
        self._heading.show(partial(story.heading, view, focused=self.focused is self.table))
        self._words.show(partial(story.words, view))
        self._timeline.show(partial(story.timeline, view, height=3 if self._is_tall else 1))
        self.table.show(view.grid, view.marks)
        if self.insight.title:
            self.insight.show_text(partial(insight.PAGES[self.insight.title], view))
        found, offered = self._found, self._offered or ()
        self.findings.title = self._verdict.rstrip(".") if found and self._verdict else "Findings"
        in_full = len(found) if self._is_wide or self.focused is self.findings else int(self._is_ending)

        def cards(width: int) -> list[list[Text]]:
            drawn = [advice.finding(one, view, width, in_full=n < in_full) for n, one in enumerate(found)]
            return [card + [Text()] * (n + 1 < in_full) for n, card in enumerate(drawn)]

        _list(self.findings, len(found), plain(self._verdict), cards)
        _list(self.suggestions, len(offered), plain("…", QUIET), partial(advice.proposals, offered))


def _list(pane: Pane, count: int, otherwise: Text, draw: DrawEntries) -> None:
    if count:
        pane.show(draw, min(pane.cursor or 0, count - 1))
    else:
        pane.show_text(lambda width: wrapped(otherwise, width))
