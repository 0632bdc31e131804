"""The tree, and what stands above the table: the path, the caption and the timeline."""

from rich.text import Text

from atena_models.words.phrases import counted, lasting
from atena_tui.desk.view import Branch, View, label, lineage
from atena_tui.widgets.charts import columns
from atena_tui.widgets.text import ACCENT, KEY, NOTED, QUIET, STRONG, hanging, plain, rule, spread, wrapped

_DEEPEST_INDENT = 6
_STEP = " › "  # noqa: RUF001


def tree(view: View, width: int, *, credited: bool) -> list[list[Text]]:
    """An entry for each display. Where `credited`, the analyst's own steps say so."""
    digits = len(str(len(view.branches) - 1))
    return [_branch(branch, view, digits, width, credited) for branch in view.branches]


def _branch(branch: Branch, view: View, digits: int, width: int, credited: bool) -> list[Text]:
    node, forks, is_current = branch.node, branch.forks[-_DEEPEST_INDENT:], branch.node is view.node
    stems = "".join("│ " if continues else "  " for continues in forks[:-1])
    twig, below = ("", "") if not forks else ("├ ", "│ ") if forks[-1] else ("└ ", "  ")
    number = f"{'▶' if is_current else ' '}{node.id:>{digits}} "
    words = Text.assemble((label(node, view.clock), KEY if is_current else ""))
    words.append(" (you)" * (branch.is_analysts and credited), QUIET).append(" ●" * branch.has_note, NOTED)
    size = Text.assemble((f"{len(node.display):,}", "" if is_current else QUIET))
    lead = Text.assemble((number, KEY if is_current else QUIET), (stems + twig, QUIET))
    first, *rest = wrapped(words, width - lead.cell_len, 3)
    lines = [lead + first, *(Text.assemble(" " * len(number), (stems + below, QUIET), line) for line in rest)]
    if lines[0].cell_len + size.cell_len < width:
        lines[0] = spread(lines[0], size, width)
    return lines


def heading(view: View, width: int, *, focused: bool) -> list[Text]:
    """The path of operations as the pane's title, or under it where it is too long for that."""
    path = Text.assemble((_STEP, QUIET)).join(
        plain(label(step, view.clock), STRONG) for step in lineage(view.node)
    )
    title = Text.assemble((f"{view.node.id} ", KEY), path)
    size = plain(_size(view), QUIET)
    if title.cell_len + size.cell_len + 7 <= width:
        return [rule(title, size, width, focused=focused)]
    lines = wrapped(path, width - 2)
    if len(lines) > 2:
        lines = wrapped(
            Text.assemble((f"…{_STEP}", QUIET), (label(view.node, view.clock), STRONG)), width - 2, 2
        )
    top = rule(plain(f"Display {view.node.id}", KEY), size, width, focused=focused)
    return [top, *(Text.assemble(" ", line) for line in lines)]


def _size(view: View) -> str:
    display = view.node.display
    if display.sets is not None:
        return counted(len(display.sets), "set")
    rows = counted(len(display), "row")
    return rows if view.grid.lists_rows else f"{counted(len(view.grid), 'group')}, {rows}"


def words(view: View, width: int) -> list[Text]:
    lines = wrapped(plain(view.clock.reworded(view.caption)), width, 3)
    if view.note:
        lines += hanging(plain("● ", NOTED), plain(view.note, NOTED), width, 2)
    return lines


def timeline(view: View, width: int, height: int) -> list[Text]:
    """The display's rows over time, above all rows on the same axis. Each is scaled to its own peak."""
    own, overall, clock = view.activity, view.overall, view.clock
    if overall is None or not overall.nanoseconds:
        return []
    start = clock.read(overall.first)
    labels = [f"{start.time} {start.zone} for {lasting(overall.nanoseconds / 1e9)}", ""]
    if own is not None:
        since = clock.read(own.first)
        day = f"{since.date[5:]} " if since.date != start.date else ""
        labels[1] = f"{day}{since.time} {since.zone} for {lasting(own.nanoseconds / 1e9)}"
    room = width - len("here ") - max(len(labels[0]) + 3, len(labels[1])) - 1
    if room < 8:
        return []
    is_whole = len(view.node.display) == view.whole_rows
    chart = columns(own.resampled(room) if own else [0] * room, height + is_whole)
    lines = [Text.assemble("     ", (line, ACCENT)) for line in chart[:-1]]
    lines.append(
        Text.assemble(("all  " if is_whole else "here ", QUIET), (chart[-1], ACCENT), " ", labels[1])
    )
    if not is_whole:
        lines.append(plain(f"all  {columns(overall.resampled(room))[0]} {labels[0]}", QUIET))
    return lines
