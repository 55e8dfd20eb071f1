"""How often each feature was chosen, and how the classes differ in it, with each speaker counted once."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from speechmarker.learning.preprocessing import group_means
from speechmarker.selection.fold import Fold


def selection_frequency(orders: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
    """The share of subsets, one for each fold and size, that hold each feature. `orders` is folds × features."""
    ranks = orders.argsort(axis=1)
    return np.mean([(ranks < size).mean(axis=0) for size in sizes], axis=0)


def compare_classes(cohort: Fold, positive: int | None) -> pd.DataFrame:
    """A row for each feature: class means, Hedges' g, and a rank test corrected over all the features.

    `effect_size` sets `effect_class` against the rest: `positive`, or else the class that stands out most.
    """
    X, y = _one_row_per_speaker(cohort)
    n_classes = len(cohort.classes)
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        # A feature with no values in a class has no mean, which is the right answer.
        warnings.simplefilter("ignore", RuntimeWarning)
        means = [np.nanmean(X[y == label], axis=0) for label in range(n_classes)]
        effects = np.array([_hedges_g(X[y == label], X[y != label]) for label in range(n_classes)])
        p_values = _kruskal_wallis(X, y)
    if positive is None and n_classes > 2:
        standing_out = np.nan_to_num(np.abs(effects)).argmax(axis=0)
    else:
        standing_out = np.full(X.shape[1], 1 if positive is None else positive)
    q_values = np.full_like(p_values, np.nan)
    tested = ~np.isnan(p_values)
    q_values[tested] = stats.false_discovery_control(p_values[tested])
    return pd.DataFrame(
        {
            **{f"mean_{label}": mean for label, mean in zip(cohort.classes, means, strict=True)},
            "effect_size": effects[standing_out, np.arange(X.shape[1])],
            "effect_class": np.array(cohort.classes)[standing_out],
            "p_value": p_values,
            "q_value": q_values,
            "n_missing": np.isnan(cohort.X).sum(axis=0),
        }
    )


def _one_row_per_speaker(cohort: Fold) -> tuple[np.ndarray, np.ndarray]:
    """A speaker whose label changes counts under the label with most of their recordings."""
    speaker = cohort.speakers()
    counts = np.zeros((speaker.max() + 1, len(cohort.classes)))
    np.add.at(counts, (speaker, cohort.y), 1)
    labels = counts.argmax(axis=1)
    kept = cohort.y == labels[speaker]
    return group_means(cohort.X[kept], speaker[kept]), labels


def _hedges_g(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    sizes = [(~np.isnan(rows)).sum(axis=0) for rows in (first, second)]
    freedom = sizes[0] + sizes[1] - 2
    pooled = np.sqrt((sizes[0] * np.nanvar(first, axis=0) + sizes[1] * np.nanvar(second, axis=0)) / freedom)
    g = (np.nanmean(first, axis=0) - np.nanmean(second, axis=0)) / pooled * (1 - 3 / (4 * freedom - 1))
    return np.where(np.isfinite(g), g, np.nan)


def _kruskal_wallis(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """With two classes this is the rank-sum test. SciPy's takes a loop over columns once any has a null."""
    ranks = pd.DataFrame(X).rank().to_numpy()
    centred = ranks - np.nanmean(ranks, axis=0)
    members = (y[:, None] == np.unique(y)).T.astype(float)
    sizes, totals = members @ ~np.isnan(X), members @ np.nan_to_num(centred)
    between = np.nansum(totals**2 / sizes, axis=0)
    statistic = (sizes.sum(axis=0) - 1) * between / np.nansum(centred**2, axis=0)
    return stats.chi2.sf(statistic, (sizes > 0).sum(axis=0) - 1)
