import math

import numpy as np
import pytest
import torch

from atena_models.agents.heads import Categorical, Gaussian, log_probability_and_entropy, sample


def heads(array):
    """A kind with odds 1:3; kind 1 takes a parameter, and parameter 0 takes a number."""
    return {
        "kind": Categorical(array([[0.0, math.log(3)]] * 3)),
        "parameter": Categorical(array([[0.0] * 4] * 3), when=("kind", (1,))),
        "number": Gaussian(array([0.5] * 3), array([math.log(2)] * 3), when=("parameter", (0,))),
    }


@pytest.mark.parametrize(("xp", "array"), [(np, np.array), (torch, torch.tensor)])
def test_only_the_heads_that_an_action_uses_count(xp, array):
    actions = {"kind": array([0, 1, 1]), "parameter": array([0, 2, 0]), "number": array([9.0, 9.0, 2.5])}
    log_probability, entropy = log_probability_and_entropy(xp, heads(array), actions)
    density = math.exp(-0.5) / (2 * math.sqrt(math.tau))
    assert np.exp(log_probability.tolist()) == pytest.approx([1 / 4, 3 / 16, 3 / 16 * density], rel=1e-5)
    assert float(entropy[1] - entropy[0]) == pytest.approx(math.log(4), rel=1e-5)


def test_samples_follow_the_distributions():
    drawn = sample(
        {name: head.repeated(2000) for name, head in heads(np.array).items()}, np.random.default_rng(0)
    )
    assert drawn["kind"].mean() == pytest.approx(0.75, abs=0.02)
    assert (drawn["number"].mean(), drawn["number"].std()) == pytest.approx((0.5, 2), abs=0.08)


def test_a_head_can_depend_on_an_earlier_choice():
    copying = np.where(np.eye(2), 0.0, -1e4)[None].repeat(100, axis=0)
    pair = {"first": Categorical(np.zeros((100, 2))), "second": Categorical(copying, given="first")}
    drawn = sample(pair, np.random.default_rng(0))
    assert set(drawn["first"]) == {0, 1}
    assert (drawn["first"] == drawn["second"]).all()
