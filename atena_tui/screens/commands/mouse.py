"""What the mouse does in the table. Each is also a key."""

from typing import TYPE_CHECKING

from atena_tui.screens.commands import asking
from atena_tui.widgets.table import GridTable

if TYPE_CHECKING:
    from atena_tui.screens.workbench import Workbench


async def point(bench: "Workbench", event: GridTable.Pointed) -> None:
    grid, table = bench.view.grid, bench.panes.table
    bench.panes.focus_on(table)
    if event.column not in grid.sheet.columns:
        return
    grid.column = event.column
    if event.row is None:
        await asking.sort(bench, descending=grid.sorting is not None and grid.sorting[0] == event.column)
        return
    table.move(event.row - grid.row)
    if event.twice:
        await asking.open_it(bench)


async def wheel(bench: "Workbench", down: int) -> None:
    bench.panes.table.move(down)
