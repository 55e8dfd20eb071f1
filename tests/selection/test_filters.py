import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.feature_selection import mutual_info_classif, mutual_info_regression
from synthetic import cohort, shifted

from speechmarker.selection import Fisher, MutualInfo, Pearson, PearsonRedundancy


def test_fisher_ratio_worked_by_hand():
    X = np.array([[0, 1], [2, 3], [4, 1], [8, 3], [10, 0], [12, 4]], dtype=float)
    assert Fisher().fit(X[:4], [0, 0, 1, 1]).scores_ == pytest.approx([25 / 5, 0])
    assert Fisher().fit(X, list("aabbcc")).scores_[0] == pytest.approx((25 / 5 + 100 / 2 + 25 / 5) / 3)


def test_pearson_is_the_largest_correlation_with_a_class():
    X, y = shifted(60, 8)[0], np.arange(60) % 3
    expected = [max(abs(stats.pearsonr(column, y == label)[0]) for label in range(3)) for column in X.T]
    assert Pearson().fit(X, y).scores_ == pytest.approx(expected)


@given(st.integers(0, 999), st.integers(2, 25))
def test_pearson_redundancy_follows_its_definition(seed, d):
    random = np.random.default_rng(seed)
    X = random.standard_normal((40, 4)) @ random.standard_normal((4, d)) + random.standard_normal((40, d))
    correlation, left, dropped = np.abs(np.corrcoef(X.T)) - np.eye(d), list(range(d)), []
    while len(left) > 2:
        among = correlation[np.ix_(left, left)]
        pair = np.unravel_index(among.argmax(), among.shape)
        dropped.append(left.pop(max(pair, key=lambda index: among[index].sum())))
    assert list(np.argsort(-PearsonRedundancy().fit(X, np.arange(40) % 2).ranking_)[:-2]) == dropped


@given(st.integers(0, 999), st.integers(2, 4), st.integers(1, 5), st.booleans())
def test_mutual_information_equals_scikit_learns(seed, n_classes, k, tied):
    random = np.random.default_rng(seed)
    y = np.r_[np.arange(70) % n_classes, n_classes]  # the last class has one member
    X = random.standard_normal((71, 6)) + y[:, None] * random.random(6)
    X = X.round() if tied else X
    expected = mutual_info_classif(X, y, n_neighbors=k, random_state=seed)
    assert MutualInfo(n_neighbors=k, random_state=seed).fit(X, y).scores_ == pytest.approx(expected, abs=1e-12)


@given(st.integers(0, 999), st.integers(1, 5))
def test_mutual_information_with_a_number_equals_scikit_learns(seed, k):
    X = np.random.default_rng(seed).standard_normal((80, 5))
    y = X[:, 0] ** 2 + X[:, 1]
    expected = mutual_info_regression(X, y, n_neighbors=k, random_state=seed)
    assert MutualInfo(n_neighbors=k, random_state=seed).fit(X, y).scores_ == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("method", [Fisher, Pearson, PearsonRedundancy, MutualInfo])
def test_given_groups_a_filter_sees_speaker_means(method):
    X, y, speakers = cohort(d=12, n_valid=3)
    on_means = method().fit(X.reshape(60, 3, -1).mean(axis=1), y[::3])
    assert list(method().fit(X, y, groups=speakers).ranking_[:3]) == list(on_means.ranking_[:3])
    on_rows = method(speaker_means=False).fit(X, y, groups=speakers)
    np.testing.assert_array_equal(on_rows.scores_, method().fit(X, y).scores_)


def test_mutual_information_on_rows_finds_identity_and_on_means_the_target():
    X, y, speakers = cohort((40, 40), takes=6, d=1_000, n_valid=10, shift=1.3)
    # As in voice features, some columns are far steadier within a speaker than others.
    means = X.reshape(80, 6, -1).mean(axis=1)[speakers]
    X[:, 500:] = means[:, 500:] + 0.02 * (X - means)[:, 500:]
    assert MutualInfo(50).fit(X, y).get_support()[:10].sum() <= 2
    assert MutualInfo(50).fit(X, y, groups=speakers).get_support()[:10].sum() >= 8
