import numpy as np
import pytest

from atena_models.agents.catalog import find_agent
from atena_models.exploration.exploration import Exploration
from atena_models.rewards.familiarity import Familiarity
from tests.tables import plain_table

TARGETS = np.array([0, 1, 2, 10])


def exploration():
    table = plain_table(kind=["a"] * 10 + ["b"] * 6 + ["c"] * 4, name=[f"n{row}" for row in range(20)])
    return Exploration(table, find_agent("random"), targets=[TARGETS])


def earned(*operations):
    explored = exploration()
    return [explored.apply(operation).reward.components["familiarity"] for operation in operations]


def test_a_list_earns_the_sum_over_its_sets_and_shows_each_term():
    terms = [3**2 / (10 * 4), 1 / (6 * 4), 0]
    explored = exploration()
    step = explored.apply("facet kind")
    assert step.reward.components["familiarity"] == pytest.approx(sum(terms))
    assert step.reward.components["curiosity"] == 1
    shown = explored.sheet_of(step.node.display).values()["familiarity"].to_pylist()
    assert shown == pytest.approx(terms, abs=5e-4)


def test_showing_the_same_targets_in_other_sets_earns_nothing():
    assert earned("facet kind", "open 1", "distribution", "open 1", "neighbors kind")[1:] == [0] * 4


def test_one_set_a_row_earns_nothing():
    assert earned("facet name") == [0]


def test_rows_to_open_earn_only_when_opened():
    explored, familiarity = exploration(), Familiarity(TARGETS, counts_lists=False)
    gains = [
        familiarity.gain(explored.apply(operation).node.display) for operation in ("facet kind", "open 1")
    ]
    assert gains == pytest.approx([0, 9 / 40])
