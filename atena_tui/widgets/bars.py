"""The first line of the workbench and the last."""

from collections.abc import Sequence
from pathlib import PurePath

from rich.text import Text

from atena_models.words.phrases import counted
from atena_parsers.table import Provenance
from atena_tui.desk.view import View
from atena_tui.widgets.text import BAD, KEY, NOTED, QUIET, STRONG, fitted, hanging, hints, plain, spread

_DOT = Text.assemble((" · ", QUIET))
_WIDE = 110  # columns that leave room for the whole span of time


def header(
    view: View, source: Provenance, state: Text, notice: str, width: int, *, shows_name: bool
) -> list[Text]:
    """What is open and what the agent is doing; then whatever must not be missed."""
    states = [
        plain(f"{view.hidden_rows:,} hidden" if view.hidden_rows else "", NOTED),
        plain(counted(view.target_rows, "target") if view.target_rows else "", NOTED),
        state,
    ]
    brand, right = plain("atena ", KEY), _DOT.join(filter(None, states))
    facts = _facts(view, source, width, shows_name)
    while len(facts) > 1 and (brand + _DOT.join(facts)).cell_len + right.cell_len + 2 > width:
        facts.pop()
    lines = [spread(brand + _DOT.join(facts), right, width)]
    if source.warnings:
        more = plain(f" (i: all {len(source.warnings)})", QUIET) if source.warnings[1:] else Text()
        warning = fitted(plain(source.warnings[0], BAD), width * 5 // 2 - more.cell_len) + more
        lines += hanging(plain("! ", f"{STRONG} {BAD}"), warning, width, 3)
    if notice:
        lines += hanging(plain("● ", NOTED), plain(notice, NOTED), width, 2)
    return lines


def _facts(view: View, source: Provenance, width: int, shows_name: bool) -> list[Text]:
    """The input's name, size and time, the most important first."""
    facts = [plain(PurePath(source.name).name, STRONG)] if shows_name else []
    read = view.whole_rows + view.hidden_rows
    size = counted(read + source.left_out, "packet" if source.frame else "row")
    facts.append(plain(f"{read:,} of {size}" if source.left_out else size))
    if (times := view.overall) is not None and (date := view.clock.read(times.first).date):
        facts.append(plain(view.clock.span(times.first, times.last) if width >= _WIDE else date, QUIET))
    return facts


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
