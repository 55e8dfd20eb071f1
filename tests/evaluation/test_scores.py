"""Classifiers, metrics, fusion and biomarker statistics against other tools and worked values."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from synthetic import cohort

from speechmarker.evaluation.biomarkers import associations, selection_frequency
from speechmarker.evaluation.cross_validation import Predictions, cross_validate, fuse
from speechmarker.evaluation.intervals import Scorer
from speechmarker.learning.classifiers import Svm
from speechmarker.learning.metrics import weighted_metrics
from speechmarker.selection.fold import Fold


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("class_sizes", [(25, 10), (15, 10, 8)])
def test_the_svm_is_scikit_learns_pipeline(kernel, class_sizes):
    X, y, speakers = cohort(class_sizes, d=7, n_valid=3)
    X[::9, 2] = np.nan
    machine = SVC(kernel=kernel, gamma=1 / 7, class_weight="balanced")
    expected = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), machine).fit(X[::2], y[::2])
    scores = Svm(kernel).fit(X[::2], y[::2], speakers[::2]).scores(X[1::2])
    np.testing.assert_allclose(
        scores[:, 1] if len(class_sizes) == 2 else scores, expected.decision_function(X[1::2]), atol=5e-3
    )


@given(st.integers(0, 999), st.integers(2, 4))
def test_metrics_equal_scikit_learns_under_any_weights(seed, n_classes):
    random = np.random.default_rng(seed)
    y, scores, weights = np.arange(30) % n_classes, random.integers(4, size=(30, n_classes)), random.random(30) + 0.1
    predicted = scores.argmax(axis=1)
    ours = {name: value[0] for name, value in weighted_metrics(y, predicted, scores, weights[None], 1).items()}
    macro = metrics.precision_recall_fscore_support(
        y, predicted, average="macro", sample_weight=weights, zero_division=0
    )
    curves = [1] if n_classes == 2 else range(n_classes)
    assert ours == pytest.approx(
        {
            "balanced_accuracy": metrics.balanced_accuracy_score(y, predicted, sample_weight=weights),
            "accuracy": metrics.accuracy_score(y, predicted, sample_weight=weights),
            **dict(zip(("precision", "recall", "f1"), macro, strict=False)),
            "auc": np.mean([metrics.roc_auc_score(y == c, scores[:, c], sample_weight=weights) for c in curves]),
            "sensitivity": metrics.recall_score(y == 1, predicted == 1, sample_weight=weights),
            "specificity": metrics.recall_score(y != 1, predicted != 1, sample_weight=weights),
        }
    )


@pytest.mark.parametrize("right", [43, 48])
def test_a_test_splits_interval_is_wilsons_when_each_speaker_has_one_recording(right):
    y = np.arange(48) % 2
    predictions = Predictions.from_scores(np.eye(2)[np.where(np.arange(48) < right, y, 1 - y)])
    estimate = Scorer(y, np.arange(48), 1, cross_validated=False).score(predictions)["accuracy"]
    assert estimate == pytest.approx((right / 48, *stats.binomtest(right, 48).proportion_ci(method="wilson")), abs=0.01)


class SumOfColumns:
    """A classifier whose decision value is the sum of the features that it was given."""

    def fit(self, X, y, speakers):
        return self

    def scores(self, X):
        return X.sum(axis=1)[:, None] * [-1, 1]


def test_scores_are_averaged_over_repeats_before_the_label_is_taken():
    whole = Fold(np.array([[1.0, 1, -5], [-1, -1, 5]]), np.array([0, 1]), (0, 1))
    held_out = np.tile(np.eye(2, dtype=bool), (3, 1))
    predictions = cross_validate(SumOfColumns(), whole, held_out, np.repeat([0, 1, 2], 2)[:, None])
    np.testing.assert_allclose(predictions.scores, [[1, -1], [-1, 1]])
    assert list(predictions.labels) == [0, 1]


def test_the_three_fusions_worked_by_hand():
    whole = Fold(np.zeros((2, 3)), np.array([0, 1]), (0, 1))
    fused = fuse(
        SumOfColumns(), whole, np.array([[0], [0], [1], [2]]), Fold(np.array([[1.0, 1, -7], [2, -1, -2]]), whole.y)
    )
    np.testing.assert_allclose(fused["soft_vote"].scores[:, 1], [-1, 0.25])
    np.testing.assert_allclose(fused["majority"].scores[:, 1], [0.75, 0.5])
    np.testing.assert_allclose(fused["union"].scores[:, 1], [-5, -1])
    labels = {name: list(predictions.labels) for name, predictions in fused.items()}
    assert labels == {"soft_vote": [0, 1], "majority": [1, 1], "union": [0, 0]}


def test_selection_frequency_counts_every_fold_and_size():
    assert list(selection_frequency(np.array([[2, 0, 1, 3], [0, 1, 2, 3]]), [1, 2])) == [0.75, 0.25, 0.5, 0]


@pytest.mark.parametrize("class_sizes", [(14, 9), (9, 8, 7)])
def test_biomarker_tests_equal_scipys(class_sizes):
    X, y, speakers = cohort(class_sizes, takes=1, d=6, n_valid=2)
    X = X.round(1)
    X[3, 1], X[:, 5] = np.nan, 1.0
    table = associations(Fold(X, y, tuple("abc"[: len(class_sizes)]), speakers), 1)
    expected = stats.kruskal(*(X[y == label, :5] for label in np.unique(y)), nan_policy="omit").pvalue
    np.testing.assert_allclose(table["p_value"], [*expected, np.nan])
    np.testing.assert_allclose(table["q_value"][:5], stats.false_discovery_control(expected))
    cases, others = X[y == 1, 0], X[y != 1, 0]
    d = stats.ttest_ind(cases, others).statistic * np.sqrt(1 / len(cases) + 1 / len(others))
    assert table.loc[0, "effect_size"] == pytest.approx(d * (1 - 3 / (4 * len(y) - 9)))
    assert table.loc[0, "mean_b"] == pytest.approx(cases.mean())
    assert list(table["n_missing"]) == [0, 1, 0, 0, 0, 0]
