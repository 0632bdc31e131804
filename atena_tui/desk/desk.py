"""An exploration and the analyst's place in it. Every method belongs to the worker."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property

import numpy as np

from atena_models.agents.agent import Finding
from atena_models.agents.catalog import agent_names, find_agent
from atena_models.engine.display import Display
from atena_models.engine.operations import Back, Filter, Group, Open, Operation
from atena_models.engine.selection import Selection
from atena_models.engine.session import Node, Session
from atena_models.engine.sheet import Sheet
from atena_models.engine.transitions import applied
from atena_models.exploration.captions import caption
from atena_models.exploration.exploration import Exploration, Step
from atena_models.exploration.saved import SavedSession
from atena_parsers.column import Rows
from atena_parsers.errors import AtenaError
from atena_tui.activity import Activity, TimeScale, time_attribute
from atena_tui.clock import Clock
from atena_tui.desk.autosave import Autosave
from atena_tui.desk.grid import Grid
from atena_tui.desk.view import View, branches
from atena_tui.request import Request

_DAY_NANOSECONDS = 86_400 * 10**9


class Desk:
    def __init__(self, exploration: Exploration, clock: Clock, autosave: Autosave | None = None) -> None:
        self.exploration, self.clock, self.autosave = exploration, clock, autosave
        self.request = Request() if autosave is None else autosave.request
        self._grids: dict[Node, Grid] = {}
        self._came_from: dict[Node, Node] = {}  # the list of groups that a drill started at

    @property
    def current(self) -> Node:
        return self.exploration.session.current

    @property
    def whole(self) -> Selection:
        return self.exploration.session.root.display.selection

    def perform(self, action: Callable[[], object], at: Node | None = None) -> View:
        """Do something at the display that the analyst sees, which an interrupted job may have left."""
        if len(self.exploration.session.moves) != len(self.exploration.steps):
            self._drop_half_made_step()
        nodes, taken = self.exploration.session.nodes, self.exploration.steps[-1:]
        if at is not None and at.id < len(nodes):
            self.exploration.jump(nodes[at.id])
        action()
        if self.autosave is not None:
            self.autosave.keep(self.exploration)
        latest = self.exploration.steps[-1:]
        return self._view(latest[0] if latest and latest != taken else None)

    def _drop_half_made_step(self) -> None:
        fresh = self.exploration.restarted()
        SavedSession.of(self.exploration).restore(fresh)
        self.exploration = fresh

    def replace(self, exploration: Exploration) -> None:
        """Go on with another exploration of the same table. The present one stays saved."""
        self.exploration, self._grids, self._came_from = exploration, {}, {}
        if self.autosave is not None:
            self.autosave.begin_another()

    def load(self, session: SavedSession) -> bool:
        """Bring a session back whole if it is of this input, which is returned; else replay its steps."""
        present = self.exploration
        if is_same := self.autosave is not None and self.autosave.is_same_input(session):
            agent = find_agent(session.agent) if session.agent in agent_names() else present.agent
            loaded = session.reopened(present.table, agent, present.names)
        else:
            loaded = present.restarted()
            session.replay(loaded)
        self.replace(loaded)
        return is_same

    def restart(self, *exclusions: Filter) -> None:
        fresh = self.exploration.restarted(*exclusions)
        if not len(fresh.session.root.display):
            raise AtenaError("that would hide every row")
        self.replace(fresh)

    def restart_showing(self, exclusion: Filter) -> None:
        lenient = copy(self.exploration)
        lenient.exclusions = tuple(other for other in lenient.exclusions if other != exclusion)
        self.replace(lenient.restarted())

    def aim(self, change_targets: Callable[[], object]) -> None:
        """Lists of sets show their familiarity to the targets, so they are drawn afresh."""
        change_targets()
        self._grids = {node: grid for node, grid in self._grids.items() if node.display.sets is None}

    def rows_where(self, operation: Operation) -> Rows:
        return Session.after(self.whole, [operation]).display.selection.rows

    def jump_to(self, display: int) -> None:
        nodes = self.exploration.session.nodes
        if display not in range(len(nodes)):
            raise AtenaError(f"no display {display}; the last is {len(nodes) - 1}")
        self.exploration.jump(nodes[display])

    def back(self) -> None:
        earlier = self._came_from.get(self.current, self.current.parent)
        if earlier is None:
            raise AtenaError("this is the first display")
        self.exploration.jump(earlier)

    def follow(self, start: Node, operations: Sequence[Operation]) -> None:
        """Take steps from any display. Those that were taken before are not taken again."""
        self.exploration.jump(start)
        for operation in operations:
            if known := [child for child in self.current.children if child.operation == operation]:
                self.exploration.jump(known[0])
            else:
                self.exploration.apply(operation)

    def drill(self, grid: Grid) -> None:
        """Show the rows of the group or set under the cursor."""
        origin = start = self.current
        if origin.display.sets is not None:
            self.follow(origin, [_opening(grid)])
            return
        # A filter keeps a grouping, so the rows are reached from the last display that had none.
        while start.display.grouping and start.parent is not None:
            start = start.parent
        since = [
            operation for operation in origin.path[len(start.path) :] if not isinstance(operation, Group)
        ]
        self.follow(start, [*since, *_key_filters(grid)])
        if self.current is not start:
            self._came_from[self.current] = origin

    def peek(self, grid: Grid) -> Grid:
        """The rows of the group or set under the cursor, without taking a step."""
        if grid.display.sets is not None:
            return self._new_grid(applied(grid.display, _opening(grid)))
        return self._new_grid(Display(grid.display.selection.where(*_key_filters(grid))))

    def show_evidence(self, finding: Finding) -> None:
        filters = [condition for condition in finding.conditions if isinstance(condition, Filter)]
        if finding.step is not None:
            self.exploration.jump(self.exploration.steps[finding.step - 1].node)
        elif len(filters) == len(finding.conditions):
            self.follow(self.exploration.session.root, filters)
        else:
            raise AtenaError("no display shows this finding's rows")

    def show_ending(self, findings: Sequence[Finding], played: int) -> None:
        """The first finding's evidence; else, of the steps just played, the most familiar or rewarded."""

        def worth(step: Step) -> tuple[float, float]:
            return step.reward.components.get("familiarity", 0), step.reward.total

        steps = [step for step in self.exploration.steps[-played:] if not isinstance(step.operation, Back)]
        if findings and findings[0].step is not None:
            self.show_evidence(findings[0])
        elif steps:
            self.exploration.jump(max(steps, key=worth).node)

    def show_row(self, row: int) -> None:
        """Put the cursor on a row of the table: here if this display lists it, or else among all rows."""
        for node in (self.current, self.exploration.session.root):
            grid = self._grid(node)
            if grid.lists_rows and len(places := np.flatnonzero(grid.sheet.rows == row)):
                self.exploration.jump(node)
                grid.row = int(places[0])
                return
        raise AtenaError("that row is hidden as known-good")

    def row_name(self, row: int) -> str:
        table = self.exploration.table
        if not table.is_network:
            return f"row {row + 1}"
        texts = Sheet(table, np.array([row]), ("number", "src_ip", "protocol")).texts()
        return " ".join(filter(None, texts.to_pylist()[0].values()))

    def _view(self, just_taken: Step | None) -> View:
        exploration, node = self.exploration, self.current
        step = just_taken if just_taken and just_taken.node is node else None
        step = step or next((s for s in exploration.steps if s.node is node), None)
        whole = exploration.session.root.display
        return View(
            node=node,
            grid=self._grid(node),
            branches=tuple(branches(exploration)),
            step=step if node.parent is not None or step is just_taken else None,
            caption=step.caption if step and node.parent else self.whole.remembered(self._caption_of),
            note=exploration.notes.get(node.id, ""),
            vector=step.reward.vector if step else exploration.scorer.root_vector,
            activity=self._activity(node.display),
            overall=self._activity(whole),
            marks=dict(exploration.marks),
            steps_taken=len(exploration.steps),
            whole_rows=len(whole),
            hidden_rows=exploration.hidden_rows,
            target_rows=sum(len(familiarity.targets) for familiarity in exploration.scorer.familiarities),
            agent=exploration.agent,
            weights=exploration.scorer.model.weights,
            clock=self.clock,
            names=exploration.names,
        )

    def _caption_of(self, selection: Selection) -> str:
        return caption(Display(selection), None, self.exploration.names)

    def _grid(self, node: Node) -> Grid:
        if node not in self._grids:
            self._grids[node] = self._new_grid(node.display)
        return self._grids[node]

    def _new_grid(self, display: Display) -> Grid:
        exploration, overall = self.exploration, self._activity(self.exploration.session.root.display)
        is_one_day = overall is not None and overall.nanoseconds < _DAY_NANOSECONDS
        dated = not (is_one_day and exploration.table.is_network)
        return Grid(display, exploration.sheet_of(display), self.clock, exploration.names, dated=dated)

    @cached_property
    def _scale(self) -> TimeScale | None:
        attribute = time_attribute(self.exploration.table)
        return None if attribute is None else TimeScale(self.exploration.table, attribute)

    def _activity(self, display: Display) -> Activity | None:
        return None if self._scale is None else display.selection.remembered(self._scale.activity)


def _opening(grid: Grid) -> Open:
    return Open(int(grid.record_at_cursor()["set"].value or 0))


def _key_filters(grid: Grid) -> list[Filter]:
    record = grid.record_at_cursor()
    filters = [Filter(key, "==", record[key].value) for key in grid.display.grouping.keys]
    return [new for new in filters if new not in grid.display.selection.conditions]
