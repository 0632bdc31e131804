"""ATENA's display vector: what an agent sees of a display, and what diversity is measured on."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from atena_models.engine.display import Display
from atena_models.engine.selection import SAMPLE_ROWS, Selection
from atena_parsers.column import NULL
from atena_parsers.schema import ATTRIBUTES
from atena_parsers.table import Table

Floats = NDArray[np.float64]
MOST_ATTRIBUTES = 32
FEATURES_AN_ATTRIBUTE = 4
GROUPED, AGGREGATED = 1.0, 0.5
# Twice the sample, because `host` counts both ends of a row.
_COUNTS = np.arange(2 * SAMPLE_ROWS + 1)
_N_LOG_N = _COUNTS * np.log2(np.maximum(_COUNTS, 1))


def log_share(count: float, whole: float) -> float:
    """A count on a log scale from 0 to 1, which it reaches at `whole`."""
    return min(math.log1p(count) / math.log1p(max(whole, 1)), 1.0)


def core_attributes(table: Table) -> tuple[str, ...]:
    """The attributes of the vector: the twelve, or another table's own columns."""
    return tuple(ATTRIBUTES) if table.is_network else table.shown[:MOST_ATTRIBUTES]


@dataclass(frozen=True)
class Spread:
    """How one attribute's values fall in a selection's sample."""

    total: int
    entropy: float  # in bits, with null as one more value
    distinct: int
    nulls: int

    @property
    def varies(self) -> bool:
        return self.distinct + (self.nulls > 0) > 1

    @property
    def is_unique(self) -> bool:
        """Nearly one value a row, like a row number or a timestamp."""
        return self.distinct > 20 and self.distinct > 0.7 * (self.total - self.nulls)


def spread(selection: Selection, attr: str) -> Spread:
    return selection.remembered(_spread, attr)


def _spread(selection: Selection, attr: str) -> Spread:
    codes = selection.sampled(attr).codes
    counts, total = np.bincount(codes, minlength=1), len(codes)
    used = counts[counts > 0] if len(counts) > 4 * total else counts
    entropy = max(math.log2(total) - float(_N_LOG_N.take(used).sum()) / total, 0.0) if total else 0.0
    nulls = int(counts[NULL])
    return Spread(total, entropy, int(np.count_nonzero(used)) - (nulls > 0), nulls)


@dataclass(frozen=True)
class DisplayVector:
    attributes: tuple[str, ...]
    spreads: tuple[Spread, ...]
    states: tuple[float, ...]  # GROUPED, AGGREGATED or 0
    groups: int
    group_size_mean: float
    group_size_variance: float
    is_sampled: bool  # the spreads come from a sample of the display's rows
    scaled: Floats  # each number in 0..1: four an attribute, then the three on groups


def display_vector(display: Display) -> DisplayVector:
    selection, attributes = display.selection, core_attributes(display.table)
    spreads, described = selection.remembered(_described)
    aggregated = {attr for _, attr in display.grouping.aggregates}
    states = [GROUPED if a in display.grouping.keys else AGGREGATED * (a in aggregated) for a in attributes]
    groups, mean, variance = _group_sizes(display)
    scaled = np.empty(FEATURES_AN_ATTRIBUTE * len(attributes) + 3)
    by_attribute = scaled[:-3].reshape(-1, FEATURES_AN_ATTRIBUTE)
    by_attribute[:, :3], by_attribute[:, 3] = described, states
    scaled[-3:] = [log_share(n, len(selection.whole)) for n in (groups, mean, math.sqrt(variance))]
    is_sampled = len(selection) > SAMPLE_ROWS
    return DisplayVector(attributes, spreads, tuple(states), groups, mean, variance, is_sampled, scaled)


def _described(selection: Selection) -> tuple[tuple[Spread, ...], Floats]:
    spreads = tuple(spread(selection, attr) for attr in core_attributes(selection.table))
    rows = [(s.entropy, math.log2(1 + s.distinct), s.nulls / max(s.total, 1)) for s in spreads]
    return spreads, np.minimum(np.array(rows).reshape(-1, 3) / selection.whole.remembered(_scales), 1)


def _scales(whole: Selection) -> Floats:
    """The most bits that an attribute could have. A share needs no scaling."""
    bits = [math.log2(1 + max(len(whole.sample_for(attr)), 1)) for attr in core_attributes(whole.table)]
    return np.array([(most, most, 1) for most in bits]).reshape(-1, 3)


def _group_sizes(display: Display) -> tuple[int, float, float]:
    if display.sets is not None:
        sizes = display.sets.sizes.astype(np.intp)
    else:
        sizes = np.empty(0, np.intp) if display.groups is None else display.groups.sizes
    if not len(sizes):
        return 0, 0.0, 0.0
    mean = int(sizes.sum()) / len(sizes)
    return len(sizes), mean, max(int(sizes @ sizes) / len(sizes) - mean**2, 0.0)
