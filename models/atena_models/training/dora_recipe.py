"""How the `dora` agent is trained.

The agent sees an episode's first set of targets, which stands for an analyst's lead: a part of an
incident. It is also paid, unseen, for the whole incident and for any second incident of the same kind,
so that going on to what resembles the lead pays too.
"""

from collections import Counter
from collections.abc import Hashable, Iterator

import numpy as np

from atena_models.agents.dora import DoraPolicy
from atena_models.agents.dora.cells import facetable
from atena_models.agents.policy import Policy
from atena_models.engine.operations import Filter
from atena_models.engine.selection import Selection
from atena_models.engine.sets.facet import facet
from atena_models.rewards.reward import Weights
from atena_models.scenarios import KINDS, generate
from atena_models.training.datasets import training_seeds, view_for
from atena_models.training.environment import Dataset
from atena_models.training.recipe import Material, Recipe
from atena_models.training.settings import Settings
from atena_parsers.column import Rows

PACKETS = 2000
LEADS_A_FILE = 40
_NO_ROWS = np.empty(0, np.intp)


def scenario_rows(seed: int, incidents: int, view: str | None = None) -> tuple[Selection, tuple[Rows, ...]]:
    """A small scenario and the rows of its incidents, all of one kind. The seeds take the kinds in turn.

    Every fourth also has a sweep, to give so many addresses that a facet lists subnets.
    """
    kinds = [KINDS[seed % len(KINDS)]] * incidents
    if seed % 4:
        scenario = generate(seed, kinds=kinds, packets=PACKETS, share=(0.02, 0.5))
    else:
        scenario = generate(seed, kinds=[*kinds, "ping_sweep"], packets=2 * PACKETS, share=(0.5, 0.7))
    view = view or view_for(scenario, seed)
    return Selection.of(scenario.table(view)), scenario.truth(view)[:incidents]


def scattered(incident: Rows, rng: np.random.Generator) -> Rows:
    """Rows from all over an incident, as alerts or marks would be."""
    count = max(round(len(incident) * rng.uniform(0.05, 0.4)), 1)
    return np.sort(rng.choice(incident, count, replace=False))


def concentrated(whole: Selection, incident: Rows, rng: np.random.Generator) -> Rows:
    """The incident's rows that have one value, or that lie in one window of time."""
    attrs = whole.remembered(facetable)
    if not attrs:
        return incident
    part = Selection(whole.table, whole.conditions, incident, whole)
    sets = facet(part, (attrs[int(rng.integers(len(attrs)))],))
    places, holders = sets.members(incident)
    return np.sort(incident[places[holders == rng.choice(holders)]])


def indicated(whole: Selection, rows: Rows, rng: np.random.Generator) -> Rows:
    """All that one sender of these rows took part in, as a list of indicators would give."""
    senders = whole.table.column("src_ip")
    return whole.where(Filter("host", "==", senders.dictionary.text(senders.codes[rng.choice(rows)]))).rows


def _dataset(whole: Selection, visits: Counter[Hashable], *targets: Rows) -> Dataset:
    return Dataset(whole, targets, visits, counts_lists=False)


def _datasets_of_scenario(seed: int) -> list[Dataset]:
    rng, visits = np.random.default_rng(seed), Counter[Hashable]()
    whole, (incident, *others) = scenario_rows(seed, int(rng.choice([1, 2, 2])))
    if not len(incident):
        return []
    leads = [scattered(incident, rng), indicated(whole, incident, rng), _NO_ROWS]
    leads += [concentrated(whole, incident, rng) for _ in range(2)]
    # A lead may be a false one: any host, or a part of its rows.
    innocent = [
        indicated(whole, whole.rows, rng),
        concentrated(whole, indicated(whole, whole.rows, rng), rng),
    ]
    false = [_dataset(whole, visits, lead) for lead in innocent]
    return [*(_dataset(whole, visits, lead, incident, *others) for lead in leads), *false]


def _datasets_of_file(whole: Selection, rng: np.random.Generator) -> Iterator[Dataset]:
    """A file has no known incident, so the rows with some two values stand in for one."""
    visits = Counter[Hashable]()
    for _ in range(LEADS_A_FILE):
        sought = concentrated(whole, concentrated(whole, whole.rows, rng), rng)
        yield _dataset(whole, visits, scattered(sought, rng), sought)


def _prepare(material: Material) -> tuple[Policy, list[Dataset]]:
    rng, seeds = np.random.default_rng(material.seed), training_seeds(material.seed, material.scenarios)
    datasets = [d for table in material.tables for d in _datasets_of_file(Selection.of(table), rng)]
    for seed in material.track(seeds, material.scenarios, "Generating scenarios"):
        datasets += _datasets_of_scenario(seed)
    return DoraPolicy() if material.start is None else material.start.policy, datasets


DORA = Recipe(
    "DORA: splits, widens and compares sets to steer toward your targets. Gives no findings.",
    Settings(
        steps=200_000,
        discount=0.9,
        environments=64,
        learning_rate=3e-3,
        entropy_bonus=0.01,
        paper_actions_share=0,
    ),
    Weights(interestingness=0.1, diversity=0.2, coherency=0.1, familiarity=0.9, curiosity=0.1),
    scenarios=216,
    prepare=_prepare,
)
