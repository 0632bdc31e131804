"""The first line of the workbench and the last."""

from collections.abc import Sequence
from pathlib import PurePath

from rich.text import Text

from atena_models.words.phrases import counted
from atena_parsers.table import Provenance
from atena_tui.desk.view import View
from atena_tui.widgets.text import BAD, KEY, NOTED, QUIET, STRONG, fitted, hanging, hints, plain, spread

_DOT = Text.assemble((" · ", QUIET))


def header(
    view: View, source: Provenance, state: Text, notice: str, width: int, *, shows_name: bool
) -> list[Text]:
    """What is open and what the agent is doing; then whatever must not be missed."""
    hidden = [plain(f"{view.hidden_rows:,} hidden", NOTED)] * bool(view.hidden_rows)
    aimed = [plain(counted(view.target_rows, "target"), NOTED)] * bool(view.target_rows)
    right = _DOT.join([*hidden, *aimed, *([state] if state else [])])
    facts = [plain(PurePath(source.name).name, STRONG)] * shows_name
    rows = view.whole_rows + view.hidden_rows
    part = f"{rows:,} of " * bool(source.left_out)
    facts.append(plain(part + counted(rows + source.left_out, "packet" if source.frame else "row")))
    if view.overall is not None and (start := view.clock.read(view.overall.first)).date:
        facts += (
            [plain(start.date, QUIET)]
            if width < 110
            else [plain(view.clock.span(view.overall.first, view.overall.last), QUIET)]
        )
    brand = plain("atena ", KEY)
    while len(facts) > 1 and (brand + _DOT.join(facts)).cell_len + right.cell_len + 2 > width:
        facts.pop()
    lines = [spread(brand + _DOT.join(facts), right, width)]
    if source.warnings:
        more = plain(f" (i: all {len(source.warnings)})", QUIET) if source.warnings[1:] else Text()
        lines += hanging(
            plain("! ", f"{STRONG} {BAD}"),
            fitted(plain(source.warnings[0], BAD), width * 5 // 2 - more.cell_len) + more,
            width,
            3,
        )
    return lines + (hanging(plain("● ", NOTED), plain(notice, NOTED), width, 2) if notice else [])


def mapping(source: Provenance, width: int) -> list[Text]:
    """Which column of a log each attribute was read from, the addresses first."""
    pairs = sorted(source.mapping, key=lambda pair: pair[0] not in ("src_ip", "dst_ip"))
    renamed = ", ".join(f"{attribute} ← {column}" for attribute, column in pairs if attribute != column)
    told = plain(f"Read as {source.format}: {renamed}", QUIET)
    return [spread(told, hints([("i", "all")], width), width)] if renamed else []


def footer(view: View, keys: Sequence[tuple[str, str]], width: int) -> list[Text]:
    grid = view.grid
    place = plain(f"{grid.row + 1:,}/{len(grid):,}" if len(grid) else "", QUIET)
    room = width - place.cell_len - 2
    if grid.lists_rows and len(grid) and (note := view.marks.get(grid.source_row(grid.row))):
        return [spread(fitted(plain(f"● {note}", NOTED), room), place, width)]
    return [spread(hints(keys, room), place, width)]
