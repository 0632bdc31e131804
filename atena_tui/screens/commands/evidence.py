"""A closer look: at a packet or log row, at its conversation, and at the input itself."""

from functools import partial
from typing import TYPE_CHECKING

from atena_parsers.errors import AtenaError
from atena_tui.screens.commands.command import Topic
from atena_tui.screens.reading import Page
from atena_tui.widgets import evidence

if TYPE_CHECKING:
    from atena_tui.screens.workbench import Workbench

topic = Topic("Evidence")


async def inspect_row(bench: "Workbench") -> None:
    table, grid = bench.desk.exploration.table, bench.view.grid
    while True:
        row = bench.cursor_row()
        title, draw = await bench.work(partial(evidence.row_page, table, row, bench.desk.clock))
        has_stream = table.is_network and grid.record_at_cursor()["stream"].value is not None
        keys = [("n", "next"), ("p", "previous"), *[("c", "conversation")] * has_stream]
        key = await bench.visit(Page(title, draw, keys))
        if key is None:
            return
        if key == "c":
            await show_conversation(bench)
        else:
            bench.panes.table.move(1 if key == "n" else -1)
            await bench.work(partial(grid.read, bench.panes.table.rows_near_cursor(grid)))


@topic.command("c", "This row's conversation")
async def show_conversation(bench: "Workbench") -> None:
    table = bench.desk.exploration.table
    if not table.is_network:
        raise AtenaError("this table has no conversations")
    page = partial(evidence.conversation_page, table, bench.cursor_row(), bench.desk.clock)
    await bench.visit(Page(*await bench.work(page)))


@topic.command("i", "The input: warnings, columns, hidden rows")
async def show_input(bench: "Workbench") -> None:
    page = partial(evidence.input_page, bench.desk, bench.view, bench.shows_name)
    await bench.visit(Page("Input", page))
