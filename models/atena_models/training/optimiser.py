"""Adam over plain arrays."""

from collections.abc import Mapping
from typing import Any

import torch

from atena_models.agents.layers import Parameters


class Optimiser:
    """The tensors share memory with `parameters`, so numpy sees every update at once."""

    def __init__(self, parameters: Parameters, weight_decay: float = 0.0) -> None:
        torch.set_num_threads(1)  # these networks are too small to gain from threads
        self.tensors = {name: torch.from_numpy(array).requires_grad_() for name, array in parameters.items()}
        self._adam = torch.optim.AdamW(self.tensors.values(), eps=1e-5, weight_decay=weight_decay)

    def step(self, loss: torch.Tensor, learning_rate: float, largest_gradient: float) -> None:
        self._adam.param_groups[0]["lr"] = learning_rate
        self._adam.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(self.tensors.values(), largest_gradient)
        self._adam.step()

    def moments(self) -> dict[str, Any]:
        states = {name: self._adam.state[tensor] for name, tensor in self.tensors.items()}
        return {
            f"{name}:{key}": value.numpy() for name, state in states.items() for key, value in state.items()
        }

    def restore(self, moments: Mapping[str, Any]) -> None:
        for label, array in moments.items():
            name, key = label.split(":")
            self._adam.state[self.tensors[name]][key] = torch.from_numpy(array)
