"""The Gymnasium environment: each episode is one session on a dataset drawn at random."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

import gymnasium
from gymnasium import spaces

from atena_models.agents.agent import SESSION_STEPS, Actions, Situation
from atena_models.agents.policy import Action, Observation, Policy
from atena_models.engine.selection import Selection
from atena_models.engine.session import Session
from atena_models.rewards.reward import RewardModel, Scorer
from atena_parsers.column import Rows


@dataclass(frozen=True, eq=False)
class Dataset:
    whole: Selection
    targets: Sequence[Rows] = ()  # for familiarity: the rows of each planted incident
    visits: Counter[Hashable] = field(default_factory=Counter)  # for curiosity, across episodes
    counts_lists: bool = True  # see Familiarity


class ExplorationEnv(gymnasium.Env[Observation, Action]):
    """The policy supplies the encoding of displays and operations; its parameters play no part.

    An action that shows nothing new, or that means nothing, is penalised and leaves the display as it was.
    """

    def __init__(
        self,
        datasets: Sequence[Dataset],
        policy: Policy,
        reward: RewardModel,
        *,
        steps: int = SESSION_STEPS,
        paper_actions_share: float = 0.0,
    ) -> None:
        self.datasets, self.policy, self.reward = datasets, policy, reward
        self.steps, self.paper_actions_share = steps, paper_actions_share
        example, _ = self.reset(seed=0)
        boxes: dict[str, spaces.Space[Any]] = {k: spaces.Box(-1, 1, v.shape) for k, v in example.items()}
        self.observation_space = cast(spaces.Space[Observation], spaces.Dict(boxes))
        self.action_space = spaces.Dict(
            {name: spaces.Discrete(n) if n else spaces.Box(0, 1, ()) for name, n in policy.choices().items()}
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        dataset = self.datasets[int(self.np_random.integers(len(self.datasets)))]
        actions = Actions.PAPER if self.np_random.random() < self.paper_actions_share else Actions.ALL
        scorer = Scorer(
            self.reward,
            Session(dataset.whole),
            dataset.targets,
            dataset.visits,
            counts_lists=dataset.counts_lists,
        )
        self.situation = Situation(scorer, actions, self.steps)
        return self.policy.observe(self.situation), {}

    def step(self, action: Action) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        scorer = self.situation.scorer
        operation = self.policy.decode(self.situation, action)
        move = None if operation is None else scorer.session.preview(operation)
        is_wasted = move is None or move.flaw is not None
        reward = scorer.wasted() if move is None or is_wasted else scorer.make(move)
        self.situation = replace(self.situation, steps_left=self.situation.steps_left - 1)
        info = {"operation": operation, "components": reward.components, "wasted": is_wasted}
        return self.policy.observe(self.situation), reward.total, self.situation.steps_left <= 0, False, info
