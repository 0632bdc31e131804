"""Moving about: in a pane, between panes, and through the tree."""

import time
from functools import partial
from typing import TYPE_CHECKING

from atena_tui.screens.commands.command import Topic
from atena_tui.screens.reading import FAR
from atena_tui.widgets.lines import Pane

if TYPE_CHECKING:
    from atena_tui.screens.workbench import Workbench

topic = Topic("Move")
SAME_NUMBER_SECONDS = 0.7


async def move(down: int, right: int, bench: "Workbench", *, pages: bool = False) -> None:
    pane = bench.panes.focused
    down *= pane.page_height if pages else 1
    if not isinstance(pane, Pane):
        pane.move(down, right)
        return
    pane.move(down)
    if pane is bench.panes.tree_pane and pane.cursor is not None:
        await bench.jump(bench.view.branches[pane.cursor].node.id)


for _keys, _title, _run in (
    ("down j", "Down", partial(move, 1, 0)),
    ("up k", "Up", partial(move, -1, 0)),
    ("left h", "Column to the left", partial(move, 0, -1)),
    ("right l", "Column to the right", partial(move, 0, 1)),
    ("pagedown ctrl+f", "Page down", partial(move, 1, 0, pages=True)),
    ("pageup ctrl+b", "Page up", partial(move, -1, 0, pages=True)),
    ("g home", "First row", partial(move, -FAR, 0)),
    ("G end", "Last row", partial(move, FAR, 0)),
    ("^", "First column", partial(move, 0, -FAR)),
    ("$", "Last column", partial(move, 0, FAR)),
):
    topic.command(_keys, _title, in_palette=False)(_run)


@topic.command("tab", "Next pane")
async def next_pane(bench: "Workbench") -> None:
    bench.panes.cycle(1)


@topic.command("shift+tab", "Previous pane", in_palette=False)
async def previous_pane(bench: "Workbench") -> None:
    bench.panes.cycle(-1)


@topic.command("z", "Zoom the pane")
async def zoom(bench: "Workbench") -> None:
    bench.panes.zoom(None if bench.panes.zoomed else bench.panes.focused)


@topic.command("escape ctrl+g", "Back to the table", in_palette=False)
async def to_table(bench: "Workbench") -> None:
    bench.panes.reset()


@topic.command("backspace u", "Back one display")
async def back(bench: "Workbench") -> None:
    await bench.change(bench.desk.back)


@topic.command("n", "Next display")
async def next_display(bench: "Workbench") -> None:
    await bench.jump(bench.view.node.id + 1)


@topic.command("p", "Previous display")
async def previous_display(bench: "Workbench") -> None:
    await bench.jump(max(bench.view.node.id - 1, 0))


async def digit(typed: int, bench: "Workbench") -> None:
    """Digits in quick succession make one number, if there is such a display."""
    earlier, when = bench.last_digits
    joined = earlier * 10 + typed
    is_joined = time.monotonic() - when < SAME_NUMBER_SECONDS and joined < len(bench.view.branches)
    number = joined if is_joined else typed
    await bench.jump(number)
    bench.last_digits = number, time.monotonic()


topic.command("0", "All rows; any number jumps to its display")(partial(digit, 0))
for _digit in range(1, 10):
    topic.command(str(_digit), f"Display {_digit}", in_palette=False, in_help=False)(partial(digit, _digit))
