"""The analyst's own questions: from the cell under the cursor, or typed."""

from functools import partial
from typing import TYPE_CHECKING

from atena_models.engine.operations import Distribution, Facet, Filter, Group, Neighbors, Superset, Where
from atena_models.engine.syntax import parse
from atena_parsers.errors import AtenaError
from atena_tui.desk.completion import complete_filter, complete_operation
from atena_tui.screens.commands import evidence
from atena_tui.screens.commands.command import Topic
from atena_tui.widgets.lines import Pane
from atena_tui.widgets.prompt import Question

if TYPE_CHECKING:
    from atena_tui.screens.workbench import Workbench

topic = Topic("Ask")


@topic.command("enter", "Open the group, packet or finding")
async def open_it(bench: "Workbench") -> None:
    panes, grid = bench.panes, bench.view.grid
    if isinstance(pane := panes.focused, Pane):
        await pick(bench, pane)
    elif grid.lists_rows:
        await evidence.inspect_row(bench)
    else:
        await bench.change(lambda: bench.desk.drill(grid))


async def pick(bench: "Workbench", pane: Pane) -> None:
    panes, assistant = bench.panes, bench.assistant
    if pane.cursor is None:
        return
    if pane is panes.findings:
        await bench.change(partial(bench.desk.show_evidence, assistant.findings[pane.cursor]))
    elif pane is panes.suggestions:
        await bench.apply(assistant.suggestions[pane.cursor].operation)
    else:
        await bench.jump(bench.view.branches[pane.cursor].node.id)
    panes.reset()


@topic.command("= +", "Keep this value")
async def keep(bench: "Workbench") -> None:
    await bench.apply(Filter(bench.cursor_attribute(), "==", bench.cursor_value()))


@topic.command("- !", "Exclude this value")
async def exclude(bench: "Workbench") -> None:
    await bench.apply(Filter(bench.cursor_attribute(), "!=", bench.cursor_value()))


@topic.command("b", "Group by this column")
async def group(bench: "Workbench") -> None:
    await bench.apply(Group(bench.cursor_attribute()))


async def sort(bench: "Workbench", *, descending: bool) -> None:
    grid = bench.view.grid
    await bench.change(partial(grid.sort, grid.column or "", descending=descending))


topic.command("[", "Sort up; again to undo")(partial(sort, descending=False))
topic.command("]", "Sort down; again to undo")(partial(sort, descending=True))


@topic.command(":", "Type an operation")
def type_operation(bench: "Workbench") -> None:
    async def run(text: str) -> None:
        try:
            operation = parse(text)
        except AtenaError:
            if not await bench.assistant.complete(text):
                raise
        else:
            await bench.apply(operation)

    complete = partial(complete_operation, bench.desk)
    bench.ask(Question("Operation", ":", run, complete, bench.histories[":"]))


@topic.command("/", "Filter in Wireshark's syntax")
def type_filter(bench: "Workbench") -> None:
    async def run(text: str) -> None:
        await bench.apply(Where(text))

    complete = partial(complete_filter, bench.desk)
    bench.ask(Question("Wireshark filter", "/", run, complete, bench.histories["/"]))


@topic.command("F", "Facet: a set for each value here")
async def facet(bench: "Workbench") -> None:
    await bench.apply(Facet((bench.cursor_attribute(),)))


@topic.command("W", "Widen: the smallest supersets")
async def widen(bench: "Workbench") -> None:
    await bench.apply(Superset())


@topic.command("B", "Before and after, in this column")
async def neighbors(bench: "Workbench") -> None:
    await bench.apply(Neighbors(bench.cursor_attribute()))


@topic.command("D", "Distribution: who else is like this?")
async def distribution(bench: "Workbench") -> None:
    await bench.apply(Distribution())
