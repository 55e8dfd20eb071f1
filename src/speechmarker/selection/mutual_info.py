"""Nearest-neighbour estimates of mutual information, by sorting: one feature needs no search tree."""

from dataclasses import KW_ONLY

import numpy as np
from scipy.special import digamma

from speechmarker.compiling import njit
from speechmarker.parameters import Count, Seed
from speechmarker.selection.base import selector
from speechmarker.selection.filters import Filter
from speechmarker.selection.fold import Fold, Ranking

TIE_BREAKING_NOISE = 1e-10


@selector
class MutualInfo(Filter):
    """Mutual information with the target, in nats.

    The estimates of Ross (2014) for classes and of Kraskov et al. (2004) for a number. The values are those
    of scikit-learn's `mutual_info_classif` and `mutual_info_regression`. `random_state` breaks ties.
    """

    _: KW_ONLY
    n_neighbors: Count = 3
    random_state: Seed = 0

    def _score(self, fold: Fold) -> Ranking:
        random = self._random(fold)
        spread = fold.X.std(axis=0)
        X = fold.X / np.where(spread > 0, spread, 1.0)
        X += TIE_BREAKING_NOISE * random.standard_normal(X.shape)
        if fold.numeric:
            y = fold.targets()[:, 0] + TIE_BREAKING_NOISE * random.standard_normal(len(X))
            information = _with_number(X, y, min(self.n_neighbors, len(X) - 1))
        else:
            information = _with_classes(X, fold.y, self.n_neighbors)
        return Ranking(np.maximum(information, 0.0))


def _sorted_features(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    features = np.ascontiguousarray(X.T)
    order = features.argsort(axis=1)
    return np.take_along_axis(features, order, axis=1), order


def _with_classes(X: np.ndarray, y: np.ndarray, n_neighbors: int) -> np.ndarray:
    has_neighbour = np.bincount(y)[y] > 1
    if not has_neighbour.any():
        return np.zeros(X.shape[1])
    X, y = X[has_neighbour], y[has_neighbour]
    class_sizes = np.bincount(y)
    neighbours = np.minimum(n_neighbors, class_sizes - 1)
    values, order = _sorted_features(X)
    crowding = _class_crowding(values, y[order], class_sizes, neighbours, digamma(np.arange(len(y) + 1)))
    return digamma(len(y)) + np.mean(digamma(neighbours[y]) - digamma(class_sizes[y])) - crowding


def _with_number(X: np.ndarray, y: np.ndarray, n_neighbors: int) -> np.ndarray:
    if n_neighbors < 1:
        return np.zeros(X.shape[1])
    values, order = _sorted_features(X)
    y_order = y.argsort()
    y_positions = y_order.argsort()[order]
    crowding = _joint_crowding(values, y_positions, y[y_order], n_neighbors, digamma(np.arange(len(y) + 1)))
    return digamma(len(y)) + digamma(n_neighbors) - crowding


@njit(cache=True, inline="always")
def _count_nearer(values: np.ndarray, centre: int, radius: float) -> int:
    """How many sorted values lie strictly within `radius` of the one at `centre`, itself included."""
    low = high = centre
    while low > 0 and values[centre] - values[low - 1] < radius:
        low -= 1
    while high + 1 < len(values) and values[high + 1] - values[centre] < radius:
        high += 1
    return high - low + 1


@njit(cache=True, nogil=True)
def _class_crowding(
    values: np.ndarray, labels: np.ndarray, class_sizes: np.ndarray, neighbours: np.ndarray, psi: np.ndarray
) -> np.ndarray:
    """Per feature, the mean ψ(number of points nearer than a point's k-th neighbour in its own class)."""
    n_features, n_rows = values.shape
    crowding = np.zeros(n_features)
    members = np.empty((len(class_sizes), n_rows), dtype=np.intp)
    filled = np.empty(len(class_sizes), dtype=np.intp)
    for feature in range(n_features):
        line = values[feature]
        filled[:] = 0
        for position in range(n_rows):
            label = labels[feature, position]
            members[label, filled[label]] = position
            filled[label] += 1
        for label in range(len(class_sizes)):
            own, size, k = members[label], class_sizes[label], neighbours[label]
            for index in range(size):
                here, radius = line[own[index]], np.inf
                # The k nearest are a run of k + 1 class members that includes this one.
                for start in range(max(0, index - k), min(index, size - 1 - k) + 1):
                    radius = min(radius, max(here - line[own[start]], line[own[start + k]] - here))
                crowding[feature] += psi[_count_nearer(line, own[index], radius)]
    return crowding / n_rows


@njit(cache=True, nogil=True)
def _joint_crowding(
    values: np.ndarray, y_positions: np.ndarray, y_sorted: np.ndarray, k: int, psi: np.ndarray
) -> np.ndarray:
    """Per feature, the mean ψ(count along x) + ψ(count along y) within each point's k-th neighbour."""
    n_features, n_rows = values.shape
    crowding = np.zeros(n_features)
    nearest = np.empty(k)
    for feature in range(n_features):
        line, y = values[feature], y_sorted[y_positions[feature]]
        for centre in range(n_rows):
            nearest[:] = np.inf
            for direction in (1, -1):
                other = centre + direction
                while 0 <= other < n_rows and abs(line[other] - line[centre]) < nearest[-1]:
                    distance = max(abs(line[other] - line[centre]), abs(y[other] - y[centre]))
                    for slot in range(k):
                        nearest[slot], distance = min(nearest[slot], distance), max(nearest[slot], distance)
                    other += direction
            crowding[feature] += psi[_count_nearer(line, centre, nearest[-1])]
            crowding[feature] += psi[_count_nearer(y_sorted, y_positions[feature, centre], nearest[-1])]
    return crowding / n_rows
