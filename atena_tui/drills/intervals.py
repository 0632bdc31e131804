"""95% confidence intervals for small samples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, variance

import numpy as np

CONFIDENCE = 0.95
_GRID_POINTS = 20_001


@dataclass(frozen=True)
class Estimate:
    value: float
    margin: float | None  # None where the results are too few or too alike to give one

    @property
    def bounds(self) -> tuple[float, float] | None:
        return None if self.margin is None else (self.value - self.margin, self.value + self.margin)


def t_critical(freedom: float) -> float:
    """Student's two-sided critical value. With t = sqrt(df) tan(a), the density is cos(a) ** (df - 1)."""
    angles = np.linspace(0, math.pi / 2, _GRID_POINTS)
    density = np.cos(angles) ** (freedom - 1)
    area = np.concatenate([[0], np.cumsum(density[1:] + density[:-1])])
    return math.sqrt(freedom) * math.tan(np.interp(CONFIDENCE * area[-1], area, angles))


def mean(values: Sequence[float]) -> Estimate:
    return Estimate(fmean(values), _margin(values))


def difference(first: Sequence[float], second: Sequence[float]) -> Estimate:
    """Of the means of two independent groups, by Welch's method."""
    return Estimate(fmean(first) - fmean(second), _margin(first, second))


def crossover(
    treated_first: Sequence[tuple[float, float]], treated_second: Sequence[tuple[float, float]]
) -> Estimate:
    """The treatment's effect, from each person's two rounds in order.

    Half the change between rounds is compared across the two groups, as Hills and Armitage do. That
    cancels each person's skill, and also practice and the scenarios' difficulty, which a paired test
    would mistake for the treatment whenever the groups differ in size.
    """
    one, other = ([(first - second) / 2 for first, second in g] for g in (treated_first, treated_second))
    return difference(one, other)


def _margin(*groups: Sequence[float]) -> float | None:
    if min(map(len, groups)) < 2:
        return None
    parts = [variance(group) / len(group) for group in groups]
    if sum(parts) < 1e-12:
        return None
    freedom = sum(parts) ** 2 / sum(part**2 / (len(g) - 1) for part, g in zip(parts, groups, strict=True))
    return t_critical(freedom) * math.sqrt(sum(parts))
