"""Forward selection for a shrunken linear discriminant, which never takes the same information twice."""

import numpy as np

from speechmarker.learning.preprocessing import group_means
from speechmarker.selection.auto.committee import without_outliers
from speechmarker.selection.fold import Fold

_DEPTH = 200
_SHRINKAGE = 0.35
_VARIANCE_FLOOR = 0.1
_HARDEST_PAIRS = 300


def discriminant_order(fold: Fold) -> np.ndarray:
    """Column numbers, best first: each most widens the Mahalanobis distances of the closest pairs of classes.

    For a numeric target it is forward selection for ridge regression.
    """
    X = without_outliers(fold.X)
    if fold.numeric:
        means, residuals = np.vstack([fold.targets().T @ X / len(X), np.zeros(X.shape[1])]), X
    else:
        labels = np.unique(fold.y, return_inverse=True)[1]
        means = group_means(X, labels)
        residuals = X - means[labels]
    variance = (residuals**2).mean(axis=0) + _VARIANCE_FLOOR
    first, second = np.triu_indices(len(means), 1)
    distances = np.zeros(len(first))
    factors = np.zeros((min(_DEPTH, X.shape[1]), X.shape[1]))
    taken: list[int] = []
    for step in range(len(factors)):
        hardest = np.argsort(distances)[:_HARDEST_PAIRS]
        gains = (means[first[hardest]] - means[second[hardest]]) ** 2 / variance
        confusion = (1 / (2 + distances[hardest, None] + gains)).sum(axis=0)
        confusion[taken] = np.inf
        taken.append(best := int(confusion.argmin()))
        # One step of a Cholesky factorisation leaves every mean and variance conditional on the features taken.
        spread = np.sqrt(variance[best])
        covariance = (1 - _SHRINKAGE) * residuals[:, best] @ residuals / len(X)
        factors[step] = (covariance - factors[:step, best] @ factors[:step]) / spread
        factors[step, taken] = 0
        along = means[:, best] / spread
        distances += (along[first] - along[second]) ** 2
        means = means - np.outer(along, factors[step])
        variance -= factors[step] ** 2
    confusion[taken] = np.inf
    return np.r_[taken, np.argsort(confusion, kind="stable")][: X.shape[1]]
