"""The current display as a table. It draws only the rows in sight, however many there are."""

from collections.abc import Mapping, Sequence

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.message import Message

from atena_parsers.column import Kind
from atena_tui.desk.grid import Cell, Grid, Record
from atena_tui.widgets.charts import meter
from atena_tui.widgets.columns import Columns, Slot, heading, measure
from atena_tui.widgets.lines import WHEEL_LINES, Canvas
from atena_tui.widgets.text import ACCENT, KEY, NOTED, QUIET, STRONG, shortened

_MARGIN = 1
_WIDEST_BAR = 48
_SHARE_WIDTH = len(" 100.0% ")


class GridTable(Canvas, can_focus=True):
    DEFAULT_CSS = "GridTable { height: 1fr; }"

    class Pointed(Message):
        """A click on a cell, or on a heading where `row` is None."""

        def __init__(self, row: int | None, column: str, *, twice: bool) -> None:
            super().__init__()
            self.row, self.column, self.twice = row, column, twice

    class Wheeled(Message):
        def __init__(self, down: int) -> None:
            super().__init__()
            self.down = down

    def __init__(self, *, has_cursor: bool = True) -> None:
        super().__init__()
        self.can_focus = self._has_cursor = has_cursor
        self.grid: Grid | None = None
        self._marks: Mapping[int, str] = {}
        self._first_column = 0
        self._slots: list[Slot] = []
        self._gap = 1

    def show(self, grid: Grid, marks: Mapping[int, str]) -> None:
        if grid is not self.grid:
            self._first_column = 0
        self.grid, self._marks = grid, marks
        self._arranged(grid)
        self.redraw()

    @property
    def page_height(self) -> int:
        return max(self.size.height - 1, 1)

    def rows_near_cursor(self, grid: Grid) -> range:
        reach = self.screen.size.height + 1
        return range(grid.row - reach, grid.row + reach)

    def move(self, down: int, right: int = 0) -> None:
        if (grid := self.grid) is None:
            return
        grid.row = max(min(grid.row + down, len(grid) - 1), 0)
        if right:
            order = self._arranged(grid).order
            grid.column = order[min(max(order.index(grid.column or order[0]) + right, 0), len(order) - 1)]
        self.redraw()

    def _arranged(self, grid: Grid) -> Columns:
        grid.top = max(
            min(grid.top, grid.row, len(grid) - self.page_height), grid.row - self.page_height + 1, 0
        )
        measure(grid, range(grid.top, grid.top + self.page_height))
        if grid.column is None:
            is_packets = grid.lists_rows and grid.sheet.table.is_network
            newest_key = grid.display.grouping.keys[-1:]
            grid.column = "src_ip" if is_packets else next(iter(newest_key or grid.sheet.columns), None)
        return Columns(grid, max((self.size.width or self.app.size.width) - 2 * _MARGIN, 1))

    def lines(self, width: int) -> Sequence[Text]:
        if (grid := self.grid) is None or not grid.sheet.columns:
            return []
        columns = self._arranged(grid)
        first = min(self._first_column, columns.order.index(grid.column or columns.order[0]))
        while grid.column not in [slot.name for slot in columns.slots(first)]:
            first += 1
        self._first_column, self._slots, self._gap = first, columns.slots(first), columns.gap
        lines = [self._headings(grid, width, first > 0, first + len(self._slots) < len(columns.order))]
        if not len(grid):
            return [*lines, Text.assemble((" Nothing matches. Backspace goes back.", QUIET))]
        rows = range(grid.top, min(grid.top + self.page_height, len(grid)))
        return lines + [self._row(grid, row, width) for row in rows]

    def _headings(self, grid: Grid, width: int, more_left: bool, more_right: bool) -> Text:
        line = Text.assemble(("«" if more_left else " ", KEY))
        for slot in self._slots:
            style = f"{KEY} underline" if slot.name == grid.column and self._has_cursor else STRONG
            title = Text.assemble((shortened(heading(grid, slot.name), slot.width), style))
            line += self._aligned(grid, slot, title)
        line.truncate(width - 1, overflow="crop", pad=True)
        return line + Text.assemble(("»" if more_right else " ", KEY))

    def _aligned(self, grid: Grid, slot: Slot, text: Text) -> Text:
        padding, gap = " " * (slot.width - text.cell_len), " " * self._gap
        is_number = grid.kinds[slot.name] is Kind.NUMBER
        return Text.assemble(padding, text, gap) if is_number else Text.assemble(text, padding, gap)

    def _row(self, grid: Grid, row: int, width: int) -> Text:
        if (record := grid.record(row)) is None:
            return Text()
        is_current = row == grid.row and self._has_cursor
        is_marked = grid.lists_rows and grid.source_row(row) in self._marks
        line = Text.assemble(("●", NOTED) if is_marked else ("›" if is_current else " ", KEY))  # noqa: RUF001
        for slot in self._slots:
            start = len(line)
            line.append_text(self._aligned(grid, slot, _cell_text(record[slot.name], slot, grid)))
            if is_current and slot.name == grid.column and self.has_focus:
                line.stylize("reverse not dim", start, len(line) - self._gap)
        if is_current:
            line.stylize(STRONG)
        return line + _share(grid, record, width - line.cell_len - _MARGIN)

    def on_click(self, event: events.Click) -> None:
        edge = _MARGIN
        for slot in self._slots:
            edge += slot.width + self._gap
            if self.grid is not None and self._has_cursor and (event.x < edge or slot is self._slots[-1]):
                row = self.grid.top + event.y - 1 if event.y else None
                if row is None or row < len(self.grid):
                    self.post_message(self.Pointed(row, slot.name, twice=event.chain > 1))
                return

    def on_mouse_scroll_down(self) -> None:
        self.post_message(self.Wheeled(WHEEL_LINES))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(self.Wheeled(-WHEEL_LINES))


def _cell_text(cell: Cell, slot: Slot, grid: Grid) -> Text:
    is_quiet = cell.value is None or (grid.lists_rows and slot.name in ("number", "time"))
    text = Text.assemble((shortened(cell.text, slot.width), QUIET if is_quiet else ""))
    if cell.alias and (room := slot.width - cell_len(cell.text) - 1) > 1:
        text.append(" " + shortened(cell.alias, room), ACCENT)
    return text


def _share(grid: Grid, record: Record, room: int) -> Text:
    """A group's share of the display's rows, and a bar against the largest group."""
    if grid.count_column is None or room < 3:
        return Text()
    count = int(record[grid.count_column].value or 0)
    share = ""
    if grid.display.sets is None and room > _SHARE_WIDTH + 4:
        share = f"{count / len(grid.display):6.1%} ".replace("  0.0%", " <0.1%").ljust(_SHARE_WIDTH)
    length = min(room - len(share), _WIDEST_BAR)
    return Text.assemble((share, QUIET), (meter(count / max(grid.largest_count, 1), length), ACCENT))
