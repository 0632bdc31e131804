"""Keeping what was found: marks on rows, and notes on displays."""

from functools import partial
from typing import TYPE_CHECKING

from atena_parsers.errors import AtenaError
from atena_tui.desk.view import label
from atena_tui.screens.commands.command import Topic
from atena_tui.screens.reading import Choice
from atena_tui.widgets.prompt import Question

if TYPE_CHECKING:
    from atena_tui.screens.workbench import Workbench

topic = Topic("Mark")


@topic.command("m", "Mark this row, with a note")
def mark(bench: "Workbench") -> None:
    _annotate(bench, on_row=True)


@topic.command("N", "Note on this display")
def note(bench: "Workbench") -> None:
    _annotate(bench, on_row=False)


def _annotate(bench: "Workbench", *, on_row: bool) -> None:
    """The prompt opens at once; what it is about is settled in turn, after any earlier key."""
    earlier = ""

    def place() -> tuple[dict[int, str], int]:
        exploration, grid = bench.desk.exploration, bench.view.grid
        if on_row and grid.lists_rows and len(grid):
            return exploration.marks, bench.cursor_row()
        return exploration.notes, bench.view.node.id

    async def begin() -> None:
        nonlocal earlier
        notes, key = place()
        if notes is bench.desk.exploration.marks:
            await bench.change(partial(notes.setdefault, key, ""))
        earlier = notes.get(key, "")
        if earlier and bench.prompt.question is question:
            bench.prompt.fill(f"{earlier} {bench.prompt.text}")
            earlier = ""

    async def write(text: str) -> None:
        notes, key = place()
        if text := f"{earlier} {text}".strip():
            await bench.change(partial(notes.update, {key: text}))
        elif notes is bench.desk.exploration.marks:
            await bench.change(partial(notes.update, {key: ""}))
        else:
            await bench.change(partial(notes.pop, key, None))

    is_row = on_row and bench.view.grid.lists_rows
    question = Question(
        "Marked. A note?" if is_row else "Note on this display", "●", write, may_be_empty=True
    )
    bench.in_turn(begin)
    bench.ask(question)


@topic.command("d delete", "Unmark this row")
async def unmark(bench: "Workbench") -> None:
    row = bench.cursor_row()
    if row not in bench.view.marks:
        raise AtenaError("this row is not marked")
    if not bench.view.marks[row] or await bench.confirm("Delete the mark and its note?", "Delete"):
        await bench.change(lambda: bench.desk.exploration.marks.pop(row))


@topic.command("'", "Go to a mark or note")
async def go_to_mark(bench: "Workbench") -> None:
    marks, exploration = sorted(bench.view.marks.items()), bench.desk.exploration
    notes = sorted(exploration.notes.items())
    if not marks and not notes:
        raise AtenaError("nothing is marked yet; m marks a row")
    names = await bench.work(lambda: [bench.desk.row_name(row) for row, _ in marks])
    choices = [Choice(name, text) for name, (_, text) in zip(names, marks, strict=True)]
    nodes, clock = exploration.session.nodes, bench.desk.clock
    choices += [Choice(f"display {n}: {label(nodes[n], clock)}", text) for n, text in notes]
    if (index := await bench.choose("Marks and notes", choices)) is None:
        return
    if index < len(marks):
        await bench.change(partial(bench.desk.show_row, marks[index][0]))
    else:
        await bench.jump(notes[index - len(marks)][0])
