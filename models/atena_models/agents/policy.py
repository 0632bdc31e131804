"""A policy is an architecture. With trained parameters it becomes an agent."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from atena_models.agents.agent import Agent, Proposal, Situation
from atena_models.agents.heads import Heads, sample
from atena_models.agents.layers import Array, Arrays, Parameters
from atena_models.engine.operations import Operation

Observation = dict[str, NDArray[np.float32]]
Action = Mapping[str, Any]
DRAWS = 256
# Where all that a policy favours has been shown, it is asked again with more noise.
TEMPERATURES = (1.0, 3.0, 30.0)


@dataclass(frozen=True)
class Output:
    heads: Heads
    value: Array


def stacked(observations: Sequence[Observation]) -> Observation:
    return {name: np.stack([observation[name] for observation in observations]) for name in observations[0]}


class Policy(ABC):
    """Subclasses are dataclasses whose fields, stored as JSON, fix the shapes of their parameters."""

    architecture: ClassVar[str]
    __dataclass_fields__: ClassVar[dict[str, Any]]

    @abstractmethod
    def initial_parameters(self, rng: np.random.Generator) -> Parameters: ...

    @abstractmethod
    def choices(self) -> dict[str, int | None]:
        """The number of choices of each head; None for a continuous one."""

    @abstractmethod
    def observe(self, situation: Situation) -> Observation:
        """Arrays of fixed shapes, with every number between -1 and 1."""

    @abstractmethod
    def forward(self, xp: Any, parameters: Arrays, observations: Arrays) -> Output:
        """Run the network on a batch of observations."""

    @abstractmethod
    def decode(self, situation: Situation, action: Action) -> Operation | None:
        """The operation that one action stands for, if it stands for any."""

    def fixed_parameters(self) -> Parameters:
        """Those that were fitted beforehand, and that the trainer only carries along."""
        return {}


@dataclass(kw_only=True)
class LearnedAgent(Agent):
    policy: Policy
    parameters: Parameters = field(repr=False)

    def evaluate(self, situation: Situation) -> Output:
        return self.policy.forward(np, self.parameters, stacked([self.policy.observe(situation)]))

    def propose(self, situation: Situation, rng: np.random.Generator) -> Iterator[Proposal]:
        heads = {name: head.repeated(DRAWS) for name, head in self.evaluate(situation).heads.items()}
        probabilities: Counter[Operation] | None = None
        for temperature in TEMPERATURES:
            drawn = self._draw(situation, heads, rng, temperature)
            probabilities = drawn if probabilities is None else probabilities
            kinds = Counter(type(operation) for operation in drawn.elements())
            # The kind comes first: BACK has no parameters to share its probability with.
            for operation in sorted(drawn, key=lambda o: (-kinds[type(o)], -drawn[o])):
                yield Proposal(operation, probabilities[operation] / DRAWS)

    def _draw(
        self, situation: Situation, heads: Heads, rng: np.random.Generator, temperature: float
    ) -> Counter[Operation]:
        drawn = Counter[Operation]()
        actions = zip(*(chosen.tolist() for chosen in sample(heads, rng, temperature).values()), strict=True)
        for choices, times in Counter(actions).items():
            if operation := self.policy.decode(situation, dict(zip(heads, choices, strict=True))):
                drawn[operation] += times
        return drawn
