"""The defaults that keep results honest."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from synthetic import cohort

from speechmarker.evaluation.biomarkers import associations
from speechmarker.evaluation.cross_validation import Predictions, cross_validate
from speechmarker.evaluation.intervals import Scorer
from speechmarker.learning.classifiers import Svm
from speechmarker.learning.preprocessing import Standardiser
from speechmarker.learning.splits import drawn_for_test, held_out_masks
from speechmarker.selection import MutualInfo
from speechmarker.selection.fold import Fold


def study(X, y, speakers, svm, size=10):
    whole = Fold(X, y, tuple(np.unique(y)), speakers)
    held_out = held_out_masks(y, speakers, 5, 1, seed=0)
    subsets = [ranking.order[:size] for ranking in MutualInfo().rank_folds([whole.rows(~rows) for rows in held_out])]
    predictions = cross_validate(svm, whole, held_out, subsets)
    return Scorer(y, speakers, 1).score(predictions)


def test_meaningless_labels_score_at_chance_and_intervals_cover_it():
    estimates = np.array([study(*cohort(d=300, seed=seed), Svm())["balanced_accuracy"] for seed in range(60)])
    value, low, high = estimates.T
    assert abs(value.mean() - 0.5) < 2.5 * stats.sem(value)
    assert np.mean((low < 0.5) & (high > 0.5)) >= 0.9


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("calibrate", [False, True])
def test_a_rare_class_is_not_given_up(kernel, calibrate):
    cohorts = [cohort((100, 20), takes=2, d=4, n_valid=4, shift=0.6, seed=seed) for seed in range(4)]
    scores = [study(*each, Svm(kernel, calibrate=calibrate)) for each in cohorts]
    assert np.mean([score["balanced_accuracy"].value for score in scores]) > 0.6
    assert np.mean([score["sensitivity"].value for score in scores]) > 0.5
    unweighted = [study(*each, Svm(kernel, balanced=False))["sensitivity"].value for each in cohorts]
    assert np.mean(unweighted) < 0.3


def test_calibration_is_not_fooled_by_a_speakers_other_recordings():
    X, y, speakers = cohort((30, 30), takes=4, d=60, within=0.05)
    strangers = cohort(d=60, seed=1)[0]

    def confidence(groups):
        return Svm(calibrate=True).fit(X, y, groups).scores(strangers).max(axis=1).mean()

    assert confidence(speakers) < 0.7 < 0.8 < confidence(np.arange(len(y)))


def test_copying_recordings_makes_no_test_or_interval_more_certain():
    X, y, speakers = cohort(takes=1, d=20, n_valid=2)
    copies = np.repeat(np.arange(len(y)), 10)
    once, tenfold = (associations(Fold(X[rows], y[rows], (0, 1), speakers[rows]), 1) for rows in (speakers, copies))
    np.testing.assert_allclose(once["q_value"], tenfold["q_value"])
    scores = np.column_stack([0.5 - X[:, 0], X[:, 0] - 0.5])
    once, tenfold = (
        Scorer(y[rows], speakers[rows], 1, cross_validated=False).score(Predictions.from_scores(scores[rows]))
        for rows in (speakers, copies)
    )
    assert tenfold["balanced_accuracy"] == pytest.approx(once["balanced_accuracy"], abs=0.01)


def test_nulls_take_the_training_median_and_mostly_null_columns_are_dropped():
    nan = np.nan
    fitted = Standardiser.fit(np.array([[1, nan, 5], [2, nan, 5], [9, nan, 5], [nan, 1, 5], [nan, 2, 5]]))
    filled = np.array([1, 2, 9, 2, 2])
    expected = [[(2 - filled.mean()) / filled.std(), 0, 0], [(100 - filled.mean()) / filled.std(), 0, 0]]
    np.testing.assert_allclose(fitted.transform(np.array([[nan, 7, 7], [100, 7, nan]])), expected)


@given(st.lists(st.integers(5, 30), min_size=2, max_size=4), st.integers(2, 5), st.integers(0, 99))
def test_folds_are_stratified_and_keep_speakers_whole(class_sizes, n_folds, seed):
    random = np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(class_sizes)), class_sizes)
    speakers = random.permutation(np.repeat(np.arange(len(labels)), random.integers(1, 5, len(labels))))
    masks = held_out_masks(labels[speakers], speakers, n_folds, 2, seed)
    assert (masks.reshape(2, n_folds, -1).sum(axis=1) == 1).all()
    assert not any(set(speakers[rows]) & set(speakers[~rows]) for rows in masks)
    per_class = np.array([np.bincount(labels[np.unique(speakers[rows])], minlength=len(class_sizes)) for rows in masks])
    assert np.ptp(per_class, axis=0).max() <= 1
    assert not np.array_equal(masks[:n_folds], masks[n_folds:])


def test_a_speaker_whose_label_changes_stays_in_one_fold():
    speakers, y = np.repeat(np.arange(20), 2), np.r_[np.zeros(10), np.tile([0, 1], 5), np.ones(20)]
    assert not any(set(speakers[rows]) & set(speakers[~rows]) for rows in held_out_masks(y, speakers, 5, 3, 0))


def test_test_speakers_are_drawn_whole_evenly_and_in_proportion():
    _, y, speakers = cohort((43, 43), takes=3, d=1)
    draws = np.array([drawn_for_test(y, speakers, 0.21, seed=0, draw=draw) for draw in range(400)])
    assert (draws.reshape(400, 86, 3).std(axis=2) == 0).all()
    assert all(list(np.bincount(y[rows])) == [27, 27] for rows in draws)
    np.testing.assert_allclose(draws.mean(axis=0), 18 / 86, atol=0.08)
