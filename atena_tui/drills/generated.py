"""Scenarios made afresh from a seed, alone or as a comparable pair."""

import random
import secrets
from dataclasses import dataclass

from atena_models.scenarios import CATALOGUE, KINDS, Incident, Scenario, generate
from atena_parsers.errors import AtenaError
from atena_tui.drills.answers import Key
from atena_tui.drills.kinds import NONE, OTHER, kind_named
from atena_tui.drills.material import Material
from atena_tui.drills.recipe import FEWEST_PACKETS, MOST_PACKETS, Recipe

USUAL_CLEAN_CHANCE = 0.1
_MOST_DRAWS, _PAGE_ROWS = 8, 20


@dataclass(frozen=True)
class Level:
    packets: tuple[int, int]  # drawn, so that the count says nothing about the incident
    share: tuple[float, float]  # the incident's part of them


LEVELS = {
    "easy": Level((FEWEST_PACKETS, 15_000), (0.1, 0.3)),
    "medium": Level((30_000, 60_000), (0.02, 0.06)),
    "hard": Level((120_000, MOST_PACKETS), (0.002, 0.008)),
}


def generated(recipe: Recipe, count: int = 1) -> list[Material]:
    pool = list(dict.fromkeys(map(kind_named, recipe.kinds))) or list(KINDS)
    if OTHER in pool:
        raise AtenaError(f"the kind {OTHER!r} is for answer keys, and cannot be generated")
    seed = secrets.randbelow(10**9) if recipe.seed is None else recipe.seed
    dice, difficulty = random.Random(seed), recipe.difficulty or "easy"
    level = LEVELS[difficulty]
    packets = dice.randint(*level.packets)
    packets = recipe.packets or packets
    kinds = [dice.choice(pool)]
    while len(kinds) < count:
        kinds.append(dice.choice(_comparable(kinds[-1], pool, packets * level.share[0])))
    # Everyday traffic alone is not comparable with an incident, so a pair has it only on request.
    usual = USUAL_CLEAN_CHANCE * (count == 1 and not recipe.kinds)
    if dice.random() < (usual if recipe.clean_chance is None else recipe.clean_chance):
        kinds[dice.randrange(count)] = NONE
    materials = []
    for number, kind in enumerate(kinds, 1):
        scenario = _hiding(kind, packets, level, dice)
        # In an earlier debrief, the seed would give the later round away.
        story = f"Generated: {difficulty}" + f", seed {seed}" * (number == count)
        key = Key.of(next(iter(scenario.incidents), None), f"{story}.")
        materials.append(Material((scenario.pcap,), key, is_generated=True))
    return materials


def _hiding(kind: str, packets: int, level: Level, dice: random.Random) -> Scenario:
    for _ in range(_MOST_DRAWS):
        kinds = [kind] * (kind != NONE)
        scenario = generate(dice.getrandbits(48), kinds=kinds, packets=packets, share=level.share, tidy=True)
        if not any(_shows_at_once(incident, scenario) for incident in scenario.incidents):
            break
    return scenario


def _shows_at_once(incident: Incident, scenario: Scenario) -> bool:
    """Whether it takes up much of the table's first page, or the whole of its last."""
    head, tail = incident.rows[:_PAGE_ROWS], incident.rows[-_PAGE_ROWS:]
    if (head < _PAGE_ROWS).sum() > _PAGE_ROWS // 3:
        return True
    return bool(tail[-1] - tail[0] < _PAGE_ROWS and tail[-1] + 1 == len(scenario.table()))


def _comparable(first: str, pool: list[str], least_packets: float) -> list[str]:
    """Another kind, or the first debrief would give it away; and one that comes as large, or as small."""

    def stays_small(kind: str) -> bool:
        return kind == NONE or CATALOGUE[kind].packets.stop < 2 * least_packets

    others = [kind for kind in pool if kind != first] or pool
    return [kind for kind in others if stays_small(kind) == stays_small(first)] or others
