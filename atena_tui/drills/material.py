"""A scenario that is ready to be stored: its data, its brief and its key."""

from dataclasses import dataclass, field
from pathlib import Path

from atena_models.exploration.reading import Reading
from atena_tui.drills.answers import Key

USUAL_BRIEF = "A sensor recorded this traffic. Nobody has looked at it yet."


@dataclass(frozen=True)
class Material:
    data: tuple[bytes | Path, ...] = field(repr=False)
    key: Key
    brief: str = USUAL_BRIEF
    is_generated: bool = False
    reading: Reading = field(default_factory=Reading)
    warnings: tuple[str, ...] = ()  # the reader's, for the lead
