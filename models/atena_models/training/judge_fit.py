"""Teach the judge to predict familiarity."""

from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from atena_models.agents.layers import Arrays
from atena_models.agents.scout.judge import Judge, opinion
from atena_models.training.judge_examples import UNKNOWN, Examples
from atena_models.training.optimiser import Optimiser
from atena_models.training.recipe import Track, untracked

ROUNDS, BATCHES, BATCH = 12, 600, 384
LEARNING_RATE = 3e-3
INNOCENTS_AN_INCIDENT = 3
WEIGHT_DECAY = 0.1
# Real traffic differs from the generator's, so no one feature is left to be relied on.
NOISE, SWAPPED_SHARE = 0.04, 0.1


def fit_judge(
    start: Judge, examples: Examples, seed: int, *, pace: float = 1.0, track: Track = untracked
) -> Judge:
    """`pace` scales the length and the learning rate, for adapting a judge that is already trained."""
    judge = replace(start, parameters={name: array.copy() for name, array in start.parameters.items()})
    optimiser, rng = Optimiser(judge.parameters, WEIGHT_DECAY), np.random.default_rng(seed)
    torch.manual_seed(seed)
    batches = max(int(BATCHES * pace), 1)
    for round_ in track(range(ROUNDS), ROUNDS, "Fitting the judge"):
        drawn = rng.choice(len(examples.kinds), (batches, judge.members, BATCH), p=_chances(judge, examples))
        for index, by_member in enumerate(drawn):
            loss = torch.stack(
                [_loss(optimiser.tensors, m, examples, rows) for m, rows in enumerate(by_member)]
            ).sum()
            left = 1 - (round_ * batches + index) / (ROUNDS * batches)
            optimiser.step(loss, LEARNING_RATE * pace * left, largest_gradient=5.0)
    return judge


def _chances(judge: Judge, examples: Examples) -> NDArray[np.float64]:
    """Most leads are plainly innocent. Draw the incidents, and above all what is still judged wrongly."""
    chunks = np.array_split(examples.features, len(examples.features) // 50_000 + 1)
    guesses = np.concatenate(
        [np.stack(judge.assess(chunk.astype(np.float32))[:2]) for chunk in chunks], axis=1
    )
    familiarity, suspicion = guesses.astype(np.float64)
    error = np.abs(familiarity - examples.familiarity)
    innocent = np.where(examples.familiarity == 0, 0.01 + suspicion, 0)
    touching = np.where(examples.familiarity > 0, (0.2 + examples.familiarity) * (0.2 + error), 0)
    return _shares(INNOCENTS_AN_INCIDENT * _shares(innocent) + _shares(touching))


def _shares(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    return weights / max(float(weights.sum()), 1e-9)


def _loss(parameters: Arrays, member: int, examples: Examples, rows: NDArray[np.intp]) -> torch.Tensor:
    features, familiarity, hostility, roles, kinds = (
        torch.from_numpy(a[rows]) for a in vars(examples).values()
    )
    features = features.float()
    swapped = torch.where(torch.rand(features.shape) < SWAPPED_SHARE, features.roll(1, 0), features)
    guess = opinion(parameters, member, swapped + NOISE * torch.randn(features.shape))
    error, told = functional.binary_cross_entropy_with_logits, kinds != UNKNOWN
    details = functional.cross_entropy(guess.kinds[told], kinds[told], reduction="sum")
    details = details + error(guess.roles[told], roles[told], reduction="sum")
    return error(guess.familiarity, familiarity) + error(guess.hostility, hostility) + details / len(rows)
