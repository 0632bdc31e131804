"""Drills for one user alone, kept in a private folder of the same format as a cohort's."""

import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from atena_models.storage import user_data_folder
from atena_tui.drills.drill import Drill
from atena_tui.drills.generated import generated
from atena_tui.drills.key_file import read_key
from atena_tui.drills.recipe import ASSISTED, MANUAL, Mode, Recipe
from atena_tui.drills.records import Attempt


@dataclass(frozen=True)
class Wish:
    recipe: Recipe
    key: Path | None = None
    mode: Mode | None = None


def practice_drill() -> Drill:
    folder = user_data_folder() / "practice"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            (draft := Path(scratch, "practice")).mkdir(0o700)
            Drill.create(draft, is_practice=True)
            with suppress(OSError):  # another terminal was quicker
                draft.rename(folder)
    return Drill(folder)


def practice_attempt(drill: Drill, trainee: str, wish: Wish, *, afresh: bool = False) -> Attempt:
    """The same command, or one with no options, takes an unfinished drill up again."""
    attempts, scenarios = drill.attempts(trainee), drill.scenarios()
    for attempt in reversed([attempt for attempt in attempts if not attempt.is_finished]):
        if afresh:
            drill.give_up(scenarios[attempt.scenario])
        elif wish == Wish(Recipe()) or scenarios[attempt.scenario].asked_as == repr(wish):
            return attempt
    if wish.key is None:
        (material,) = generated(wish.recipe)
    else:
        material = read_key(wish.key)
    played = [attempt.mode for attempt in attempts if attempt.is_finished]
    mode = wish.mode or min(ASSISTED, MANUAL, key=played.count)
    return drill.assign(trainee, drill.add(material, repr(wish)), mode)
