"""DORA's familiarity: how well the sets on display concentrate the target rows."""

import numpy as np

from atena_models.engine.display import Display
from atena_models.engine.sets import SetList
from atena_models.engine.vector import Floats
from atena_parsers.column import Rows

SETS_COUNTED = 10


def set_familiarities(display: SetList, targets: Rows) -> Floats:
    """|O∩T|² / (|O| |T|), precision times recall, of each set on display, whatever was shown before."""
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


class Familiarity:
    """Familiarity to one target set over one session.

    A set's familiarity is the sum, over its target rows, of its precision / |T|. Each target row keeps
    the best precision it has been shown at and earns only the improvement, so showing it again is worthless.
    """

    def __init__(self, targets: Rows, *, counts_lists: bool = True) -> None:
        """Where lists of sets count for nothing, an agent in training learns to open what it finds."""
        self.targets, self._counts_lists = targets, counts_lists
        self.credit: Floats = np.zeros(len(targets))

    def gain(self, display: Display) -> float:
        improvement = np.maximum(self._precisions(display) - self.credit, 0)
        return float(improvement.sum()) / max(len(self.targets), 1)

    def record(self, display: Display) -> None:
        self.credit = np.maximum(self.credit, self._precisions(display))

    def _precisions(self, display: Display) -> Floats:
        counts = self._counts_lists or display.sets is None
        return precisions(display, self.targets) if counts else np.zeros(len(self.targets))
