"""Network layers, written once over what numpy and torch share.

`xp` is either module. Training passes torch and tensors; an analyst's machine passes numpy and arrays.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = Any
Arrays = Mapping[str, Array]
Parameters = dict[str, NDArray[np.float32]]


def initial_layers(
    name: str, sizes: Sequence[int], rng: np.random.Generator, last_gain: float = 1.0
) -> Parameters:
    """He-initialised layers. A small `last_gain` starts a policy near uniform."""
    parameters = {}
    for index, (inputs, outputs) in enumerate(pairwise(sizes)):
        gain = last_gain if index == len(sizes) - 2 else 2**0.5
        matrix = rng.standard_normal((inputs, outputs)) * gain / inputs**0.5
        parameters[f"{name}.{index}.weight"] = matrix.astype(np.float32)
        parameters[f"{name}.{index}.bias"] = np.zeros(outputs, np.float32)
    return parameters


def relu(values: Array) -> Array:
    return values.clip(min=0)


def dense(parameters: Arrays, name: str, values: Array) -> Array:
    """Fully connected layers with ReLU between them, over the last axis."""
    index = 0
    while (layer := f"{name}.{index}") + ".weight" in parameters:
        inputs = relu(values) if index else values
        values = inputs @ parameters[f"{layer}.weight"] + parameters[f"{layer}.bias"]
        index += 1
    return values


def log_softmax(xp: Any, logits: Array) -> Array:
    shifted = logits - xp.amax(logits, axis=-1, keepdims=True)
    return shifted - xp.log(xp.exp(shifted).sum(axis=-1, keepdims=True))


def masked(logits: Array, allowed: Array) -> Array:
    """Rule choices out. The penalty is finite, so that a head with no choice left stays a distribution."""
    return logits + (allowed - 1) * 1e4
