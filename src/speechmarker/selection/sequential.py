"""Sequential selection: add or remove one feature at a time, by an RBF SVM's score in inner folds."""

from dataclasses import KW_ONLY
from typing import Annotated

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import SVC, SVR

from speechmarker.parameters import ClassWeight, Count, Positive, Range, Seed
from speechmarker.selection.base import Selector, selector, unchecked_fits
from speechmarker.selection.fold import Fold, Ranking

# Many subsets get the same rows right, and the margins then decide between them.
_TIE_BREAK = 1e-6


@selector
class Sequential(Selector):
    """A wrapper round an RBF SVM whose gamma is one over the number of features.

    Parameters
    ----------
    folds : inner folds, grouped by speaker
    cost : the SVM's C
    """

    _: KW_ONLY
    folds: Annotated[int, Range(2)] = 5
    cost: Positive = 1.0
    class_weight: ClassWeight = "balanced"
    random_state: Seed = 0

    def _seconds_for(self, n_subsets: float, n_rows: int) -> float:
        return n_subsets * self.folds * (7e-4 + 2e-8 * n_rows**2)


@selector
class SequentialForward(Sequential):
    """Adds the feature that helps most, up to `depth` or `n_features`. The rest follow by their last trial."""

    _: KW_ONLY
    depth: Count = 25

    def _fold_seconds(self, n_rows: int, n_columns: int) -> float:
        return self._seconds_for(min(max(self.depth, self.n_features), n_columns / 2) * n_columns, n_rows)

    def _rank(self, fold: Fold) -> Ranking:
        trials = _Trials(self, fold)
        chosen: list[int] = []
        left = list(range(fold.X.shape[1]))
        while len(left) > 1 and len(chosen) < max(self.depth, self.n_features):
            left = [left[index] for index in np.argsort(-trials.scores(chosen, left, +1), kind="stable")]
            chosen.append(left.pop(0))
        return Ranking.from_order(np.array(chosen + left))


@selector
class SequentialBackward(Sequential):
    """Removes the feature that is missed least, until one is left."""

    def _fold_seconds(self, n_rows: int, n_columns: int) -> float:
        return self._seconds_for(n_columns**2 / 2, n_rows)

    def _rank(self, fold: Fold) -> Ranking:
        trials = _Trials(self, fold)
        left, dropped = list(range(fold.X.shape[1])), []
        while len(left) > 1:
            dropped.append(left.pop(trials.scores(left, left, -1).argmax()))
        return Ranking.from_order(np.array(left + dropped[::-1]))


class _Trials:
    def __init__(self, settings: Sequential, fold: Fold) -> None:
        self.fold = fold
        self.y = fold.targets()[:, 0] if fold.numeric else fold.y
        self.weights = fold.row_weights(settings.class_weight)
        self.splits = fold.inner_splits(settings.folds, settings._random(fold))
        self.machine = (SVR if fold.numeric else SVC)(kernel="precomputed", C=settings.cost)

    def scores(self, subset: list[int], candidates: list[int], change: int) -> np.ndarray:
        """The score of `subset` with each candidate added (`change` +1) or removed (-1)."""
        X = self.fold.X
        distances = euclidean_distances(X[:, subset], squared=True) if subset else 0.0
        with unchecked_fits():
            changed = (distances + change * (X[:, [column]] - X[:, column]) ** 2 for column in candidates)
            return np.array([self._score(np.exp(each / -(len(subset) + change))) for each in changed])

    def _score(self, kernel: np.ndarray) -> float:
        total = 0.0
        for train, held_out in self.splits:
            machine = self.machine.fit(kernel[train][:, train], self.y[train], self.weights[train])
            between, truth = kernel[held_out][:, train], self.y[held_out]
            if self.fold.numeric:
                merit = -((machine.predict(between) - truth) ** 2)
            else:
                decisions = machine.decision_function(between)
                decisions = np.column_stack([-decisions, decisions]) if decisions.ndim == 1 else decisions
                is_true = truth[:, None] == machine.classes_
                margin = np.where(is_true, decisions, -9).max(axis=1) - np.where(is_true, -np.inf, decisions).max(
                    axis=1
                )
                merit = (margin > 0) + _TIE_BREAK * np.minimum(margin, 1)
            total += merit @ self.weights[held_out]
        return total
