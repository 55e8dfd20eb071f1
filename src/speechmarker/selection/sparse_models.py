"""Linear models with penalties that set weights to zero.

The loss is the weighted mean log loss, or half the mean squared error of the standardised target. Features with a
weight rank by its size. The others follow, by how hard the loss pulls at them.
"""

import warnings
from dataclasses import KW_ONLY
from typing import Annotated

import numpy as np
from scipy.special import expit, softmax
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning

from speechmarker.parameters import ClassWeight, Positive, Range
from speechmarker.selection.base import Selector, selector
from speechmarker.selection.fold import Fold, Ranking

_TOLERANCE = 1e-6
_MOST_ITERATIONS = 5_000


@selector
class SparseModel(Selector):
    """A penalised linear model.

    Parameters
    ----------
    penalty : the strength of the whole penalty
    mix : the lasso's share of it
    """

    _: KW_ONLY
    penalty: Positive = 0.1
    class_weight: ClassWeight = "balanced"

    def _rank(self, fold: Fold) -> Ranking:
        loss = _Loss(fold, fold.row_weights(self.class_weight))
        weights, intercept = self._solve(fold, loss)
        size = np.linalg.norm(weights, axis=1)
        pull = np.linalg.norm(fold.X.T @ loss.slope(fold.X @ weights + intercept), axis=1)
        return Ranking(np.where(size > 0, size, pull - pull.max() - _TOLERANCE))

    def _solve(self, fold: Fold, loss: "_Loss") -> tuple[np.ndarray, np.ndarray]:
        """Weights (features × outputs) and intercepts."""
        raise NotImplementedError


class _Loss:
    def __init__(self, fold: Fold, row_weights: np.ndarray) -> None:
        self.numeric, self.row_weights = fold.numeric, row_weights
        self.targets = fold.targets()[:, 1:] if len(fold.classes) == 2 else fold.targets()
        self.curvature = 1.0 if fold.numeric else 0.25 if len(fold.classes) == 2 else 0.5

    def slope(self, output: np.ndarray) -> np.ndarray:
        """The loss's gradient in the model's output."""
        predicted = output if self.numeric else expit(output) if output.shape[1] == 1 else softmax(output, axis=1)
        return (predicted - self.targets) * (self.row_weights / len(output))[:, None]


@selector
class Lasso(SparseModel):
    """The lasso, logistic for classes: `penalty` × Σ|w|."""

    def _l1_share(self) -> float:
        return 1.0

    def _solve(self, fold: Fold, loss: _Loss) -> tuple[np.ndarray, np.ndarray]:
        """scikit-learn solves it on a growing set of features, until none outside would get a weight."""
        X, share = fold.X, self._l1_share()
        weights, intercept = np.zeros((X.shape[1], loss.targets.shape[1])), np.zeros(loss.targets.shape[1])
        working = np.zeros(X.shape[1], dtype=bool)
        if fold.numeric:
            model = linear_model.ElasticNet(self.penalty, l1_ratio=share, tol=_TOLERANCE, max_iter=_MOST_ITERATIONS)
        else:
            model = linear_model.LogisticRegression(
                alpha=self.penalty * len(X),
                l1_ratio=share,
                solver="saga",
                tol=1e-5,
                max_iter=_MOST_ITERATIONS,
                random_state=0,
            )
        while True:
            pull = np.where(working, -np.inf, np.abs(X.T @ loss.slope(X @ weights + intercept)).max(axis=1))
            if working.any() and pull.max() <= self.penalty * share:
                return weights, intercept
            working[np.argsort(-pull)[: max(30, working.sum() // 2)]] = True
            with warnings.catch_warnings():
                # An order of features settles long before the last digits do.
                warnings.simplefilter("ignore", ConvergenceWarning)
                model.fit(X[:, working], loss.targets[:, 0] if fold.numeric else fold.y, loss.row_weights)
            outputs = model.classes_ if len(fold.classes) > 2 else np.array([0])
            weights[np.ix_(np.flatnonzero(working), outputs)] = np.atleast_2d(model.coef_).T
            intercept[outputs] = model.intercept_


@selector
class ElasticNet(Lasso):
    """The elastic net: `penalty` × (`mix` Σ|w| + (1 − `mix`) Σw² / 2)."""

    _: KW_ONLY
    mix: Annotated[float, Range(0, 1, includes_low=False)] = 0.5

    def _l1_share(self) -> float:
        return self.mix


@selector
class GroupLasso(SparseModel):
    """The group lasso (Yuan and Lin 2006): `penalty` × Σ √size ‖w‖ over feature sets, kept or dropped whole.

    Pass `feature_sets` to `fit`; without it, each feature is a set of its own.
    """

    _: KW_ONLY
    penalty: Positive = 0.02

    def _l1_share(self) -> float:
        return 0.0

    def _solve(self, fold: Fold, loss: _Loss) -> tuple[np.ndarray, np.ndarray]:
        """Accelerated proximal gradient, restarted whenever the momentum points uphill."""
        X = np.column_stack([fold.X, np.ones(len(fold.X))])
        sets = np.arange(fold.X.shape[1]) if fold.feature_sets is None else fold.feature_sets
        sets = np.unique(sets, return_inverse=True)[1]
        rate = len(X) / (loss.curvature * np.linalg.norm(X * np.sqrt(loss.row_weights)[:, None], 2) ** 2)
        each_cut = rate * self.penalty * self._l1_share()
        set_cut = rate * self.penalty * (1 - self._l1_share()) * np.sqrt(np.bincount(sets))
        current = ahead = np.zeros((X.shape[1], loss.targets.shape[1]))
        run = 0
        for _ in range(_MOST_ITERATIONS):
            previous, current = current, ahead - rate * (X.T @ loss.slope(X @ ahead))
            weights = current[:-1]
            weights -= weights.clip(-each_cut, each_cut)
            lengths = np.sqrt(np.bincount(sets, (weights**2).sum(axis=1)))
            weights *= (1 - set_cut / np.maximum(lengths, set_cut))[sets, None]
            if np.abs(current - ahead).max() < _TOLERANCE * rate:
                break
            run = 0 if np.vdot(ahead - current, current - previous) > 0 else run + 1
            ahead = current + run / (run + 3) * (current - previous)
        return current[:-1], current[-1]


@selector
class SparseGroupLasso(GroupLasso):
    """The sparse group lasso (Simon et al. 2013): `mix` of the penalty is the lasso's, and the rest the group's."""

    _: KW_ONLY
    mix: Annotated[float, Range(0, 1)] = 0.5

    def _l1_share(self) -> float:
        return self.mix
