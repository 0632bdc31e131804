"""DORA's familiarity: how well the sets on display concentrate the target rows."""

import numpy as np

from atena_models.engine.conditions import AllOf, passes
from atena_models.engine.display import Display
from atena_models.engine.vector import Floats
from atena_parsers.column import Rows

SETS_COUNTED = 10


def concentration(overlap: int, size: int, targets: int) -> float:
    """|O∩T|² / (|O| |T|), which is precision times recall."""
    return overlap**2 / (size * targets) if overlap else 0.0


class Familiarity:
    """Familiarity to one target set over one session.

    A set's familiarity is the sum, over its target rows, of its precision / |T|. Each target row keeps
    the best precision it has been shown at and earns only the improvement, so showing it again is worthless.
    """

    def __init__(self, targets: Rows) -> None:
        self.targets = targets
        self.credit: Floats = np.zeros(len(targets))

    def gain(self, display: Display) -> float:
        improvement = np.maximum(self._precisions(display) - self.credit, 0)
        return float(improvement.sum()) / max(len(self.targets), 1)

    def record(self, display: Display) -> None:
        self.credit = np.maximum(self.credit, self._precisions(display))

    def _precisions(self, display: Display) -> Floats:
        """For each target row, the precision of the best set on display that holds it."""
        if display.sets is None:
            rows = display.selection.rows
            if not len(rows):
                return np.zeros(len(self.targets))
            held = rows.take(np.searchsorted(rows, self.targets), mode="clip") == self.targets
            return np.where(held, np.count_nonzero(held) / len(rows), 0.0)
        best = np.zeros(len(self.targets))
        if len(display.sets) > SETS_COUNTED and len(display.sets) == sum(s.size for s in display.sets):
            return best  # one set a row: the rows are listed, not found
        for itemset in display.sets[:SETS_COUNTED]:
            held = passes(display.table, AllOf(itemset.conditions), self.targets)
            best = np.maximum(best, held * (np.count_nonzero(held) / max(itemset.size, 1)))
        return best
