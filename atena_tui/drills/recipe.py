"""What kind of drill to generate. Importing this loads nothing heavy."""

from dataclasses import dataclass
from typing import Literal

Difficulty = Literal["easy", "medium", "hard"]
Mode = Literal["manual", "assisted"]
MANUAL: Mode = "manual"
ASSISTED: Mode = "assisted"
MODES = MANUAL, ASSISTED
FEWEST_PACKETS, MOST_PACKETS = 8_000, 200_000


@dataclass(frozen=True)
class Recipe:
    """Whatever is left out is drawn."""

    kinds: tuple[str, ...] = ()  # to draw from
    difficulty: Difficulty | None = None
    packets: int | None = None
    clean_chance: float | None = None  # that a scenario has no incident
    seed: int | None = None
