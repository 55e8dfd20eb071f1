"""Recursive elimination: refit on what is left, drop the least important, and repeat."""

from collections.abc import Callable
from dataclasses import KW_ONLY

import numpy as np
from sklearn.svm import SVC, SVR

from speechmarker.parameters import ClassWeight, Count, Positive, Share
from speechmarker.selection.base import Selector, selector, unchecked_fits
from speechmarker.selection.fold import Fold, Ranking


def eliminate(
    n_columns: int, importance: Callable[[np.ndarray], np.ndarray], n_dropped: Callable[[int], int]
) -> np.ndarray:
    """Column numbers, best first. `importance` scores the columns that are left."""
    left, dropped = np.arange(n_columns), []
    while len(left) > 1:
        best_first = left[np.argsort(-importance(left), kind="stable")]
        n_kept = len(left) - int(np.clip(n_dropped(len(left)), 1, len(left) - 1))
        left = np.sort(best_first[:n_kept])
        dropped.append(best_first[n_kept:])
    return np.concatenate([left, *reversed(dropped)])


@selector
class SVMRFE(Selector):
    """Recursive elimination by the squared weights of a linear SVM (Guyon et al. 2002).

    Parameters
    ----------
    step : how many features go at each refit, or what share of those left
    cost : the SVM's C
    """

    _: KW_ONLY
    step: Count | Share = 0.1
    cost: Positive = 1.0
    class_weight: ClassWeight = "balanced"

    def _fold_seconds(self, n_rows: int, n_columns: int) -> float:
        refits = n_columns / self.step if self.step >= 1 else (1 + np.log(n_columns)) / self.step
        return refits * (1e-3 + 3e-7 * n_rows**2 + 2e-9 * n_rows * n_columns)

    def _rank(self, fold: Fold) -> Ranking:
        features = np.ascontiguousarray(fold.X.T)
        y = fold.targets()[:, 0] if fold.numeric else fold.y
        weights = fold.row_weights(self.class_weight)
        machine = (SVR if fold.numeric else SVC)(kernel="precomputed", C=self.cost)
        gram, present = fold.X @ features, np.ones(len(features), dtype=bool)

        def importance(left: np.ndarray) -> np.ndarray:
            nonlocal gram
            # Taking the dropped features out of the kernel is far cheaper than computing it again.
            present[left] = False
            gram -= features[present].T @ features[present]
            present[:] = False
            present[left] = True
            return ((features @ _row_coefficients(machine.fit(gram, y, weights), len(y)))[left] ** 2).sum(axis=1)

        with unchecked_fits():
            order = eliminate(len(features), importance, lambda n: int(self.step * (1 if self.step >= 1 else n)))
        return Ranking.from_order(order)


def _row_coefficients(machine: SVC | SVR, n_rows: int) -> np.ndarray:
    """Rows × classifiers, unpacked from libsvm's layout of one classifier for each pair of classes."""
    if len(machine.dual_coef_) == 1:
        coefficients = np.zeros((n_rows, 1))
        coefficients[machine.support_] = machine.dual_coef_.T
        return coefficients
    of_class = np.split(np.arange(len(machine.support_)), np.cumsum(machine.n_support_)[:-1])
    pairs = np.transpose(np.triu_indices(len(of_class), 1))
    coefficients = np.zeros((n_rows, len(pairs)))
    for column, (first, second) in enumerate(pairs):
        for own, row in ((first, second - 1), (second, first)):
            coefficients[machine.support_[of_class[own]], column] = machine.dual_coef_[row, of_class[own]]
    return coefficients
