from itertools import islice
from statistics import fmean

import numpy as np
import pytest

from atena_models.training.exemplars import shipped_exemplars
from atena_models.training.label_model import ballots, calibrated, exported, fit_snorkel, vote_matrix


@pytest.fixture(scope="module")
def fitted():
    found = ballots(islice(shipped_exemplars(), 18), np.random.default_rng(0))
    return found, fit_snorkel(found, seed=0)


def test_the_stored_numbers_give_snorkels_own_probabilities(fitted):
    found, snorkel = fitted
    all_votes = found.exemplary + found.random
    evidence = np.array([exported(snorkel).evidence(votes) for votes in all_votes])
    expected = snorkel.predict_proba(vote_matrix(all_votes))[:, 1]
    assert np.ptp(expected) > 0.9
    assert 1 / (1 + np.exp(-evidence)) == pytest.approx(expected, abs=1e-5)


def test_unseen_exemplar_steps_score_as_coherent_and_random_ones_do_not(fitted):
    found, snorkel = fitted
    model = calibrated(exported(snorkel), found)
    unseen = ballots(islice(shipped_exemplars(), 18, 26), np.random.default_rng(1))
    assert fmean(map(model.coherency, unseen.exemplary)) > 0.4
    assert fmean(map(model.coherency, unseen.random)) < -0.4
