"""What the screen offers to an answer: the hosts and times under the cursor."""

from typing import Any

from atena_models.agents.agent import Finding
from atena_parsers.column import Kind
from atena_tui.desk.grid import Grid
from atena_tui.drills.answers import ROLES
from atena_tui.drills.hosts import is_mac, spelled
from atena_tui.drills.sitting import Sitting
from atena_tui.drills.times import Times
from atena_tui.screens.workbench import Workbench

Offer = tuple[str, Any]  # a field of the answer, and hosts to add to it or a time to put in it
_MOST_AT_ONCE = 256


def is_at_finding(bench: Workbench) -> bool:
    return bench.panes.focused is bench.panes.findings


def offers(bench: Workbench, sitting: Sitting) -> list[Offer]:
    if is_at_finding(bench):
        cursor = bench.panes.findings.cursor
        return [] if cursor is None else _of_finding(bench.assistant.findings[cursor], sitting.times)
    return [*_hosts(bench.view.grid), *_times(bench.view.grid, sitting.times)]


def _of_finding(finding: Finding, times: Times) -> list[Offer]:
    hosts = zip(ROLES, (finding.actors, finding.targets), strict=True)
    moments = {"start": finding.first, "end": finding.last}
    return [
        *((role, tuple(map(spelled, names))) for role, names in hosts if names),
        *((name, times.read(text)) for name, text in moments.items() if text),
    ]


def _hosts(grid: Grid) -> list[Offer]:
    """The cell under the cursor if it holds a host, or else those of its line."""
    cells = {name: cell.value for name, cell in grid.record_at_cursor().items() if cell.value}
    hosts = {
        n: spelled(value) for n, value in cells.items() if grid.kinds[n] is Kind.ADDRESS or is_mac(value)
    }
    if grid.column not in hosts:
        named = [host for host in hosts.values() if not is_mac(host)] or hosts.values()
        return [(role, (host,)) for role in ROLES for host in dict.fromkeys(named)]
    found: list[Offer] = [(role, (hosts[grid.column],)) for role in ROLES]
    if not grid.lists_rows and 1 < len(grid) <= _MOST_AT_ONCE:
        column = filter(None, grid.sheet.column(grid.column).texts().to_pylist())
        found.append(("victims", tuple(dict.fromkeys(map(spelled, column)))))
    return found


def _times(grid: Grid, times: Times) -> list[Offer]:
    seconds = None
    if grid.column is not None and grid.kinds[grid.column] is Kind.TIME:
        text = grid.record_at_cursor()[grid.column].value
        seconds = None if text is None else times.read(text)
    elif grid.lists_rows:
        seconds = times.of_row(grid.source_row(grid.row))
    return [] if seconds is None else [("start", seconds), ("end", seconds)]
