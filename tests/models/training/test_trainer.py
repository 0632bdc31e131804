from dataclasses import replace

import gymnasium
import numpy as np
import pytest

from atena_models.agents.heads import Categorical, Gaussian
from atena_models.agents.layers import dense, initial_layers
from atena_models.agents.policy import Output
from atena_models.training.rollout import advantages
from atena_models.training.settings import Settings
from atena_models.training.trainer import Trainer


class Signals(gymnasium.Env):
    """Name the signal that is lit and, for signal 0 alone, also aim a number at 0.8. At best 3 an episode."""

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.left = 3
        return self.light(), {}

    def light(self):
        self.signal = self.np_random.integers(3)
        return {"state": np.eye(3, dtype=np.float32)[self.signal]}

    def step(self, action):
        reward = float(action["name"] == self.signal)
        if action["name"] == 0:
            reward -= abs(action["aim"] - 0.8) / 2
        self.left -= 1
        return self.light(), reward, self.left == 0, False, {}


class SignalPolicy:
    def initial_parameters(self, rng):
        return initial_layers("net", [3, 16, 6], rng, last_gain=0.01)

    def forward(self, xp, parameters, observations):
        out = dense(parameters, "net", observations["state"])
        aim = Gaussian(out[:, 3], 2 * xp.tanh(out[:, 4]) - 1.5, when=("name", (0,)))
        return Output({"name": Categorical(out[:, :3]), "aim": aim}, out[:, 5])


SETTINGS = Settings(steps=8000, environments=32, learning_rate=0.01, gae_lambda=0.0)


def trained(settings):
    trainer = Trainer(SignalPolicy(), Signals, settings)
    list(trainer.run())
    return trainer


@pytest.mark.parametrize("settings", [SETTINGS, replace(SETTINGS, algorithm="a2c", steps=24_000)])
def test_the_toy_task_is_learned(settings):
    curve = trained(settings).curve
    assert curve[0].mean_return < 1.3
    assert curve[-1].mean_return > 2.85


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path):
    settings = replace(SETTINGS, steps=600)
    first = Trainer(SignalPolicy(), Signals, settings)
    next(first.run())
    first.save_checkpoint(tmp_path / "checkpoint.npz")
    resumed = Trainer(SignalPolicy(), Signals, settings)
    resumed.load_checkpoint(tmp_path / "checkpoint.npz")
    list(resumed.run())

    unbroken = trained(settings)
    assert resumed.curve == unbroken.curve != trained(replace(settings, seed=1)).curve
    np.testing.assert_array_equal(resumed.parameters["net.0.weight"], unbroken.parameters["net.0.weight"])


def test_advantages_follow_the_formula():
    rewards, values = np.array([[1.0], [2.0], [3.0]]), np.array([[0.5], [1.0], [4.0]])
    errors = [1 + 0.9 * 1 - 0.5, 2 + 0.9 * 4 - 1, 3 - 4]
    expected = [errors[0] + 0.45 * errors[1] + 0.45**2 * errors[2], errors[1] + 0.45 * errors[2], errors[2]]
    assert advantages(rewards, values, discount=0.9, gae_lambda=0.5).ravel() == pytest.approx(expected)
