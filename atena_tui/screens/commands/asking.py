"""The analyst's own questions: from the cell under the cursor, or typed."""

from functools import partial
from ipaddress import ip_address
from typing import TYPE_CHECKING

from atena_models.engine.display_filter import FilterSyntaxError
from atena_models.engine.operations import (
    Distribution,
    Facet,
    Filter,
    Group,
    Neighbors,
    Operation,
    Superset,
    Where,
)
from atena_models.engine.syntax import parse
from atena_models.words.phrases import counted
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
            await _apply_typed(bench, operation, ":")

    complete = partial(complete_operation, bench.desk)
    bench.ask(Question("Operation", ":", run, complete, bench.histories[":"]))


@topic.command("/", "Filter in Wireshark's syntax")
def type_filter(bench: "Workbench") -> None:
    async def run(text: str) -> None:
        try:
            await _apply_typed(bench, Where(text), "/")
        except FilterSyntaxError as error:
            if bench.desk.exploration.table.is_network and (search := _as_a_search(text)):
                raise AtenaError(f"{error.reason}; to search for it, write: {search}") from None
            raise

    complete = partial(complete_filter, bench.desk)
    bench.ask(Question("Wireshark filter on this display", "/", run, complete, bench.histories["/"]))


def _as_a_search(text: str) -> str | None:
    """In most other programs, `/` and a bare word or address searches for it."""
    try:
        return f"host == {ip_address(text)}"
    except ValueError:
        return f'info contains "{text}"' if text.isalnum() else None


async def _apply_typed(bench: "Workbench", operation: Operation, key: str) -> None:
    """Wireshark replaces a filter and we add to it, so an empty display could pass for none in the input."""
    await bench.apply(operation)
    if isinstance(operation, Filter | Where) and not len(bench.view.node.display):
        elsewhere = await bench.work(partial(bench.desk.rows_where, operation))
        if len(elsewhere):
            matches = counted(len(elsewhere), "row")
            bench.say(f"None in this display, but {matches} outside it. To see them: 0 {key} Up Enter")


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
