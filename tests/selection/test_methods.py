"""The wrappers and embedded methods, against scikit-learn and their own definitions."""

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor, RandomForestClassifier
from sklearn.feature_selection import RFE, SequentialFeatureSelector, f_classif
from sklearn.linear_model import ElasticNet as PlainElasticNet
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import mutual_info_score
from sklearn.preprocessing import scale
from sklearn.svm import SVC, SVR
from synthetic import shifted

from speechmarker import InputError
from speechmarker.selection import (
    MRMR,
    SVMRFE,
    BruteForce,
    ElasticNet,
    GroupLasso,
    Lasso,
    RandomForest,
    SequentialBackward,
    SequentialForward,
    SparseGroupLasso,
)
from speechmarker.selection.auto.extra_trees import tree_importance
from speechmarker.selection.fold import Fold

TARGETS = ["two classes", "four classes", "number"]


def problem(target, n=80, d=12, seed=0):
    random = np.random.default_rng(seed)
    X = scale(random.standard_normal((n, d)) + 0.6 * random.standard_normal((n, 1)))
    y = scale(X[:, :4] @ [2, -1.5, 1, 0.5] + random.standard_normal(n))
    return X, y if target == "number" else y.argsort().argsort() * (2 if target == "two classes" else 4) // n


@pytest.mark.parametrize("criterion", ["difference", "quotient"])
def test_mrmr_follows_its_definition(criterion):
    X, y = problem("four classes")
    levels = np.digitize(X, [-0.5, 0.5]).T
    if criterion == "difference":
        relevance = np.array([mutual_info_score(column, y) for column in levels])
        redundancy = np.array([[mutual_info_score(a, b) for a in levels] for b in levels])
    else:
        relevance, redundancy = f_classif(X, y)[0], np.abs(np.corrcoef(X.T))
    taken, combine = [relevance.argmax()], np.subtract if criterion == "difference" else np.divide
    while len(taken) < 12:
        merit = combine(relevance, redundancy[taken].mean(axis=0))
        taken.append(max(set(range(12)) - set(taken), key=merit.__getitem__))
    assert list(MRMR(criterion=criterion).fit(X, y).ranking_.argsort()) == taken


@pytest.mark.parametrize("target", TARGETS)
def test_svm_rfe_is_scikit_learns(target):
    X, y = problem(target)
    expected = RFE((SVR if target == "number" else SVC)(kernel="linear"), n_features_to_select=1).fit(X, y).ranking_
    np.testing.assert_array_equal(SVMRFE(step=1).fit(X, y).ranking_, expected)


@pytest.mark.parametrize(("method", "direction"), [(SequentialForward, "forward"), (SequentialBackward, "backward")])
def test_sequential_selection_is_scikit_learns_on_the_same_folds(method, direction):
    X, y = problem("number", d=7)
    splits = Fold(X, y).inner_splits(5, np.random.RandomState(0))
    theirs = SequentialFeatureSelector(
        SVR(gamma="auto"), n_features_to_select=4, direction=direction, cv=splits, scoring="neg_mean_squared_error"
    )
    np.testing.assert_array_equal(method(4).fit(X, y).get_support(), theirs.fit(X, y).support_)


def test_inner_folds_keep_speakers_whole_so_identity_earns_nothing():
    # The second feature tells the speakers apart, and neighbours on it are always of different classes.
    speakers = np.arange(6).repeat(20)
    y = speakers % 2
    X = np.column_stack([1.3 * y + np.random.default_rng(0).standard_normal(len(y)), speakers])
    selector = SequentialForward(1, depth=1, cost=1_000)
    assert list(selector.fit(X, y).ranking_) == [2, 1]
    assert list(selector.fit(X, y, groups=speakers).ranking_) == [1, 2]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(("method", "l1_share"), [(Lasso, 1.0), (ElasticNet, 0.5)])
def test_the_working_set_reaches_the_whole_problems_solution(method, l1_share, target):
    X, y = problem(target, d=150)
    if target == "number":
        model = PlainElasticNet(0.05, l1_ratio=l1_share, tol=1e-9)
    else:
        model = LogisticRegression(alpha=0.05 * 80, l1_ratio=l1_share, solver="saga", tol=1e-7, max_iter=9_999)
    expected = np.linalg.norm(np.atleast_2d(model.fit(X, y).coef_), axis=0)
    np.testing.assert_allclose(method(penalty=0.05).fit(X, y).scores_.clip(min=0), expected, atol=2e-3)


@pytest.mark.parametrize("target", ["two classes", "number"])
def test_the_group_lasso_of_single_features_is_the_lasso(target):
    X, y = problem(target)
    expected = Lasso(penalty=0.03).fit(X, y).scores_
    for method in (GroupLasso, SparseGroupLasso):
        np.testing.assert_allclose(method(penalty=0.03).fit(X, y).scores_, expected, atol=2e-3)


@pytest.mark.parametrize(("selector", "l1"), [(GroupLasso(penalty=0.1), 0.0), (SparseGroupLasso(penalty=0.1), 0.05)])
def test_group_lassos_on_orthogonal_features_have_a_closed_form(selector, l1):
    X = np.linalg.qr(scale(np.random.default_rng(0).standard_normal((50, 6))))[0] * 50**0.5
    effects = np.array([0.7, -0.02, 0.5, 0.08, 0.06, 0.5])
    effects /= np.linalg.norm(effects)
    sets = np.array(list("aaabbc"))
    expected = (np.abs(effects) - l1).clip(min=0)
    for name in "abc":
        members = sets == name
        expected[members] *= max(0, 1 - (0.1 - l1) * members.sum() ** 0.5 / np.linalg.norm(expected[members]))
    np.testing.assert_allclose(selector.fit(X, X @ effects, feature_sets=sets).scores_.clip(min=0), expected, atol=1e-5)


def test_random_forest_is_scikit_learns():
    X, y = problem("four classes")
    expected = RandomForestClassifier(random_state=4).fit(X, y).feature_importances_
    np.testing.assert_allclose(RandomForest(class_weight=None, random_state=4).fit(X, y).scores_, expected)


@pytest.mark.parametrize("target", TARGETS)
def test_our_extra_trees_give_scikit_learns_importances(target):
    X, y = problem(target)
    weights = np.where(X[:, 5] > 0, 1.5, 0.5)
    fold = Fold(X, y, () if target == "number" else tuple(np.unique(y)))
    forest = (ExtraTreesRegressor if fold.numeric else ExtraTreesClassifier)(600, max_features="sqrt", random_state=0)
    ours = tree_importance(fold, weights, 5_000, np.random.RandomState(0), n_tried=3)
    np.testing.assert_allclose(ours / ours.sum(), forest.fit(X, y, weights).feature_importances_, atol=0.012)


@pytest.mark.parametrize("method", [Lasso, GroupLasso, RandomForest, SVMRFE])
def test_class_weights_decide_which_class_is_served(method):
    y = np.repeat([0, 1, 2], [100, 100, 12])
    X = np.random.default_rng(0).standard_normal((212, 4))
    X[:, 0] += 1.0 * (y == 1)
    X[:, 1] += 2.2 * (y == 2)
    assert method().fit(X, y).ranking_[1] == 1
    assert method(class_weight={0: 1, 1: 1, 2: 0.01}).fit(X, y).ranking_[0] == 1


@pytest.mark.parametrize("method", [BruteForce, SequentialBackward])
def test_a_method_that_would_take_days_says_so_before_it_starts(method):
    with pytest.raises(InputError, match=r"would take about [\d,]+ days on 200 rows and 20,000 features"):
        method().fit(*shifted(200, 20_000)[:2])
