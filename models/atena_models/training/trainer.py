"""The training loop, with checkpoints."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from atena_models.agents.agent import CurvePoint
from atena_models.agents.layers import Parameters
from atena_models.agents.policy import Policy
from atena_models.agents.store import read_arrays, write_arrays
from atena_models.training.actor_critic import update
from atena_models.training.optimiser import Optimiser
from atena_models.training.rollout import Environment, Rollout, collect
from atena_models.training.settings import Settings
from atena_parsers.errors import AtenaError

CHECKPOINT_VERSION = 1
FINAL_PACE = 0.1
_STATE = "state"


class Trainer:
    def __init__(
        self,
        policy: Policy,
        make_environment: Callable[[], Environment],
        settings: Settings,
        parameters: Parameters | None = None,
    ) -> None:
        self.policy, self.settings = policy, settings
        self.environments = [make_environment() for _ in range(settings.environments)]
        start = parameters or policy.initial_parameters(np.random.default_rng(settings.seed))
        self.parameters = {name: array.copy() for name, array in start.items()}
        self.optimiser = Optimiser(self.parameters)
        self.curve: list[CurvePoint] = []

    @property
    def steps_done(self) -> int:
        return self.curve[-1].steps if self.curve else 0

    def run(self) -> Iterator[Rollout]:
        """Train to the end, yielding after each update."""
        while self.steps_done < self.settings.steps:
            # Seeded by position, so that a resumed run goes on as the first would have.
            rng = np.random.default_rng([self.settings.seed, len(self.curve)])
            rollout = collect(self.environments, self.policy, self.parameters, rng)
            pace = 1 - (1 - FINAL_PACE) * self.steps_done / self.settings.steps
            update(self.policy, self.optimiser, rollout, self.settings, pace, rng)
            self.curve.append(CurvePoint(self.steps_done + rollout.rewards.size, rollout.mean_return))
            yield rollout

    def save_checkpoint(self, path: Path) -> None:
        state = {"version": CHECKPOINT_VERSION, "curve": [[p.steps, p.mean_return] for p in self.curve]}
        write_arrays(
            path, {**self.parameters, **self.optimiser.moments(), _STATE: np.array(json.dumps(state))}
        )

    def load_checkpoint(self, path: Path) -> None:
        arrays = read_arrays(path)
        try:
            state = json.loads(str(arrays.pop(_STATE)))
            if state["version"] != CHECKPOINT_VERSION:
                raise AtenaError(
                    f"{path} has format version {state['version']!r}; upgrade atena-tui to resume"
                )
            for name, array in self.parameters.items():
                array[...] = arrays.pop(name)
            self.optimiser.restore(arrays)
            self.curve = [CurvePoint(int(steps), float(value)) for steps, value in state["curve"]]
        except (KeyError, TypeError, ValueError) as error:
            raise AtenaError(f"{path} is damaged, or is from another network: {error!r}") from None
