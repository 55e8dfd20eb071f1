"""How often each feature was chosen, and how it goes with the target, with each speaker counted once."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from speechmarker.learning.preprocessing import Standardiser
from speechmarker.selection.filters import unit_columns
from speechmarker.selection.fold import Fold

NEAR_DUPLICATE_CORRELATION = 0.9
_Z = stats.norm.ppf(0.975)


def selection_counts(orders: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
    """How many subsets, one for each fold and size, hold each feature. `orders` is folds × features."""
    ranks = orders.argsort(axis=1)
    return np.sum([(ranks < size).sum(axis=0) for size in sizes], axis=0)


def selection_frequency(orders: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
    return selection_counts(orders, sizes) / (len(orders) * len(sizes))


def stability(subsets: Sequence[np.ndarray] | np.ndarray, n_features: int) -> float:
    """Nogueira et al.'s (2018) index: 1 if every fold chooses alike, and 0 on average for random subsets."""
    chosen = np.array([np.isin(np.arange(n_features), subset) for subset in subsets])
    share = chosen.mean()
    return 1 - chosen.var(axis=0, ddof=1).mean() / (share * (1 - share)) if share < 1 else np.nan


def near_duplicates(cohort: Fold, best_first: np.ndarray) -> np.ndarray:
    """For each column, the first of `best_first` that it nearly duplicates by rank over speakers; else itself."""
    X = cohort.one_row_per_speaker().X[:, best_first]
    ranks = unit_columns(stats.rankdata(Standardiser.fit(X).transform(X), axis=0))
    leaders, free = np.arange(cohort.X.shape[1]), np.ones(len(best_first), dtype=bool)
    for index, column in enumerate(best_first):
        if free[index]:
            members = free & (np.abs(ranks[:, index] @ ranks) >= NEAR_DUPLICATE_CORRELATION)
            leaders[best_first[members]] = column
            free &= ~members
    return leaders


def associations(cohort: Fold, positive: int | None) -> pd.DataFrame:
    """A row for each feature: means in real units, an effect size with its interval, and a corrected rank test.

    For classes the effect is Hedges' g of `effect_class` against the rest: `positive`, or else the class that stands
    out most. For a number it is Spearman's correlation. Any confounders are removed first, but not from the means.
    """
    real, tested = cohort.one_row_per_speaker(), cohort.deconfounded().one_row_per_speaker()
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        # A feature with no values in a class has no mean, which is the right answer.
        warnings.simplefilter("ignore", RuntimeWarning)
        if cohort.numeric:
            columns = {"mean": np.nanmean(real.X, axis=0), **_rank_correlations(tested)}
        else:
            means = {f"mean_{name}": np.nanmean(real.X[real.y == n], axis=0) for n, name in enumerate(cohort.classes)}
            columns = means | _class_differences(tested, positive)
    table = pd.DataFrame(columns).assign(q_value=np.nan, n_missing=np.isnan(cohort.X).sum(axis=0))
    known = table["p_value"].notna()
    table.loc[known, "q_value"] = stats.false_discovery_control(table.loc[known, "p_value"])
    return table


def _class_differences(speakers: Fold, positive: int | None) -> dict[str, np.ndarray]:
    X, y, n_classes = speakers.X, speakers.y, len(speakers.classes)
    effects = np.array([_hedges_g(X[y == label], X[y != label]) for label in range(n_classes)])
    if positive is None and n_classes > 2:
        standing_out = np.nan_to_num(np.abs(effects[:, 0])).argmax(axis=0)
    else:
        standing_out = np.full(X.shape[1], 1 if positive is None else positive)
    g, error = effects[standing_out, :, np.arange(X.shape[1])].T
    return {
        "effect_size": g,
        "effect_low": g - _Z * error,
        "effect_high": g + _Z * error,
        "effect_class": np.array(speakers.classes)[standing_out],
        "p_value": _kruskal_wallis(X, y),
    }


def _hedges_g(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With its standard error."""
    m, n = ((~np.isnan(rows)).sum(axis=0) for rows in (first, second))
    pooled = np.sqrt((m * np.nanvar(first, axis=0) + n * np.nanvar(second, axis=0)) / (m + n - 2))
    g = (np.nanmean(first, axis=0) - np.nanmean(second, axis=0)) / pooled * (1 - 3 / (4 * (m + n) - 9))
    return np.where(np.isfinite(g), g, np.nan), np.sqrt(1 / m + 1 / n + g**2 / (2 * (m + n)))


def _rank_correlations(speakers: Fold) -> dict[str, np.ndarray]:
    known = ~np.isnan(speakers.X)
    ranks = (
        pd.DataFrame(each).rank().to_numpy() for each in (speakers.X, np.where(known, speakers.y[:, None], np.nan))
    )
    a, b = (np.nan_to_num(each - np.nanmean(each, axis=0)) for each in ranks)
    n = known.sum(axis=0)
    rho = np.where(n > 3, (a * b).sum(axis=0) / np.sqrt((a * a).sum(axis=0) * (b * b).sum(axis=0)), np.nan).clip(-1, 1)
    # Bonett and Wright's (2000) standard error.
    reach = _Z * np.sqrt((1 + rho**2 / 2) / (n - 3))
    return {
        "effect_size": rho,
        "effect_low": np.tanh(np.arctanh(rho) - reach),
        "effect_high": np.tanh(np.arctanh(rho) + reach),
        "p_value": 2 * stats.t.sf(np.abs(rho) * np.sqrt((n - 2) / (1 - rho**2)), n - 2),
    }


def _kruskal_wallis(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """With two classes this is the rank-sum test. SciPy's takes a loop over columns once any has a null."""
    ranks = pd.DataFrame(X).rank().to_numpy()
    centred = ranks - np.nanmean(ranks, axis=0)
    members = (y[:, None] == np.unique(y)).T.astype(float)
    sizes, totals = members @ ~np.isnan(X), members @ np.nan_to_num(centred)
    between = np.nansum(totals**2 / sizes, axis=0)
    statistic = (sizes.sum(axis=0) - 1) * between / np.nansum(centred**2, axis=0)
    return stats.chi2.sf(statistic, (sizes > 0).sum(axis=0) - 1)
