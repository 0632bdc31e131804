"""What the agent steers toward: the analyst's targets, and the other rows that resemble them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from atena_models.agents.dora.cells import Cells
from atena_models.engine.display import Display
from atena_models.engine.selection import Selection
from atena_models.engine.sets import SetList
from atena_models.engine.vector import Floats
from atena_models.rewards.familiarity import precisions
from atena_parsers.arrays import Ids
from atena_parsers.column import Rows

# A look-alike is nearly as typical of the targets as the targets themselves are.
_TYPICAL_QUANTILE, _NEARLY = 0.25, 0.8


@dataclass(frozen=True, eq=False)
class Aim:
    rows: Rows
    cells: Ids

    def __len__(self) -> int:
        return len(self.rows)

    def precisions(self, display: Display) -> Floats:
        key = display if isinstance(display, SetList) else None
        return display.selection.remembered(self._precisions, key)

    def _precisions(self, selection: Selection, listed: SetList | None) -> Floats:
        return precisions(Display(selection) if listed is None else listed, self.rows)

    def credit(self, displays: Iterable[Display]) -> Floats:
        """For each row, the best precision at which any of the displays shows it."""
        best = np.zeros(len(self))
        for display in displays if len(self) else ():
            np.maximum(best, self.precisions(display), out=best)
        return best


def aims_of(cells: Cells, targets: Rows) -> tuple[Aim, Aim]:
    """The targets, and the targets with their look-alikes."""
    return cells.whole.remembered(_aims, cells, np.asarray(targets, np.intp).tobytes())


def _aims(whole: Selection, cells: Cells, packed: bytes) -> tuple[Aim, Aim]:
    targets = alike = np.frombuffer(packed, np.intp)
    if len(targets):
        among_targets = cells.counts(targets) / len(targets)
        typical = among_targets / (among_targets + cells.overall / len(whole) + 1e-12)
        least = _NEARLY * np.quantile(cells.row_means(typical, targets), _TYPICAL_QUANTILE)
        alike = np.union1d(targets, whole.rows[cells.row_means(typical, whole.rows) >= least])
    return Aim(targets, cells.of(targets)), Aim(alike, cells.of(alike))
