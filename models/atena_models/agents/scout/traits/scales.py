"""How a count or a spread becomes a number between 0 and 1."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atena_parsers.arrays import Ids

Numbers = NDArray[Any]
Named = Iterator[tuple[str, Numbers]]
PAUSE_SECONDS = 0.4


def scaled(counts: Numbers, largest: float) -> Numbers:
    """On a log scale, 0 for none and 1 from `largest` up."""
    return np.minimum(np.log1p(np.maximum(counts, 0), dtype=np.float32) / np.float32(np.log1p(largest)), 1)


def evenness(owners: Ids, values: Numbers, count: int) -> Numbers:
    """1 where an owner's values are all alike, falling with their spread; 0 with fewer than three."""
    sizes = np.bincount(owners, minlength=count)
    mean = np.bincount(owners, values, count) / np.maximum(sizes, 1)
    variance = np.maximum(np.bincount(owners, values * values, count) / np.maximum(sizes, 1) - mean**2, 0)
    return np.where((sizes >= 3) & (mean > 0), 1 / (1 + 3 * np.sqrt(variance) / np.maximum(mean, 1e-9)), 0.0)


def greatest(owners: Ids, values: Numbers, count: int) -> Numbers:
    """For each of `count` owners, its greatest value, or 0."""
    peaks = np.zeros(count, values.dtype)
    np.maximum.at(peaks, owners, values)
    return peaks
