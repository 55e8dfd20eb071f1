"""Numeric targets, confounders, comparisons, stability and the permutation test."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from synthetic import cohort

from speechmarker.evaluation.biomarkers import associations, near_duplicates, stability
from speechmarker.evaluation.cross_validation import Predictions, cross_validate
from speechmarker.evaluation.intervals import Scorer
from speechmarker.evaluation.permutation import permutation_test
from speechmarker.learning.classifiers import Svm
from speechmarker.learning.splits import held_out_masks
from speechmarker.selection import Fisher
from speechmarker.selection.fold import Fold


def scored_cohort(seed=0, **options):
    X, _, speakers = cohort(d=6, seed=seed, **options)
    return X, 24 + 3 * X[:, 0] + np.random.default_rng(seed + 1).standard_normal(len(X)), speakers


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_regression_is_scikit_learns_pipeline(kernel):
    X, y, speakers = scored_cohort()
    machine = make_pipeline(StandardScaler(), SVR(kernel=kernel, gamma=1 / 6))
    expected = TransformedTargetRegressor(machine, transformer=StandardScaler()).fit(X[::2], y[::2]).predict(X[1::2])
    found = Svm(kernel).fit(X[::2], y[::2], speakers[::2]).scores(X[1::2])
    np.testing.assert_allclose(found[:, 0], expected, atol=0.02)
    scores = Scorer(y[1::2], speakers[1::2]).score(Predictions.from_scores(found))
    assert scores["rmse"].value == pytest.approx(metrics.root_mean_squared_error(y[1::2], found))
    assert scores["mae"].value == pytest.approx(metrics.mean_absolute_error(y[1::2], found))
    assert scores["correlation"].value == pytest.approx(stats.pearsonr(y[1::2], found[:, 0]).statistic)
    assert all(low < value < high for value, low, high in scores.values())


def test_a_large_cohort_gets_nearly_the_best_linear_rule():
    X, y, speakers = cohort((700, 700, 700), takes=1, d=3, n_valid=1, shift=5, within=0)
    assert (Svm().fit(X, y, speakers).scores(X).argmax(axis=1) == y).mean() > 0.95
    X, y, speakers = scored_cohort(class_sizes=(600,))
    assert np.std(Svm().fit(X, y, speakers).scores(X)[:, 0] - y) == pytest.approx(1, abs=0.05)


def test_folds_of_a_number_have_like_means():
    _, y, speakers = scored_cohort(takes=1)
    assert np.ptp([y[rows].mean() for rows in held_out_masks(y, speakers, 5, 4, 0)]) < 0.35 * y.std()


def test_rank_correlations_equal_scipys():
    X, y, speakers = scored_cohort(takes=1)
    X[:5, 1] = np.nan
    table = associations(Fold(X, y, groups=speakers), None)
    expected = [stats.spearmanr(column, y, nan_policy="omit") for column in X.T]
    np.testing.assert_allclose(table[["effect_size", "p_value"]], [each[:2] for each in expected], rtol=1e-6)


def test_effect_size_intervals_cover_the_planted_effect():
    X, y, speakers = cohort(takes=1, d=2_000, n_valid=2_000, shift=0.8, within=0)
    table = associations(Fold(X, y, (0, 1), speakers), 1)
    assert ((table["effect_low"] < 0.8) & (table["effect_high"] > 0.8)).mean() == pytest.approx(0.95, abs=0.015)


def test_stability_worked_by_hand_and_at_random():
    assert stability([[0, 1], [1, 0]], 4) == 1
    assert stability([[0, 1], [0, 2]], 4) == pytest.approx(0)
    random = np.random.default_rng(0)
    assert stability([random.permutation(100)[:10] for _ in range(200)], 100) == pytest.approx(0, abs=0.01)


def test_near_duplicates_join_the_better_feature():
    X, y, speakers = cohort(d=3)
    whole = Fold(np.column_stack([X, -np.exp(X[:, 1] / 9), X[:, 0]]), y, (0, 1), speakers)
    assert list(near_duplicates(whole, np.array([3, 0, 1, 2]))) == [0, 3, 2, 3, 4]


def test_removing_a_confounder_removes_its_signal_and_fits_on_training_rows_alone():
    X, y, speakers = cohort((60, 60), d=3)
    age = y + 0.4 * np.random.default_rng(1).standard_normal(120)[speakers]
    whole, held_out = Fold(X + 5 * age[:, None], y, (0, 1), speakers), held_out_masks(y, speakers, 5, 1, 0)
    adjusted, subsets = replace(whole, confounders=age[:, None]), [np.arange(3)] * 5
    plain, removed = (cross_validate(Svm(), each, held_out, subsets) for each in (whole, adjusted))
    assert (plain.labels == y).mean() > 0.8 > 0.6 > (removed.labels == y).mean()
    assert (associations(adjusted, 1)["q_value"] > 0.05).all()

    witness, *others = np.flatnonzero(held_out[0])
    adjusted.X[others] *= 9
    adjusted.confounders[others] -= 50
    assert (cross_validate(Svm(), adjusted, held_out, subsets).scores[witness] == removed.scores[witness]).all()


def test_a_paired_comparison_is_mcnemars():
    y = np.arange(400) % 2
    first, second = (np.where(np.isin(np.arange(400), wrong), 1 - y, y) for wrong in (range(60), range(20, 100)))
    pair = [Predictions.from_scores(np.eye(2)[labels]) for labels in (first, second)]
    difference, p_value = Scorer(y, np.arange(400), cross_validated=False).difference(*pair)
    assert difference.value == pytest.approx(20 / 400)
    assert stats.norm.isf(p_value / 2) == pytest.approx(20 / np.sqrt(60), rel=0.1)


def test_scores_by_speaker_average_before_deciding():
    y, speakers = np.repeat([0, 1], 3), np.repeat([5, 7], 3)
    predictions = Predictions.from_scores(np.array([1, 1, -5, 2, 2, 2.0])[:, None] * [-1, 1])
    scorer = Scorer(y, speakers)
    assert scorer.values(predictions)["accuracy"] == pytest.approx(4 / 6)
    assert scorer.score_by_speaker(predictions)["accuracy"].value == 1


def test_calibration_of_honest_and_of_overconfident_probabilities():
    random = np.random.default_rng(0)
    chances = random.random(4_000)
    y = (random.random(4_000) < chances) * 1
    honest, bold = (Scorer(y, np.arange(4_000)).calibration(np.c_[1 - p, p]) for p in (chances, chances.round()))
    assert honest["brier"].value == pytest.approx(metrics.brier_score_loss(y, chances), abs=0.002)
    assert honest["calibration_error"].value < 0.03
    assert bold["calibration_error"].value == pytest.approx(0.25, abs=0.02)


def p_value(seed, threads=1, **options):
    X, y, speakers = cohort((12, 8), takes=2, d=40, seed=seed, **options)
    folds = held_out_masks(y, speakers, 2, 1, seed).argmax(axis=0)
    return permutation_test(Fisher(), 3, Svm(), Fold(X, y, (0, 1), speakers), folds, 19, seed, threads=threads).p_value


def test_the_permutation_test_keeps_its_level_and_finds_an_effect():
    null = np.array([p_value(seed) for seed in range(80)])
    assert (null <= 0.1).mean() <= 0.15
    assert null.mean() == pytest.approx(0.57, abs=0.1)
    assert p_value(0, n_valid=5, shift=3) == 1 / 20
    assert [p_value(seed, threads=3) for seed in range(5)] == list(null[:5])


@pytest.mark.parametrize(("labels", "testable"), [([0, 1], True), ([0, 0, 1], False)])
def test_speakers_who_all_have_both_labels(labels, testable):
    X, _, speakers = cohort((20,), takes=len(labels), d=5)
    whole = Fold(X, np.tile(labels, 20), (0, 1), speakers)
    assert len(whole.one_row_per_speaker().y) == 20
    assert associations(whole, 1)["p_value"].notna().all() == testable
    assert bool(permutation_test(Fisher(), 2, Svm(), whole, speakers // 7, 5)) == testable
