"""Minimum redundancy, maximum relevance."""

from collections.abc import Callable
from dataclasses import KW_ONLY
from typing import Literal

import numpy as np
from scipy.special import xlogy

from speechmarker.parameters import Count
from speechmarker.selection.base import selector
from speechmarker.selection.filters import TINY_VARIANCE, Filter, unit_columns
from speechmarker.selection.fold import Fold, Ranking

_LEAST_CORRELATION = 0.001


@selector
class MRMR(Filter):
    """Greedily takes the feature most relevant to the target and least redundant with those already taken.

    Parameters
    ----------
    criterion : "difference" is Peng et al.'s (2005): mutual information with the target less its mean with the
        features taken, each cut into three levels at half a standard deviation from its mean. "quotient" is the
        F statistic over the mean absolute correlation.
    depth : how many are taken greedily, if more than `n_features`. The rest follow by their last score.
    """

    _: KW_ONLY
    criterion: Literal["difference", "quotient"] = "difference"
    depth: Count = 100

    def _score(self, fold: Fold) -> Ranking:
        relevance, redundancy_with = (_information if self.criterion == "difference" else _correlation)(fold)
        merit, redundancy = relevance.copy(), np.zeros_like(relevance)
        taken: list[int] = []
        while len(taken) < min(max(self.depth, self.n_features), len(relevance)):
            taken.append(int(merit.argmax()))
            redundancy += redundancy_with(taken[-1])
            mean = redundancy / len(taken)
            merit = relevance - mean if self.criterion == "difference" else relevance / mean
            merit[taken] = -np.inf
        return Ranking.from_order(np.r_[taken, np.argsort(-merit, kind="stable")][: len(merit)])


def _correlation(fold: Fold) -> tuple[np.ndarray, Callable[[int], np.ndarray]]:
    unit, targets = unit_columns(fold.X), fold.targets()
    lengths = np.linalg.norm(targets, axis=0)
    explained = (((targets / np.where(lengths > 0, lengths, 1)).T @ unit) ** 2).sum(axis=0)
    statistic = explained / np.maximum(1 - explained, TINY_VARIANCE)
    return statistic, lambda column: np.maximum(np.abs(unit[:, column] @ unit), _LEAST_CORRELATION)


def _levels(X: np.ndarray) -> np.ndarray:
    """Shape (3, rows, columns): one-hot low, middle and high."""
    standard = unit_columns(X) * len(X) ** 0.5
    return np.array([standard < -0.5, np.abs(standard) <= 0.5, standard > 0.5], dtype=np.float32)


def _information(fold: Fold) -> tuple[np.ndarray, Callable[[int], np.ndarray]]:
    levels, n = _levels(fold.X), len(fold.y)
    n_log_n = xlogy(np.arange(n + 1), np.arange(n + 1))
    own = n_log_n[levels.sum(axis=1).astype(np.intp)].sum(axis=0)

    def with_every_feature(one_hot: np.ndarray) -> np.ndarray:
        joint = n_log_n[(one_hot @ levels).astype(np.intp)].sum(axis=(0, 1))
        return (joint - own - n_log_n[one_hot.sum(axis=1).astype(np.intp)].sum() + n_log_n[n]) / n

    target = _levels(fold.targets())[:, :, 0] if fold.numeric else fold.targets().T.astype(np.float32)
    return with_every_feature(target), lambda column: with_every_feature(np.ascontiguousarray(levels[:, :, column]))
