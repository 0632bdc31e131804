from math import log, log2, sqrt, tanh

import numpy as np
import pytest

from atena_models.agents.catalog import shipped_reward
from atena_models.engine.syntax import parse
from atena_models.rewards.coherency import LabelModel
from atena_models.rewards.diversity import diversity
from atena_models.rewards.interestingness import compaction
from atena_models.rewards.reward import RewardModel, Scorer, Weights
from atena_models.rewards.voting import RULES
from tests.tables import plain_table, session_after

PLAIN = RewardModel(Weights(), LabelModel({}))


def hundred_rows():
    """Half of the rows are red, and all of those are round; the others are half round."""
    return plain_table(
        id=list(range(100)), colour=["red"] * 50 + ["blue"] * 50, shape=["round"] * 75 + ["square"] * 25
    )


def rewards(*operations, model=PLAIN, targets=()):
    scorer = Scorer(model, session_after(hundred_rows()), [np.array(rows) for rows in targets])
    return [scorer.make(scorer.session.preview(parse(operation))) for operation in operations]


def component(name, *operations, **options):
    return [reward.components[name] for reward in rewards(*operations, **options)]


def test_compaction_gain_follows_its_formula():
    assert component("interestingness", "group colour") == [
        pytest.approx(log(50) / log(100) * 3 / 4 * 99 / 119)
    ]


def test_compaction_peaks_for_a_few_groups():
    gains = {groups: compaction(10_000, groups) for groups in range(1, 10_001)}
    assert 3 <= max(gains, key=gains.get) <= 6
    assert gains[1] == gains[10_000] == 0


def test_deviation_is_kl_divergence_over_the_other_attributes():
    bits = 1.0 * log2(1.0 / 0.75)  # shape alone: colour is the filter and id is unique
    assert component("interestingness", "filter colour == red") == [
        pytest.approx(bits / (bits + 1) * 49 / 69)
    ]
    bits = 0.5 * log2(0.5 / 0.75) + 0.5 * log2(0.5 / 0.25)
    assert component("interestingness", "filter colour != red") == [
        pytest.approx(bits / (bits + 1) * 49 / 69)
    ]


def test_diversity_is_mean_euclidean_distance():
    earlier = np.zeros((2, 11))
    earlier[0, :2] = 0.3, 0.4
    earlier[1, 5] = 1
    assert diversity(np.zeros(11), earlier) == pytest.approx((0.5 + 1) / 2 / sqrt(2))


def test_diversity_is_measured_against_every_earlier_display():
    first, second = rewards("group colour", "filter shape == round")
    root = Scorer(PLAIN, session_after(hundred_rows())).root_vector
    distances = [np.linalg.norm(second.vector.scaled - earlier.scaled) for earlier in (root, first.vector)]
    assert second.components["diversity"] == pytest.approx(np.mean(distances) / sqrt(3))


def test_coherency_combines_the_votes():
    model = LabelModel(
        {"overview": 1.0, "readable_groups": 0.5, "too_deep": -9}, prior=0.1, slope=2, offset=-1
    )
    (reward,) = rewards("group colour", model=RewardModel(Weights(), model))
    assert [rule.name for rule in reward.votes] == ["overview", "readable_groups"]
    assert reward.components["coherency"] == pytest.approx(tanh((2 * 1.6 - 1) / 2))


def test_the_total_is_the_weighted_sum():
    weights = Weights(interestingness=2, diversity=3, coherency=5)
    (reward,) = rewards("group colour", model=RewardModel(weights, LabelModel({}, offset=1)))
    assert list(reward.components) == ["interestingness", "diversity", "coherency"]
    assert reward.total == pytest.approx(np.dot([2, 3, 5], list(reward.components.values())))


@pytest.mark.parametrize("operation", ["filter colour == green", "filter id >= 0", "group colour"])
def test_empty_unchanged_and_repeated_displays_lose(operation):
    assert rewards("group colour", "back", operation)[-1].total == -1


@pytest.mark.parametrize("gamed", ["filter id == 99", "group id"])
def test_gaming_the_shipped_reward_does_not_pay(gamed):
    honest, gaming = rewards("group colour", gamed, model=shipped_reward())
    assert gaming.total < honest.total / 10


def test_a_new_aggregate_earns_no_compaction_again():
    gains = component(
        "interestingness", "group colour", "group colour max id", "back", "back", "group colour min id"
    )
    assert gains[0] > 0
    assert gains[1:] == [0, 0, 0, 0]


def test_the_shipped_label_model_agrees_with_each_rule():
    log_odds = shipped_reward().label_model.log_odds
    assert {rule.name: log_odds[rule.name] > 0 for rule in RULES} == {
        rule.name: rule.verdict for rule in RULES
    }


def test_familiarity_is_precision_times_recall_and_cannot_be_farmed():
    steps = (
        "filter colour == blue",
        "group shape",
        "back",
        "filter id >= 60",
        "back",
        "back",
        "filter id >= 40",
    )
    gains = component("familiarity", *steps, targets=[range(80, 100)])
    assert gains == pytest.approx([20**2 / (50 * 20), 0, 0, 20 / 40 - 20 / 50, 0, 0, 0])


def test_curiosity_falls_with_visits():
    model = RewardModel(Weights(curiosity=1), LabelModel({}))
    first = Scorer(model, session_after(hundred_rows()))
    earned = []
    for _ in range(3):
        scorer = Scorer(model, session_after(hundred_rows()), visits=first.visits)
        earned.append(scorer.make(scorer.session.preview(parse("group shape"))).components["curiosity"])
    assert earned == [1, 1 / 2, 1 / 3]
