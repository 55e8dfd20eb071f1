"""Running one experiment on open data."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from speechmarker.evaluation.cross_validation import fold_scores
from speechmarker.learning.classifiers import Learner, NearestNeighbour, Svm
from speechmarker.parameters import declared_parameters
from speechmarker.selection.base import Selector
from speechmarker.selection.fold import Fold, Ranking, thinned
from speechmarker.selection.registry import METHODS
from speechmarker.thesis.experiments import (
    N_FOLDS,
    PROTOCOLS,
    STEPS,
    Experiment,
    Options,
    Protocol,
    Run,
    shortened,
    shortfall,
)
from speechmarker.thesis.open_data import DATA, Table
from speechmarker.thesis.scoring import by_fold

Rank = Callable[[str, Selector, Sequence[Callable[[], Fold]]], list[Ranking]]
"""Ranks folds under a title for its progress. Each fold is made when it is asked for."""

_JUDGES: dict[str, Learner] = {
    "nearest": NearestNeighbour(),
    "linear": Svm("linear", balanced=False, always_hinge=True),
    "rbf": Svm("rbf", balanced=False),
}
_MOST_QUICK_ROWS = 3_000
_FEWEST_SEEDS = 3


def as_fold(table: Table) -> Fold:
    return Fold(table.X, table.y, tuple(range(table.y.max() + 1)), table.speakers)


def published_folds(table: Table, seed: int) -> np.ndarray:
    """Folds × rows, true where held out. Unlike a study's, they allow a class smaller than the number of folds."""
    kind = StratifiedKFold if table.speakers is None else StratifiedGroupKFold
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        splits = list(kind(N_FOLDS, shuffle=True, random_state=seed).split(table.X, table.y, table.speakers))
    return np.array([np.isin(np.arange(len(table.y)), rows) for _, rows in splits])


def selector_of(run: Run, protocol: Protocol, share: float = 1.0, device: str = "auto", seed: int = 0) -> Selector:
    selector_class = METHODS[run.method].load()
    options: Options = protocol.options | run.options | {"device": device, "random_state": seed, "max_hours": 1e6}
    if run.method != "auto":
        options["class_weight"] = None
    if run.method in STEPS:
        options["steps"] = shortened(STEPS[run.method], share, least=4)
    return selector_class(
        **{key: value for key, value in options.items() if key in declared_parameters(selector_class)}
    )


def judged(protocol: Protocol, whole: Fold, held_out: np.ndarray, orders: Sequence[np.ndarray]) -> pd.DataFrame:
    """A `value` for each `fold`, `size` and `metric`."""

    def parts() -> Iterator[pd.DataFrame]:
        for size in protocol.sizes:
            for name, (judge, metric) in protocol.judges.items():
                scores = fold_scores(_JUDGES[judge], whole, held_out, [order[:size] for order in orders])
                values = by_fold(whole.y, held_out, scores)[metric]
                yield pd.DataFrame({"fold": values.index, "size": size, "metric": name, "value": values})

    return pd.concat(parts())


def estimated_seconds(experiment: Experiment, share: float, device: str) -> float:
    rows, columns = DATA[experiment.dataset].shape
    n_folds = shortened(experiment.seeds, share, _FEWEST_SEEDS) or N_FOLDS
    selectors = (selector_of(run, PROTOCOLS[experiment.part], share, device) for run in experiment.runs)
    return sum(each.estimated_seconds(rows, columns, n_folds) for each in selectors)


def run_experiment(
    experiment: Experiment, table: Table, rank: Rank, share: float, device: str, seed: int
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The scores by `method`, and what the figures and notes need."""
    protocol, about = PROTOCOLS[experiment.part], dict[str, Any](scores={}, curves={}, notes={})
    about |= {"shape": table.X.shape, "classes": int(table.y.max()) + 1}
    if share < 1:
        kept = as_fold(table).sample(_MOST_QUICK_ROWS, np.random.RandomState(seed))
        table = Table(table.X[kept], table.y[kept])
    whole, n_seeds = as_fold(table), shortened(experiment.seeds, share, _FEWEST_SEEDS)
    held_out = np.zeros((n_seeds, len(whole.y)), dtype=bool) if n_seeds else published_folds(table, seed)
    folds = [partial(replace(whole, seed=number).rows, ~rows) for number, rows in enumerate(held_out)]
    results = [pd.DataFrame(columns=["fold", "size", "metric", "value", "method"])] if n_seeds else []
    for run in experiment.runs:
        selector = selector_of(run, protocol, share, device, seed)
        rankings = rank(f"{run.label} on {experiment.dataset}", selector, folds)
        if not n_seeds:
            results.append(
                judged(protocol, whole, held_out, [each.order for each in rankings]).assign(method=run.label)
            )
        if experiment.part != "benchmarks":
            varies = [np.ptp(fold().X, axis=0) > 0 for fold in folds]
            about["scores"][run.label] = np.where(varies, [each.scores for each in rankings], np.nan).tolist()
            about["curves"][run.label] = [thinned(each.curves) for each in rankings]
        about["notes"][run.label] = [
            shortfall(getattr(selector, "steps", 0), STEPS.get(run.method, 0), "steps"),
            shortfall(len(whole.y), DATA[experiment.dataset].shape[0], "samples"),
            shortfall(n_seeds, experiment.seeds, "seeds"),
        ]
    return pd.concat(results), about
