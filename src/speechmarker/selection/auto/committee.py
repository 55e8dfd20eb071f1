"""Recursive elimination in which three learners vote at every step.

Trees see thresholds and interactions and ignore outliers. Kernel ridge regression sees smooth effects and what each
feature adds to the others. Nearest neighbours attend to the cases that are still confused. Blending their views of
the features that are left does better than blending three finished rankings.
"""

import numpy as np
from scipy import linalg
from sklearn.metrics.pairwise import euclidean_distances

from speechmarker.learning.preprocessing import Standardiser
from speechmarker.selection.auto.extra_trees import tree_importance
from speechmarker.selection.elimination import eliminate
from speechmarker.selection.fold import Fold

# The kernel and the neighbours hold a value for every pair of rows, so they see a sample of a larger table.
MOST_PAIRED_ROWS = 1_500

_TREE_ROWS_A_STEP = 40_000
_RIDGE = 3.0
_NEIGHBOURHOOD = 0.45  # in standard deviations of the squared distances


def committee_order(
    fold: Fold, class_weight: str | dict | None, random: np.random.RandomState, effort: float = 1.0
) -> np.ndarray:
    """Column numbers, best first. `effort` scales the number of trees."""
    weights = fold.row_weights(class_weight)
    n_trees = max(10, int(effort * np.clip(_TREE_ROWS_A_STEP / len(weights), 60, 1_000)))
    sample = fold.rows(fold.sample(MOST_PAIRED_ROWS, random))
    pairs = _Pairs(sample, sample.row_weights(class_weight))

    def importance(left: np.ndarray) -> np.ndarray:
        # Impurity importances have a long tail, which would otherwise leave the trees no say among the weak.
        by_trees = np.sqrt(tree_importance(fold.columns(left), weights, n_trees, random, int(1.5 * len(left) ** 0.5)))
        votes = np.column_stack([by_trees, *pairs.importances(left)])
        return Standardiser.fit(votes).transform(votes).sum(axis=1)

    return eliminate(fold.X.shape[1], importance, lambda n_left: int(n_left * (0.4 if n_left > 300 else 0.2)))


def without_outliers(X: np.ndarray) -> np.ndarray:
    clipped = X.clip(-2.5, 2.5)
    return Standardiser.fit(clipped).transform(clipped)


class _Pairs:
    """Each importance is how much a learner would gain if a feature counted for more in its distances."""

    def __init__(self, fold: Fold, weights: np.ndarray) -> None:
        self.X, self.weights = without_outliers(fold.X).astype(np.float32), weights.astype(np.float32)
        targets = fold.targets().astype(np.float32)
        self.alike = np.exp(-2 * (targets - targets.T) ** 2) if fold.numeric else targets @ targets.T
        self.targets = targets - np.average(targets, axis=0, weights=self.weights)
        speakers = fold.speakers()
        self.same_speaker = speakers[:, None] == speakers

    def importances(self, left: np.ndarray) -> list[np.ndarray]:
        X = self.X[:, left]
        distances = euclidean_distances(X, squared=True)
        gains = self._kernel_ridge(distances / len(left)), self._neighbours(distances)
        # Σᵢₖ gainᵢₖ (xᵢ − xₖ)² / 2, for a symmetric gain.
        return [gain.sum(axis=1) @ X**2 - ((gain @ X) * X).sum(axis=0) for gain in gains]

    def _kernel_ridge(self, distances: np.ndarray) -> np.ndarray:
        kernel = np.exp(-np.minimum(distances, 30))
        dual = linalg.cho_solve(linalg.cho_factor(kernel + np.diag(_RIDGE / self.weights)), self.targets)
        return -(dual @ dual.T) * kernel

    def _neighbours(self, distances: np.ndarray) -> np.ndarray:
        """The gradient of the soft nearest-neighbour likelihood, a row's neighbours being other speakers'."""
        scaled = np.where(self.same_speaker, np.float32(1e9), distances / (_NEIGHBOURHOOD * distances.std() + 1e-9))
        share = np.exp(-np.minimum(scaled - scaled.min(axis=1, keepdims=True), 30)) * self.weights
        share /= share.sum(axis=1, keepdims=True)
        right = (share * self.alike).sum(axis=1, keepdims=True)
        # The tenth keeps a row that no neighbour agrees with, perhaps mislabelled, from ruling the rest.
        gain = self.weights[:, None] * share * (right - self.alike) / (right + 0.1)
        return gain + gain.T
