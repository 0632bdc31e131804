"""Diversity: how far a display's vector lies from those of the displays before it."""

import math

import numpy as np

from atena_models.engine.vector import FEATURES_AN_ATTRIBUTE, Floats


def diversity(vector: Floats, earlier: Floats) -> float:
    """Mean Euclidean distance, per root of the attribute count so that wide tables earn no more."""
    differences = earlier - vector
    distances = np.sqrt(np.einsum("ij,ij->i", differences, differences))
    attributes = max(len(vector) // FEATURES_AN_ATTRIBUTE, 1)
    return float(distances.sum()) / len(earlier) / math.sqrt(attributes)
