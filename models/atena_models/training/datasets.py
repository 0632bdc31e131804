"""The tables that agents train on."""

from collections.abc import Iterable, Iterator

from atena_models.engine.selection import Selection
from atena_models.scenarios import VIEWS, Scenario, generate
from atena_models.training.environment import Dataset
from atena_models.training.excerpts import FEWEST_ROWS

# Benchmarks draw scenarios below this seed, and training never does.
FIRST_TRAINING_SEED = 1_000_000


def training_seeds(seed: int, count: int) -> range:
    first = FIRST_TRAINING_SEED * (seed + 1)
    return range(first, first + count)


def view_for(scenario: Scenario, seed: int) -> str:
    """Most scenarios are seen as packets; the others in turn as the poorer views of logs."""
    turn = seed % 13  # a prime, so that no other choice by seed keeps step with it
    return VIEWS[turn if turn < len(VIEWS) and len(scenario.table(VIEWS[turn])) >= FEWEST_ROWS else 0]


def generated(seeds: Iterable[int], *, with_targets: bool = False) -> Iterator[Dataset]:
    for seed in seeds:
        view = view_for(scenario := generate(seed), seed)
        yield Dataset(Selection.of(scenario.table(view)), scenario.truth(view) if with_targets else ())
