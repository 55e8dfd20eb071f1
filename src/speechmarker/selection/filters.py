"""Filters: quick scores that need no model. Given `groups`, they work on speaker means."""

from dataclasses import field
from itertools import combinations

import numpy as np

from speechmarker.errors import InputError
from speechmarker.selection.base import Selector, selector
from speechmarker.selection.fold import Fold, Ranking

# Keeps a ratio finite when a feature separates the classes perfectly. Features have unit variance.
TINY_VARIANCE = 1e-12


@selector
class Filter(Selector):
    """Scores features with no model.

    Parameters
    ----------
    speaker_means : given `groups`, count each speaker once. On rows, a filter can mistake identity for the target.
    """

    speaker_means: bool = field(default=True, kw_only=True)

    def _rank(self, fold: Fold) -> Ranking:
        return self._score(fold.speaker_means() if self.speaker_means else fold)

    def _score(self, fold: Fold) -> Ranking:
        raise NotImplementedError


@selector
class Fisher(Filter):
    """The Fisher ratio (μ₁ − μ₂)² / (σ₁² + σ₂²), averaged over pairs of classes.

    For a numeric target it is the same ratio of explained to unexplained variance, r² / (1 − r²).
    """

    def _score(self, fold: Fold) -> Ranking:
        if fold.numeric:
            explained = target_correlation(fold) ** 2
            return Ranking(explained / np.maximum(1 - explained, TINY_VARIANCE))
        by_class = [fold.X[fold.y == label] for label in np.unique(fold.y)]
        moments = [(rows.mean(axis=0), rows.var(axis=0)) for rows in by_class]
        ratios = [
            (mean_a - mean_b) ** 2 / np.maximum(variance_a + variance_b, TINY_VARIANCE)
            for (mean_a, variance_a), (mean_b, variance_b) in combinations(moments, 2)
        ]
        return Ranking(np.mean(ratios, axis=0))


@selector
class Pearson(Filter):
    """Absolute correlation with the target; for classes, the largest over one-against-rest codings."""

    def _score(self, fold: Fold) -> Ranking:
        return Ranking(target_correlation(fold))


@selector
class PearsonRedundancy(Filter):
    """Of the most correlated pair of features, drops the one more correlated with the rest, and repeats.

    It never looks at the target. The last feature left ranks first.
    """

    def check_size(self, n_rows: int, n_columns: int) -> None:
        if n_columns > 30_000:
            raise InputError(
                f"PearsonRedundancy holds every pair's correlation, and is limited to 30,000 features; "
                f"there are {n_columns:,}. Screen them first with another filter."
            )

    def _score(self, fold: Fold) -> Ranking:
        unit = unit_columns(fold.X).astype(np.float32)
        correlation = unit.T @ unit
        np.abs(correlation, out=correlation)
        totals = correlation.sum(axis=1, dtype=np.float64) - correlation.diagonal()
        np.fill_diagonal(correlation, -1.0)
        partner, strongest = correlation.argmax(axis=1), correlation.max(axis=1)
        left = np.ones(len(correlation), dtype=bool)
        dropped: list[int] = []
        while len(dropped) < len(left) - 1:
            first = int(strongest.argmax())
            second = int(partner[first])
            if not left[second]:
                # A stale entry only overstates, so it can wait until it comes to the top.
                remaining = np.where(left, correlation[first], -1.0)
                partner[first], strongest[first] = remaining.argmax(), remaining.max()
                continue
            worse = first if totals[first] > totals[second] else second
            dropped.append(worse)
            left[worse], strongest[worse] = False, -np.inf
            totals -= correlation[worse]
        return Ranking.from_order(np.array([*np.flatnonzero(left), *reversed(dropped)]))


def unit_columns(X: np.ndarray) -> np.ndarray:
    """Centred columns of length 1, whose dot products are correlations. A constant column is zeros."""
    centred = X - X.mean(axis=0)
    length = np.linalg.norm(centred, axis=0)
    return centred / np.where(length > 1e-10, length, np.inf)


def target_correlation(fold: Fold) -> np.ndarray:
    """The columns are near a mean of 0, so their lengths are exact enough without a centred copy."""
    X = fold.X
    squares = np.einsum("ij,ij->j", X, X) - X.sum(axis=0) ** 2 / len(X)
    return np.abs(unit_columns(fold.targets()).T @ X).max(axis=0) / np.sqrt(np.where(squares > 1e-10, squares, np.inf))
