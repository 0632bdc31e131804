import numpy as np
import pytest

from atena_tui.drills.intervals import crossover, difference, mean, t_critical


@pytest.mark.parametrize(
    ("freedom", "tabled"), [(1, 12.706), (2, 4.303), (5, 2.571), (30, 2.042), (1000, 1.962)]
)
def test_critical_values_match_the_table(freedom, tabled):
    assert t_critical(freedom) == pytest.approx(tabled, abs=6e-4)


def test_welchs_interval_matches_scipys():
    stats = pytest.importorskip("scipy.stats")
    first, second = [55, 80, 100, 20], [60, 62, 71, 58, 66, 90, 64]
    expected = stats.ttest_ind(first, second, equal_var=False).confidence_interval()
    assert difference(first, second).bounds == pytest.approx(tuple(expected), abs=1e-3)


def test_one_result_or_equal_results_give_no_interval():
    assert mean([70]).bounds is mean([100] * 9).bounds is difference([1], [2, 3]).bounds is None


def test_a_crossover_cancels_skill_and_an_easier_second_round():
    """The treatment gives 10 and round 2 gives 30. With groups of 4 and 1, a paired mean would say -8."""
    treated_first = [(skill + 10, skill + 30) for skill in (0, 20, 35, 50)]
    assert crossover(treated_first, [(40, 80)]).value == pytest.approx(10)


def test_a_crossover_of_ten_covers_the_true_effect_95_times_in_100():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(600):
        skill = rng.normal(0, 20, (2, 5, 1))
        expected = np.array([[[8, 15]], [[0, 15 + 8]]])
        low, high = crossover(*(skill + expected + rng.normal(0, 10, (2, 5, 2))).tolist()).bounds
        covered += low <= 8 <= high
    assert 0.93 < covered / 600 < 0.98
