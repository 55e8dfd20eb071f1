"""Filling nulls and standardising, with statistics from training rows alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Standardiser:
    """Fills nulls with the training median, then scales to mean 0 and variance 1.

    A column that is constant or mostly null in training is not `usable`, and comes out as zeros.
    """

    median: np.ndarray
    mean: np.ndarray
    spread: np.ndarray
    usable: np.ndarray

    @classmethod
    def fit(cls, X: np.ndarray, *, for_new_rows: bool = True) -> Self:
        """If only `X` itself will be transformed, the medians of columns with no nulls are not needed."""
        null = np.isnan(X)
        has_nulls = null.any()
        n_measured = len(X) - (null.sum(axis=0) if has_nulls else np.zeros(X.shape[1], dtype=np.intp))
        median, wanted = np.zeros(X.shape[1]), for_new_rows | (n_measured < len(X))
        # Nulls sort last. This is several times faster than nanmedian on a wide table.
        ordered, counts, columns = np.sort(X[:, wanted], axis=0), n_measured[wanted], np.arange(wanted.sum())
        median[wanted] = (ordered[(counts - 1) // 2, columns] + ordered[counts // 2, columns]) / 2
        filled = np.where(null, median, X) if has_nulls else X.astype(float, copy=False)
        centred = filled - (mean := filled.mean(axis=0))
        spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(X))
        varies = spread > 1e-12 * np.abs(mean)
        usable = (2 * n_measured >= len(X)) & varies
        return cls(median, mean, np.where(usable, spread, 1.0), usable)

    def transform(self, X: np.ndarray) -> np.ndarray:
        null = np.isnan(X)
        rows = (np.where(null, self.median, X) if null.any() else X) - self.mean
        rows /= self.spread
        rows[..., ~self.usable] = 0.0
        return rows


@dataclass(frozen=True)
class Deconfounder:
    """Takes from each feature what a linear function of the confounders explains in the training rows."""

    confounders: Standardiser
    slopes: np.ndarray

    @classmethod
    def fit(cls, X: np.ndarray, confounders: np.ndarray) -> Self:
        features, standardiser = Standardiser.fit(X, for_new_rows=False), Standardiser.fit(confounders)
        slopes = np.linalg.lstsq(standardiser.transform(confounders), features.transform(X))[0]
        return cls(standardiser, slopes * features.spread)

    def transform(self, X: np.ndarray, confounders: np.ndarray) -> np.ndarray:
        return X - self.confounders.transform(confounders) @ self.slopes


def group_means(X: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The mean row of each group, in the order of `np.unique(groups)`, leaving nulls out."""
    order = np.argsort(groups, kind="stable")
    starts = np.unique(groups[order], return_index=True)[1]
    rows = X[order]
    measured = ~np.isnan(rows)
    totals = np.add.reduceat(np.where(measured, rows, 0.0), starts)
    counts = np.add.reduceat(measured, starts, dtype=np.intp)
    return np.divide(totals, counts, out=np.full_like(totals, np.nan), where=counts > 0)
