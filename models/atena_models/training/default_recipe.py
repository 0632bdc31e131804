"""How the default agent is trained: first its judge, on labelled leads, and then its policy, by PPO."""

from collections.abc import Iterable, Iterator

import numpy as np

from atena_models.agents.policy import Policy
from atena_models.agents.scout.agent import DISCOUNT
from atena_models.agents.scout.policy import ScoutPolicy
from atena_models.engine.selection import Selection
from atena_models.rewards.reward import Weights
from atena_models.scenarios import CATALOGUE, generate
from atena_models.training.datasets import generated, training_seeds, view_for
from atena_models.training.environment import Dataset
from atena_models.training.excerpts import Labelled, Truth, excerpt
from atena_models.training.judge_examples import Examples, examples_from, feature_names
from atena_models.training.judge_fit import fit_judge
from atena_models.training.plain_tables import plain_table
from atena_models.training.recipe import Material, Recipe
from atena_models.training.settings import Settings

SCENARIOS_A_DATASET = 25  # the policy needs far fewer tables than the judge
PLAIN_SHARE = 0.12
OWN_SHARE = 0.25  # of the examples and episodes, when a team gives its own files
ADAPTING_PACE = 0.2
LARGE_EVERY, LARGE_PACKETS = 150, 150_000
QUIET_KINDS = (
    *("exploit", "arp_spoofing", "beaconing") * 3,
    *("redirect_chain", "dns_tunnel", "port_scan", "password_guessing") * 2,
    *(
        "injection",
        "lateral_movement",
        "exfiltration",
        "os_fingerprinting",
        "icmp_tunnel",
        "generated_domains",
    ),
    *("name_poisoning", "rogue_dhcp", "dns_spoofing", "session_hijacking", "malformed_packets"),
)
EXCERPTS = 2


def untrained_policy() -> ScoutPolicy:
    return ScoutPolicy(feature_names(), [kind.title for kind in CATALOGUE.values()])


def labelled_tables(seed: int) -> list[Labelled]:
    """One scenario, whole and in excerpts."""
    rng = np.random.default_rng(seed)
    if seed % LARGE_EVERY == 0:  # where even innocent hosts have great numbers
        scenario = generate(seed, packets=LARGE_PACKETS)
    elif seed % 2:  # small, so cheap: more practice on what is hard to tell from everyday traffic
        kinds = [str(rng.choice(QUIET_KINDS))] if rng.random() < 0.75 else []
        scenario = generate(seed, kinds=kinds, packets=int(150 * 20 ** rng.random()))
    else:
        scenario = generate(seed)
    whole = Labelled.of(scenario, view_for(scenario, seed))
    return [whole, *filter(None, (excerpt(whole, rng) for _ in range(EXCERPTS)))]


def examples_for(policy: ScoutPolicy, tables: Iterable[Labelled]) -> list[Examples]:
    return [part for table in tables if (part := examples_from(table, policy.features, policy.kinds))]


def _prepare(material: Material) -> tuple[Policy, list[Dataset]]:
    start = material.start.policy if material.start else untrained_policy()
    assert isinstance(start, ScoutPolicy)
    own = list(_own_datasets(material))
    policy = start.with_judge(material.checkpoint or _judge_parameters(start, material, own))
    count = max(material.scenarios // SCENARIOS_A_DATASET, 1)
    # Not the judge's own scenarios: on those it is surer than it will ever be again.
    seeds = training_seeds(material.seed, material.scenarios + count)[-count:]
    datasets = list(
        material.track(generated(seeds, with_targets=True), count, "Generating sessions' scenarios")
    )
    datasets += [Dataset(Selection.of(plain_table(seed))) for seed in seeds[: int(PLAIN_SHARE * count)]]
    return policy, datasets + own * _repeats(len(datasets), len(own))


def _own_datasets(material: Material) -> Iterator[Dataset]:
    """A team's files stand for its everyday traffic. In a saved session, the marked rows are the incident."""
    yield from (Dataset(Selection.of(table)) for table in material.tables)
    for exploration in material.sessions:
        if exploration.marks:
            yield Dataset(Selection.of(exploration.table), [np.array(sorted(exploration.marks))])


def _judge_parameters(policy: ScoutPolicy, material: Material, own: list[Dataset]) -> dict[str, np.ndarray]:
    seeds = training_seeds(material.seed, material.scenarios)
    tracked = material.track(seeds, len(seeds), "Generating the judge's scenarios")
    parts = examples_for(policy, (table for seed in tracked for table in labelled_tables(seed)))
    own_parts = examples_for(policy, (Labelled(d.whole.table, tuple(map(Truth, d.targets))) for d in own))
    examples = Examples.joined(parts + own_parts * _repeats(len(parts), len(own_parts)))
    pace = 1.0 if material.start is None else ADAPTING_PACE
    return fit_judge(policy.judge, examples, material.seed, pace=pace, track=material.track).parameters


def _repeats(generated_count: int, own_count: int) -> int:
    return max(int(OWN_SHARE * generated_count / max(own_count, 1)), 1)


DEFAULT = Recipe(
    "Finds the incident: ranks leads by predicted familiarity, walks through them, and gives findings.",
    Settings(steps=250_000, discount=DISCOUNT, learning_rate=2e-3, paper_actions_share=0.2),
    Weights(interestingness=0.5, diversity=0.5, familiarity=6.0, curiosity=0.1),
    scenarios=10_000,
    prepare=_prepare,
)
