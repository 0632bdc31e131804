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
        held = display.selection.includes(targets)
        best[held] = np.count_nonzero(held) / max(len(display), 1)
        return best
    sizes = display.sets.sizes
    if len(sizes) > SETS_COUNTED and sizes.max() == 1:
        return best  # one set a row: the rows are listed, not found
    places, sets = display.sets.members(targets)
    places, sets = places[sets < SETS_COUNTED], sets[sets < SETS_COUNTED]
    np.maximum.at(best, places, np.bincount(sets)[sets] / sizes[sets])
    return best


class RowsToOpen(np.ndarray[tuple[int], np.dtype[np.intp]]):
    """Targets that earn nothing in a list of sets, so that an agent in training learns to show their rows."""


class Familiarity:
    """Familiarity to one target set over one session.

    A set's familiarity is the sum, over its target rows, of its precision / |T|. Each target row keeps
    the best precision it has been shown at and earns only the improvement, so showing it again is worthless.
    """

    def __init__(self, targets: Rows) -> None:
        self.targets = np.asarray(targets)
        self._counts_lists = not isinstance(targets, RowsToOpen)
        self.credit: Floats = np.zeros(len(targets))

    def gain(self, display: Display) -> float:
        improvement = np.maximum(self._precisions(display) - self.credit, 0)
        return float(improvement.sum()) / max(len(self.targets), 1)

    def record(self, display: Display) -> None:
        self.credit = np.maximum(self.credit, self._precisions(display))

    def _precisions(self, display: Display) -> Floats:
        counts = self._counts_lists or display.sets is None
        return precisions(display, self.targets) if counts else np.zeros(len(self.targets))
