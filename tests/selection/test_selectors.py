"""What every selector promises."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator
from synthetic import shifted

from speechmarker import InputError
from speechmarker.selection import DDR, DFR, Fisher, MutualInfo, TwoStep
from speechmarker.selection.registry import METHODS
from speechmarker.thesis.problems import orange_skin, xor


def quick(name):
    selector = TwoStep(Fisher(8), quick("dfr")) if name == "two_step" else METHODS[name].load()(3)
    brief = {"steps": 4, "hidden": (4,)}
    return selector.set_params(**{key: value for key, value in brief.items() if key in selector.get_params()})


every_selector = pytest.mark.parametrize("name", [*METHODS, "two_step"])


@every_selector
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_checks_pass(name):
    results = check_estimator(quick(name))
    assert sum(result["status"] == "passed" for result in results) > 40


@every_selector
def test_it_works_in_a_grid_search_and_keeps_names(name):
    X, y, _ = shifted(45, 10)
    frame = pd.DataFrame(X).add_prefix("f")
    pipeline = make_pipeline(quick(name).set_output(transform="pandas"), SVC())
    search = GridSearchCV(pipeline, {f"{pipeline.steps[0][0]}__n_features": [2, 4]}, cv=2, error_score="raise")
    selector = search.fit(frame, np.array(["hc", "ad"])[y]).best_estimator_[0]
    kept = frame.columns[selector.ranking_ <= selector.n_features]
    pd.testing.assert_frame_equal(selector.transform(frame), frame[kept])


@every_selector
@pytest.mark.parametrize("numeric", [False, True])
def test_the_same_seed_gives_the_same_ranking_and_useless_columns_come_last(name, numeric):
    X, y, _ = shifted(40, 9)
    y = y + X[:, 0] if numeric else y
    X[:, 1], X[:25, 2], X[:5, 3] = 0.1, np.nan, np.nan
    first, second = (clone(quick(name)).fit(X, y, groups=np.arange(40) % 20) for _ in range(2))
    np.testing.assert_array_equal(first.scores_, second.scores_)
    assert np.isfinite(first.scores_).all()
    assert sorted(first.ranking_) == list(range(1, 10))
    assert (np.diff(first.scores_[np.argsort(first.ranking_)]) <= 0).all()
    assert set(first.ranking_[1:3]) == {8, 9}


def test_two_step_ranks_the_screened_out_last_in_the_filters_order():
    X, y, _ = shifted(80, 30, shift=1.5)
    screen = MutualInfo(12).fit(X, y)
    selector = TwoStep(MutualInfo(12), DFR(4, steps=200)).fit(X, y)
    kept = screen.get_support()
    np.testing.assert_array_equal(selector.ranking_[~kept], screen.ranking_[~kept])
    np.testing.assert_array_equal(selector.ranking_[kept], DFR(4, steps=200).fit(X[:, kept], y).ranking_)
    assert selector.transform(X).shape == (80, 4)
    assert len(selector.loss_curves_["operator"]) == 100


def test_asking_for_more_features_than_exist_keeps_all():
    X, y, _ = shifted(30, 6)
    assert TwoStep(Fisher(50), Fisher(10)).fit_transform(X, y).shape == (30, 6)


@pytest.mark.parametrize(
    ("selector", "message"),
    [
        (DFR(s=10), "s is 10, but it ranks only 10"),
        (DFR(s=8, p=3), "at most 2 can be swapped"),
        (DDR(steps=0), "steps must be a whole number of at least 1"),
        (DDR(hidden=(8, -1)), "hidden must be a list"),
        (DDR(device="tpu"), "device must be"),
        (DFR(class_weight={0: 1}), "a positive number for each"),
    ],
)
def test_bad_parameters_are_refused(selector, message):
    with pytest.raises(InputError, match=message):
        selector.fit(*shifted(30, 10)[:2])


def test_whole_number_scores_are_a_numeric_target():
    X = np.random.default_rng(0).standard_normal((100, 3))
    mmse = (22 + 4 * X[:, 1]).round().astype(int)
    r = np.corrcoef(X[:, 1], mmse)[0, 1]
    assert Fisher().fit(X, mmse).scores_[1] == pytest.approx(r**2 / (1 - r**2))


@pytest.mark.parametrize("problem", [xor, orange_skin])
@pytest.mark.parametrize("selector", [DDR(5, hidden=(32, 32)), DFR(5, hidden=(32, 32), s=5, p=2, steps=3_000)], ids=str)
def test_neural_rankers_find_features_that_matter_only_together(selector, problem):
    """benchmarks/recovery.py does this in five folds and at full length."""
    X, y, n_valid = problem()
    assert selector.fit(X, y).get_support()[:n_valid].all()


def test_selection_needs_no_audio_or_workflow_library():
    absent = ["av", "chardet", "onnxruntime", "opensmile", "pydantic", "snakemake", "soxr", "transformers", "typer"]
    script = (
        f"import sys; sys.modules.update(dict.fromkeys({absent})); from speechmarker.selection import *; print(DFR())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "DFR()\n"
