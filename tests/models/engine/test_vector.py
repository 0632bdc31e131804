import numpy as np
import pytest

from atena_models.engine.selection import SAMPLE_ROWS, Selection
from atena_models.engine.tokens import tokens
from atena_models.engine.vector import AGGREGATED, GROUPED, display_vector
from tests.tables import plain_table, session_after, six_packets


def test_the_vector_describes_attributes_and_groups():
    table = plain_table(kind=["a", "a", "b", None], size=[1, 1, 1, 1], id=[1, 2, 3, 4])
    vector = display_vector(session_after(table, "group kind sum size").display)
    assert [(s.entropy, s.distinct, s.nulls) for s in vector.spreads] == [(1.5, 2, 1), (0, 1, 0), (2, 4, 0)]
    assert vector.states == (GROUPED, AGGREGATED, 0)
    assert (vector.groups, vector.group_size_mean) == (3, pytest.approx(4 / 3))
    assert vector.group_size_variance == pytest.approx(np.var([2, 1, 1]))
    assert vector.scaled.shape == (3 * 4 + 3,)
    assert 0 <= vector.scaled.min() <= vector.scaled.max() <= 1


def test_counts_stay_exact_where_statistics_are_sampled():
    display = session_after(plain_table(kind=["a", "b"] * SAMPLE_ROWS + ["rare"]), "group kind").display
    assert display_vector(display).is_sampled
    assert display_vector(display).spreads[0].entropy == pytest.approx(1, abs=0.01)
    assert sorted(display.groups.sizes) == [1, SAMPLE_ROWS, SAMPLE_ROWS]


def test_the_term_is_the_token_of_nearest_frequency():
    found = tokens(Selection.of(plain_table(kind=["common"] * 89 + ["middling"] * 10 + ["rare"])), "kind")
    picked = [found.text(found.nearest(frequency)) for frequency in (-1, 0.2, 0.3, 0.5, 0.8, 2)]
    assert picked == ["rare", "rare", "middling", "middling", "common", "common"]


def test_words_of_info_are_tokens():
    found = tokens(Selection.of(six_packets()), "info", words=True)
    words = {found.text(index): found.counts[index] for index in range(len(found))}
    assert words["query"] == 2
    assert {"/admin", "example.com"} < words.keys()
    assert "401" not in words
