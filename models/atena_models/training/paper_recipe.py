"""How the `paper` agent is trained. The figures come from benchmarks/sweep.py."""

from atena_models.agents.paper import PaperPolicy
from atena_models.agents.policy import Policy
from atena_models.engine.selection import Selection
from atena_models.engine.vector import core_attributes
from atena_models.rewards.reward import Weights
from atena_models.training.datasets import generated, training_seeds
from atena_models.training.environment import Dataset
from atena_models.training.recipe import Material, Recipe
from atena_models.training.settings import Settings


def _prepare(material: Material) -> tuple[Policy, list[Dataset]]:
    """On the user's files alone if there are any, as the paper trains on the datasets at hand."""
    if material.tables:
        datasets = [Dataset(Selection.of(table)) for table in material.tables]
    else:
        scenarios = generated(training_seeds(material.seed, material.scenarios))
        datasets = list(material.track(scenarios, material.scenarios, "Generating scenarios"))
    slots = max(len(core_attributes(dataset.whole.table)) for dataset in datasets)
    return PaperPolicy(slots) if material.start is None else material.start.policy, datasets


PAPER = Recipe(
    "ATENA as published: PPO on interestingness, diversity and coherency. Gives no findings.",
    Settings(steps=400_000, learning_rate=1e-3, entropy_bonus=0.05),
    Weights(interestingness=2.0),
    scenarios=300,
    prepare=_prepare,
)
