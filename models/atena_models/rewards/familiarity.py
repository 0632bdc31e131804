"""DORA's familiarity: how well the sets on display concentrate the target rows."""

import numpy as np

from atena_models.engine.display import Display
from atena_models.engine.sets import SetList
from atena_models.engine.vector import Floats
from atena_parsers.column import Rows

SETS_COUNTED = 10


def concentration(overlap: int, size: int, targets: int) -> float:
    """|O∩T|² / (|O| |T|), which is precision times recall."""
    return overlap**2 / (size * targets) if overlap else 0.0


def set_familiarities(display: SetList, targets: Rows) -> Floats:
    """The concentration of each set on display, whatever was shown before."""
    _, sets = display.sets.members(targets)
    overlaps = np.bincount(sets, minlength=len(display.sets))
    familiarities: Floats = overlaps**2 / (np.maximum(display.sets.sizes, 1) * max(len(targets), 1))
    return familiarities


def precisions(display: Display, targets: Rows) -> Floats:
    """For each target row, the precision of the best set on display that holds it."""
    best = np.zeros(len(targets))
    if not isinstance(display, SetList):
        rows = display.selection.rows
        if len(rows):
            held = rows.take(np.searchsorted(rows, targets), mode="clip") == targets
            best[held] = np.count_nonzero(held) / len(rows)
        return best
    sizes = display.sets.sizes
    if len(sizes) > SETS_COUNTED and sizes.max() == 1:
        return best  # one set a row: the rows are listed, not found
    places, sets = display.sets.members(targets)
    places, sets = places[sets < SETS_COUNTED], sets[sets < SETS_COUNTED]
    np.maximum.at(best, places, np.bincount(sets)[sets] / sizes[sets])
    return best


class Familiarity:
    """Familiarity to one target set over one session.

    A set's familiarity is the sum, over its target rows, of its precision / |T|. Each target row keeps
    the best precision it has been shown at and earns only the improvement, so showing it again is worthless.
    """

    def __init__(self, targets: Rows) -> None:
        self.targets = targets
        self.credit: Floats = np.zeros(len(targets))

    def gain(self, display: Display) -> float:
        improvement = np.maximum(precisions(display, self.targets) - self.credit, 0)
        return float(improvement.sum()) / max(len(self.targets), 1)

    def record(self, display: Display) -> None:
        self.credit = np.maximum(self.credit, precisions(display, self.targets))
