"""Impurity importance from extremely randomised trees (Geurts et al. 2006).

Only the importances are wanted, so no tree is stored. On a cohort of a hundred that makes a tree tens of times
cheaper than scikit-learn's, and enough of them can be grown for the importances to settle.
"""

import numpy as np

from speechmarker.compiling import njit
from speechmarker.selection.fold import Fold


def tree_importance(
    fold: Fold, weights: np.ndarray, n_trees: int, random: np.random.RandomState, n_tried: int
) -> np.ndarray:
    """The mean decrease in Gini impurity or in variance. Each split is the best of `n_tried` random ones."""
    # One-hot targets make Gini impurity a variance too, so a row adds one amount to one slot either way.
    slots, values = (np.zeros(len(weights), dtype=np.intp), fold.targets()[:, 0]) if fold.numeric else (fold.y, 1.0)
    features = np.ascontiguousarray(fold.X.T, dtype=np.float32)
    generator = np.random.default_rng(random.randint(2**31))
    decrease = _grow(features, slots, weights * values, weights, n_trees, n_tried, generator)
    return decrease / (n_trees * weights.sum())


@njit(cache=True, nogil=True, error_model="numpy")
def _grow(
    features: np.ndarray,
    slots: np.ndarray,
    amounts: np.ndarray,
    weights: np.ndarray,
    n_trees: int,
    n_tried: int,
    random: np.random.Generator,
) -> np.ndarray:
    n_features = len(features)
    decrease = np.zeros(n_features)
    candidates = np.arange(n_features)
    totals, left = np.empty(slots.max() + 1), np.empty(slots.max() + 1)
    seen = np.empty(len(slots), dtype=np.float32)
    rows = np.arange(len(slots))
    for _ in range(n_trees):
        waiting = [(0, len(rows))]
        while waiting:
            start, end = waiting.pop()
            node = rows[start:end]
            totals[:] = weight = squares = 0.0
            for row in node:
                totals[slots[row]] += amounts[row]
                weight += weights[row]
                squares += amounts[row] ** 2 / weights[row]
            before = 0.0
            for total in totals:
                before += total**2 / weight
            if len(node) < 2 or squares - before < 1e-9 * weight:
                continue
            best_feature, best_cut, best_after, n_varying = -1, np.float32(0), -1.0, 0
            for drawn in range(n_features):
                swap = drawn + int(random.random() * (n_features - drawn))
                feature = candidates[swap]
                candidates[swap], candidates[drawn] = candidates[drawn], feature
                lowest, highest = np.float32(np.inf), np.float32(-np.inf)
                for index in range(len(node)):
                    seen[index] = value = features[feature, node[index]]
                    lowest, highest = min(lowest, value), max(highest, value)
                cut = np.float32(lowest + random.random() * (highest - lowest))
                if not cut < highest:
                    continue
                left[:] = left_weight = 0.0
                for index in range(len(node)):
                    goes_left = seen[index] <= cut
                    left[slots[node[index]]] += goes_left * amounts[node[index]]
                    left_weight += goes_left * weights[node[index]]
                of_left = of_right = 0.0
                for slot in range(len(left)):
                    of_left += left[slot] ** 2
                    of_right += (totals[slot] - left[slot]) ** 2
                after = of_left / left_weight + of_right / (weight - left_weight)
                if after > best_after:
                    best_feature, best_cut, best_after = feature, cut, after
                n_varying += 1
                if n_varying == n_tried:
                    break
            if best_feature < 0:
                continue
            decrease[best_feature] += max(0.0, best_after - before)
            middle = 0
            for index in range(len(node)):
                if features[best_feature, node[index]] <= best_cut:
                    node[middle], node[index] = node[index], node[middle]
                    middle += 1
            waiting.append((start, start + middle))
            waiting.append((start + middle, end))
    return decrease
