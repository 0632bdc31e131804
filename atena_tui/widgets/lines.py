"""Widgets that draw ready-made lines, and only those that are visible."""

from collections.abc import Callable, Sequence

from rich.text import Text
from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from atena_tui.widgets.text import QUIET, padded, plain, rule

Draw = Callable[[int], Sequence[Text]]  # a width gives the lines
DrawEntries = Callable[[int], Sequence[Sequence[Text]]]  # a width gives each entry's lines
WHEEL_LINES = 3


class Canvas(Widget):
    """Draws `lines(width)`, which are worked out again only after `redraw` or a change of size."""

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._drawn: tuple[Size, Sequence[Text]] | None = None

    def lines(self, width: int) -> Sequence[Text]:
        raise NotImplementedError

    def redraw(self, *, layout: bool = False) -> None:
        self._drawn = None
        if layout:  # while one layout is pending, Textual keeps the height that it has, unless styles change
            self.styles.merge_rules({})
        self.refresh(layout=layout)

    def render_line(self, y: int) -> Strip:
        size = self.size
        if self._drawn is None or self._drawn[0] != size:
            self._drawn = size, self.lines(size.width)
        line = self._drawn[1][y] if y < len(self._drawn[1]) else Text()
        return (
            Strip(line.render(self.app.console)).adjust_cell_length(size.width).apply_style(self.rich_style)
        )

    def on_focus(self) -> None:
        self.redraw()

    def on_blur(self) -> None:
        self.redraw()


class Lines(Canvas):
    """As tall as what it is given to show."""

    DEFAULT_CSS = "Lines { height: auto; }"

    def __init__(self, draw: Draw = lambda _: (), *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._draw = draw
        self._made: tuple[int, Sequence[Text]] = (0, ())

    def show(self, draw: Draw) -> None:
        width, before = self._made
        self._draw, self._made = draw, (width, draw(width) if width else ())
        if not width or self._made[1] != before:
            self.redraw(layout=not width or len(self._made[1]) != len(before))

    def lines(self, width: int) -> Sequence[Text]:
        if self._made[0] != width:
            self._made = width, self._draw(width)
        return self._made[1]

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self.lines(width))


class Pane(Canvas, can_focus=True):
    """Entries of a few lines each, under a heading. Without a cursor, it only scrolls."""

    DEFAULT_CSS = "Pane { height: auto; }"

    class Picked(Message):
        def __init__(self, pane: "Pane", index: int) -> None:
            super().__init__()
            self.pane, self.index = pane, index

    def __init__(self, title: str | None = None, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.title = title
        self.cursor: int | None = None
        self._top = 0
        self._draw: DrawEntries = lambda _: ()
        self._made: tuple[int, list[tuple[int, Text]]] = (0, [])  # a width, and each line with its entry

    def show(self, draw: DrawEntries, cursor: int | None = None) -> None:
        width, before = self._made
        self._draw, self._made, self.cursor = draw, (0, []), cursor
        self.redraw(layout=not width or len(self._rows(width)) != len(before))

    def show_text(self, draw: Draw) -> None:
        self.show(lambda width: [draw(width)])

    @property
    def page_height(self) -> int:
        return max(self.size.height - (self.title is not None), 1)

    def move(self, down: int) -> None:
        rows = self._made[1]
        if self.cursor is None:
            self._top = max(min(self._top + down, len(rows) - self.page_height), 0)
        elif rows:
            self.cursor = min(max(self.cursor + down, 0), rows[-1][0])
        self.redraw()

    def _rows(self, width: int) -> list[tuple[int, Text]]:
        if self._made[0] != width:
            entries = self._draw(max(width - 2, 1))
            self._made = width, [(index, line) for index, entry in enumerate(entries) for line in entry]
        return self._made[1]

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._rows(width)) + (self.title is not None)

    def lines(self, width: int) -> Sequence[Text]:
        rows, height = self._rows(width), self.page_height
        if chosen := [place for place, (index, _) in enumerate(rows) if index == self.cursor]:
            self._top = min(max(self._top, chosen[-1] - height + 1), chosen[0])
        self._top = max(min(self._top, len(rows) - height), 0)
        lines = [padded(Text.assemble(" ", line), width) for _, line in rows[self._top : self._top + height]]
        if chosen and (self.has_focus or self.title is None) and (at := chosen[0] - self._top) < len(lines):
            lines[at] = Text.assemble((lines[at].plain, "reverse"))
        if self.title is None:
            return lines
        more = "↑" * (self._top > 0) + "↓" * (self._top + height < len(rows))
        return [
            rule(self.title, plain(more and f"{more} more", QUIET), width, focused=self.has_focus),
            *lines,
        ]

    def on_click(self, event: events.Click) -> None:
        offset, rows = event.get_content_offset(self), self._made[1]
        place = -1 if offset is None else offset.y - (self.title is not None)
        if self.cursor is not None and place >= 0 and self._top + place < len(rows):
            self.cursor = rows[self._top + place][0]
            self.redraw()
            self.post_message(self.Picked(self, self.cursor))

    def on_mouse_scroll_down(self) -> None:
        self.move(WHEEL_LINES if self.cursor is None else 1)

    def on_mouse_scroll_up(self) -> None:
        self.move(-WHEEL_LINES if self.cursor is None else -1)
