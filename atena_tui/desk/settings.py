"""The options that only the terminal interface has."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

ModeName = Literal["manual", "partial", "full"]
USUAL_PACE = 2.0


@dataclass(frozen=True)
class Settings:
    mode: ModeName = "full"
    pace: float = USUAL_PACE  # seconds that each display stays while the agent plays
    ascii_only: bool = False
    resume: bool = False
    session: Path | None = None
