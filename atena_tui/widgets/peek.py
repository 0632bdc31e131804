"""Under a list of groups or sets, where there is room: the first rows of the one under the cursor."""

from collections.abc import Mapping

from textual.app import ComposeResult
from textual.containers import Vertical

from atena_models.words.phrases import counted
from atena_tui.desk.grid import Grid
from atena_tui.widgets.lines import Lines
from atena_tui.widgets.table import GridTable
from atena_tui.widgets.text import QUIET, plain, rule


class Peek(Vertical):
    DEFAULT_CSS = "Peek { height: 1fr; margin-top: 1; }"

    def __init__(self) -> None:
        super().__init__()
        self.subject: object = None  # what the rows are of
        self._heading, self._table = Lines(), GridTable(has_cursor=False)

    def compose(self) -> ComposeResult:
        yield from (self._heading, self._table)

    def show(self, subject: object, rows: Grid, marks: Mapping[int, str]) -> None:
        self.subject = subject
        title = plain(rows.clock.reworded(rows.display.selection.description))
        note = plain(f"{counted(len(rows), 'row')}; Enter opens", QUIET)
        self._heading.show(lambda width: [rule(title, note, width)])
        self._table.show(rows, marks)
