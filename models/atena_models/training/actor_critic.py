"""One update of the actor and the critic, by PPO or by A2C."""

import numpy as np
import torch

from atena_models.agents.heads import log_probability_and_entropy
from atena_models.agents.layers import Arrays
from atena_models.agents.policy import Policy
from atena_models.training.optimiser import Optimiser
from atena_models.training.rollout import Rollout, advantages
from atena_models.training.settings import Settings


def update(
    policy: Policy,
    optimiser: Optimiser,
    rollout: Rollout,
    settings: Settings,
    pace: float,
    rng: np.random.Generator,
) -> None:
    """A2C is the case of one pass over the whole rollout: the ratio is then 1 and clipping does nothing.

    `pace` scales the learning rate and the entropy bonus.
    """
    advantage = advantages(rollout.rewards, rollout.values, settings.discount, settings.gae_lambda)
    targets = {
        "return": advantage + rollout.values,
        "advantage": (advantage - advantage.mean()) / (advantage.std() + 1e-8),
        "log_probability": rollout.log_probabilities,
    }
    epochs, minibatches = (settings.epochs, settings.minibatches) if settings.algorithm == "ppo" else (1, 1)
    for _ in range(epochs):
        for chosen in np.array_split(rng.permutation(advantage.size), minibatches):
            batch = [_tensors(arrays, chosen) for arrays in (rollout.observations, rollout.actions, targets)]
            loss = _loss(policy, optimiser.tensors, settings, pace, *batch)
            optimiser.step(loss, settings.learning_rate * pace, settings.largest_gradient)


def _tensors(arrays: Arrays, chosen: np.ndarray) -> Arrays:
    return {name: torch.from_numpy(a.reshape(-1, *a.shape[2:])[chosen]) for name, a in arrays.items()}


def _loss(
    policy: Policy,
    parameters: Arrays,
    settings: Settings,
    pace: float,
    observations: Arrays,
    actions: Arrays,
    targets: Arrays,
) -> torch.Tensor:
    output = policy.forward(torch, parameters, observations)
    log_probability, entropy = log_probability_and_entropy(torch, output.heads, actions)
    ratio = torch.exp(log_probability - targets["log_probability"])
    clipped = ratio.clip(1 - settings.clip, 1 + settings.clip)
    gain = torch.minimum(ratio * targets["advantage"], clipped * targets["advantage"]).mean()
    value_error = torch.nn.functional.mse_loss(output.value, targets["return"])
    loss: torch.Tensor = (
        settings.value_weight * value_error - gain - settings.entropy_bonus * pace * entropy.mean()
    )
    return loss
