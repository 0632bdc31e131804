"""The first line of the workbench and the last."""

from collections.abc import Sequence
from pathlib import PurePath

from rich.text import Text

from atena_models.words.phrases import counted
from atena_parsers.table import Provenance
from atena_tui.clock import Clock
from atena_tui.desk.view import View
from atena_tui.widgets.text import BAD, KEY, NOTED, QUIET, STRONG, fitted, hanging, hints, plain, spread

_DOT = Text.assemble((" · ", QUIET))


def header(
    view: View, source: Provenance, clock: Clock, state: Text, notice: str, width: int, *, shows_name: bool
) -> list[Text]:
    """What is open and what the agent is doing; then whatever must not be missed."""
    hidden = [plain(f"{view.hidden_rows:,} hidden", NOTED)] * bool(view.hidden_rows)
    aimed = [plain(counted(view.target_rows, "target"), NOTED)] * bool(view.target_rows)
    right = _DOT.join([*hidden, *aimed, *([state] if state else [])])
    facts = [plain(PurePath(source.name).name, STRONG)] * shows_name
    facts.append(plain(counted(view.whole_rows + view.hidden_rows, "packet" if source.frame else "row")))
    if view.overall is not None and (start := clock.read(view.overall.first)).date:
        facts += (
            [plain(start.date, QUIET)]
            if width < 110
            else [plain(clock.span(view.overall.first, view.overall.last), QUIET)]
        )
    brand = plain("atena ", KEY)
    while len(facts) > 1 and (brand + _DOT.join(facts)).cell_len + right.cell_len + 2 > width:
        facts.pop()
    lines = [spread(brand + _DOT.join(facts), right, width)]
    if source.warnings:
        more = f"i: all {len(source.warnings)}" if len(source.warnings) > 1 else "i: details"
        warning = hanging(
            plain("! ", f"{STRONG} {BAD}"), plain(source.warnings[0], BAD), width - len(more) - 1, 2
        )
        lines += [*warning[:-1], spread(warning[-1], plain(more, QUIET), width)]
    return lines + (hanging(plain("● ", NOTED), plain(notice, NOTED), width, 2) if notice else [])


def footer(view: View, keys: Sequence[tuple[str, str]], width: int) -> list[Text]:
    grid = view.grid
    place = plain(f"{grid.row + 1:,}/{len(grid):,}" if len(grid) else "", QUIET)
    room = width - place.cell_len - 2
    if grid.lists_rows and len(grid) and (note := view.marks.get(grid.source_row(grid.row))):
        return [spread(fitted(plain(f"● {note}", NOTED), room), place, width)]
    return [spread(hints(keys, room), place, width)]
