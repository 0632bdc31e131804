"""A display as the analyst browses it: its order, the cursor, and the pages of text read so far."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from atena_models.engine.display import Display
from atena_models.engine.sheet import Sheet
from atena_parsers.column import Kind
from atena_parsers.errors import AtenaError
from atena_parsers.text import printable
from atena_tui.clock import Clock

PAGE_ROWS = 128
PAGES_KEPT = 64
LONGEST_CELL = 500
_FAMILIAR = 0.05  # the cursor starts on the set that comes nearest to the targets, if it comes this near
_WHOLE_SECONDS = ("second", "minute", "hour")


@dataclass(frozen=True)
class Cell:
    value: str | None  # exact, and as hostile as the input
    text: str  # as it is drawn
    alias: str = ""  # an asset's name


Record = Mapping[str, Cell]


class Grid:
    """`read` and `sort` touch the table, so they belong to the worker. The rest is free."""

    def __init__(
        self, display: Display, sheet: Sheet, clock: Clock, names: Mapping[str, str], *, dated: bool
    ) -> None:
        self.display, self.sheet, self._unsorted = display, sheet, sheet
        self.clock, self._names, self._dated = clock, names, dated
        self.kinds = {name: self.sheet.table.kind(name) for name in self.sheet.columns}
        self.zones: dict[str, str] = {}  # by time column
        self.sorting: tuple[str, bool] | None = None  # the column, and whether it descends
        self.row = self.top = 0
        self.column: str | None = None  # None until the widget has chosen one
        self.widths: dict[str, int] = {}  # of the widest text drawn so far
        self._pages: dict[int, list[Record]] = {}
        self.count_column = self._count_column()
        self.largest_count = 0
        if self.count_column is not None:
            self.largest_count = int(np.max(self.sheet.table.column(self.count_column).dictionary.numbers))
        if display.sets and "familiarity" in sheet.columns:
            familiarity = np.asarray(sheet.column("familiarity").to_arrow())
            self.row = int(familiarity.argmax()) if familiarity.max() >= _FAMILIAR else 0
        self.read(range(self.row, self.row + 1))

    def __len__(self) -> int:
        return len(self.sheet)

    @property
    def lists_rows(self) -> bool:
        return self.count_column is None

    def _count_column(self) -> str | None:
        if self.display.sets is not None:
            return "count"
        return None if self.display.groups is None else self.display.groups.count_name

    def record(self, row: int) -> Record | None:
        page = self._pages.get(row // PAGE_ROWS)
        return page[row % PAGE_ROWS] if page and row < len(self) else None

    def record_at_cursor(self) -> Record:
        if (record := self.record(self.row)) is None:
            raise AtenaError("this display is empty")
        return record

    def source_row(self, row: int) -> int:
        """The row of the table, or the number of the group or set, that is drawn at this place."""
        return int(self.sheet.rows[row])

    def lacks(self, rows: range) -> list[int]:
        first, last = max(rows.start, 0), min(rows.stop, len(self)) - 1
        return [page for page in range(first // PAGE_ROWS, last // PAGE_ROWS + 1) if page not in self._pages]

    def read(self, rows: range) -> None:
        if len(self._pages) > PAGES_KEPT:
            self._pages = {}
        for page in self.lacks(rows):
            texts = self.sheet.texts(page * PAGE_ROWS, (page + 1) * PAGE_ROWS).to_pylist()
            self._pages[page] = [{name: self._cell(name, row[name]) for name in row} for row in texts]

    def sort(self, column: str, *, descending: bool) -> None:
        """Sort by a column; asking for the same order again brings back the display's own."""
        sorting = None if self.sorting == (column, descending) else (column, descending)
        own = self._unsorted
        sheet = own if sorting is None else own.sorted_by(column, descending=descending)
        self.sheet, self.sorting, self._pages, self.row, self.top = sheet, sorting, {}, 0, 0
        self.read(range(1))

    def _cell(self, name: str, value: str | None) -> Cell:
        if value is None:
            return Cell(None, "" if self.lists_rows else "(none)")
        kind = self.kinds[name]
        if kind is Kind.TIME:
            moment = self.clock.read(value, "seconds" if name in _WHOLE_SECONDS else "milliseconds")
            # The heading names the zone. A time on the other side of a clock change carries its own.
            zone = "" if self.zones.setdefault(name, moment.zone) == moment.zone else moment.zone
            return Cell(value, f"{moment.date if self._dated else ''} {moment.time} {zone}".strip())
        if kind is Kind.NUMBER:
            is_amount = not self.lists_rows and name not in self.display.grouping.keys
            return Cell(value, _amount(value) if is_amount else value)
        text = (value if self.display.sets is None else self.clock.reworded(value))[:LONGEST_CELL]
        return Cell(value, printable(text), printable(self._names.get(value, "")))


def _amount(value: str) -> str:
    if value.lstrip("-").isdigit():
        return f"{int(value):,}"
    number = float(value)
    return format(number, ",.2f" if 1 <= abs(number) < 1e15 else ".3f" if 0.001 <= abs(number) < 1 else ".3g")
