"""Seeded draws in the shapes that traffic takes."""

import math
import random
from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

T = TypeVar("T")


class Dice(random.Random):
    """Single draws come from `random`, which is quicker at them; `arrays` draws many at once."""

    def __init__(self, seed: int) -> None:
        # Seeding by text keeps -1 apart from 1.
        super().__init__(str(seed))
        self.arrays = np.random.default_rng(self.getrandbits(64))

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def between(self, low: int, high: int) -> int:
        """A whole number, both ends included."""
        return low + int(self.random() * (high - low + 1))

    def scale(self, low: float, high: float) -> float:
        """A number whose order of magnitude is uniform."""
        return low * math.pow(high / low, self.random())

    def count(self, low: int, high: int) -> int:
        """A whole number whose order of magnitude is uniform, at most `high`."""
        return min(high, int(self.scale(low, max(low, high) + 1)))

    def around(self, value: float, spread: float) -> float:
        """`value`, off by up to the share `spread` either way."""
        return value * (1 + spread * (2 * self.random() - 1))

    def pick(self, *options: T) -> T:
        return options[int(self.random() * len(options))]

    def weighted(self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def popular(self, options: Sequence[T]) -> T:
        """An option, the earlier ones far more often, as in Zipf's law."""
        return options[int((len(options) + 1) ** self.random()) - 1]

    def some(self, options: Sequence[T], most: int) -> list[T]:
        return self.sample(options, min(most, len(options)))

    def text(self, alphabet: str, length: int) -> str:
        return "".join(self.choices(alphabet, k=length))

    def hex(self, length: int) -> str:
        return f"{self.getrandbits(4 * length):0{length}x}"
