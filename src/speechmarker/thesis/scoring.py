"""The thesis's ways of summing up a cross-validation or a test, over the ordinary evaluation code."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from speechmarker.evaluation.cross_validation import Predictions, averaged
from speechmarker.evaluation.intervals import Scorer

METRICS = ["accuracy", "precision", "recall", "f1"]
# A table of results has these columns. `size` is 0 where a table does not go by size, and `std` may be null.
KEY = ["exhibit", "dataset", "split", "method", "size", "metric"]


def metrics_of(y: np.ndarray, predictions: Iterable[Predictions]) -> pd.DataFrame:
    """A row for each."""
    scorer = Scorer(y, np.arange(len(y)))
    return pd.DataFrame([scorer.values(each) for each in predictions])


def by_fold(y: np.ndarray, held_out: np.ndarray, scores: Sequence[np.ndarray]) -> pd.DataFrame:
    folds = zip(held_out, scores, strict=True)
    return pd.concat([metrics_of(y[rows], [Predictions.from_scores(each)]) for rows, each in folds], ignore_index=True)


def repeat_scores(held_out: np.ndarray, scores: Sequence[np.ndarray], n_folds: int) -> np.ndarray:
    """Repeats × rows × classes."""
    starts = range(0, len(held_out), n_folds)
    return np.array([averaged(held_out[at : at + n_folds], scores[at : at + n_folds]).scores for at in starts])


def ensembles(y: np.ndarray, repeats: np.ndarray, size: int, n_draws: int, seed: int) -> pd.DataFrame:
    """The metrics of each draw of `size` different repeats, whose scores are averaged."""
    random = np.random.default_rng([seed, size])
    drawn = (repeats[random.choice(len(repeats), size, replace=False)].mean(axis=0) for _ in range(n_draws))
    return metrics_of(y, map(Predictions.from_scores, drawn))


def summed_up(rows: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """The mean and standard deviation of `value` over the rows that agree in `by`."""
    return rows.groupby(list(by), sort=False)["value"].agg(value="mean", std="std").reset_index()
