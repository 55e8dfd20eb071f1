import numpy as np
import pytest
from sklearn.preprocessing import scale
from synthetic import cohort, shifted

from speechmarker.selection import AutoSelector
from speechmarker.selection.auto.committee import committee_order, without_outliers
from speechmarker.selection.auto.discriminant import discriminant_order
from speechmarker.selection.fold import Fold
from speechmarker.thesis.problems import orange_skin, xor


@pytest.mark.parametrize("problem", [xor, orange_skin])
def test_it_finds_features_that_matter_only_together_among_noise(problem):
    X, y, n_valid = problem(600)
    X = np.hstack([X, np.random.default_rng(1).standard_normal((600, 20))])
    assert AutoSelector(n_valid).fit(X, y).get_support()[:n_valid].all()


def test_it_finds_a_few_shifted_features_among_thousands():
    assert AutoSelector(10).fit(*shifted(100, 3_000, shift=1.2)[:2]).get_support()[:5].all()


def test_a_numeric_target_with_a_curve_and_an_interaction():
    X = np.random.default_rng(0).standard_normal((300, 25))
    assert AutoSelector(4).fit(X, X[:, 0] + X[:, 1] ** 2 + 2 * X[:, 2] * X[:, 3]).get_support()[:4].all()


def test_it_does_not_mistake_identity_for_the_target():
    X, y, speakers = cohort((35, 35), takes=4, d=400, n_valid=8, shift=1.0, within=1.2)
    means = X.reshape(70, 4, -1).mean(axis=1)[speakers]
    X[:, 200:] = means[:, 200:] + 0.05 * (X - means)[:, 200:]
    by_speaker, by_row = (AutoSelector(8).fit(X, y, groups).get_support()[:8].sum() for groups in (speakers, None))
    assert by_speaker >= by_row + 2


def test_the_discriminant_takes_over_where_copies_would_crowd_out_the_rest():
    random, y = np.random.default_rng(0), np.arange(600) % 12
    causes = random.standard_normal((600, 10)) + (random.standard_normal((12, 10)) * np.geomspace(2, 0.6, 10))[y]
    X = causes.repeat(12, axis=1) + 0.2 * random.standard_normal((600, 120))
    fold = Fold(scale(X), y, tuple(range(12)))
    order = AutoSelector().fit(X, y).ranking_.argsort()
    assert list(order[:10]) == list(discriminant_order(fold)[:10])
    assert len(set(order[:10] // 12)) > len(set(committee_order(fold, None, np.random.RandomState(0))[:10] // 12))


def test_the_discriminant_follows_its_definition():
    random, y = np.random.default_rng(0), np.arange(90) % 3
    X = scale(random.standard_normal((90, 4)) @ random.standard_normal((4, 9)) + random.standard_normal((3, 9))[y])
    clipped = without_outliers(X)
    means = np.array([clipped[y == label].mean(axis=0) for label in range(3)])
    within = np.cov((clipped - means[y]).T, ddof=0)
    shrunk = 0.65 * within + np.diag(0.35 * within.diagonal() + 0.1)

    def confusion(subset):
        gaps = (means - np.roll(means, 1, axis=0))[:, subset]
        return sum(1 / (2 + gap @ np.linalg.solve(shrunk[np.ix_(subset, subset)], gap)) for gap in gaps)

    taken = []
    while len(taken) < 9:
        taken.append(min(set(range(9)) - set(taken), key=lambda column: confusion([*taken, column])))
    assert list(discriminant_order(Fold(X, y, (0, 1, 2)))) == taken


def test_a_sample_keeps_a_rare_class_whole():
    y = np.repeat([0, 1, 2], [500, 300, 7])
    assert list(np.bincount(y[Fold(np.empty((807, 0)), y, (0, 1, 2)).sample(107, np.random.RandomState(0))])) == [
        50,
        50,
        7,
    ]
