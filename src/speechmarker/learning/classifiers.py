"""Classifiers that fill, scale, fit and calibrate from their training rows alone.

A fitted SVM is plain arrays, so that it can be saved as JSON and opened by any later release.
"""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR

from speechmarker.errors import InputError
from speechmarker.learning.preprocessing import Standardiser
from speechmarker.learning.splits import speaker_folds

_CALIBRATION_FOLDS = 5
# Up to this many rows the whole kernel matrix is computed at once, which is far faster on a wide table.
_MOST_ROWS_PRECOMPUTED = 6_000
# libsvm's time grows faster than the square of the rows. Past this many, a linear SVM has the squared loss.
MOST_ROWS_WITH_HINGE = 1_500


class Linear(NamedTuple):
    weights: np.ndarray
    intercepts: np.ndarray

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return rows @ self.weights + self.intercepts


@dataclass(frozen=True)
class Svm:
    kernel: Literal["linear", "rbf"] = "linear"
    cost: float = 1.0
    balanced: bool = True
    calibrate: bool = False
    always_hinge: bool = False

    def fit(self, X: np.ndarray, y: np.ndarray, speakers: np.ndarray) -> "FittedSvm":
        """`y` holds class numbers from 0, with none absent; or floats, for regression."""
        standardiser = Standardiser.fit(X)
        rows, gamma = standardiser.transform(X), 1 / max(1, standardiser.usable.sum())
        numeric = y.dtype.kind == "f"
        centre, spread = (y.mean(), y.std() or 1.0) if numeric else (0.0, 1.0)
        with config_context(assume_finite=True, skip_parameter_validation=True):
            output, vectors = self._solve(rows, (y - centre) / spread if numeric else y, gamma)
        output = Linear(output.weights * spread, output.intercepts * spread + centre)
        in_pairs = not numeric and output.weights.shape[1] > 1 and not self._is_large_and_linear(rows)
        calibration = self._calibration(X, y, speakers) if self.calibrate and not numeric else None
        return FittedSvm(
            standardiser, vectors, gamma, output, 0 if numeric else int(y.max()) + 1, in_pairs, calibration
        )

    def _is_large_and_linear(self, rows: np.ndarray) -> bool:
        return self.kernel == "linear" and len(rows) > MOST_ROWS_WITH_HINGE and not self.always_hinge

    def _solve(self, rows: np.ndarray, y: np.ndarray, gamma: float) -> tuple[Linear, np.ndarray | None]:
        """The output layer, over the features or else over the RBF kernel at the support vectors."""
        numeric = y.dtype.kind == "f"
        options: dict[str, Any] = (
            {"epsilon": 0.1} if numeric else {"class_weight": "balanced" if self.balanced else None}
        )
        if self._is_large_and_linear(rows):
            options |= {"loss": "squared_epsilon_insensitive"} if numeric else {}
            machine = (LinearSVR if numeric else LinearSVC)(C=self.cost, dual=False, **options).fit(rows, y)
            return Linear(np.atleast_2d(machine.coef_).T, machine.intercept_), None
        machine = (SVR if numeric else SVC)(C=self.cost, kernel="precomputed", gamma=gamma, **options)
        if self.kernel == "linear":
            weights = _by_pair(machine.fit(rows @ rows.T, y))
            return Linear(rows[machine.support_].T @ weights, machine.intercept_), None
        if len(rows) <= _MOST_ROWS_PRECOMPUTED:
            machine.fit(rbf_kernel(rows, gamma=gamma), y)
        else:
            machine.set_params(kernel="rbf").fit(rows, y)
        return Linear(_by_pair(machine), machine.intercept_), rows[machine.support_]

    def _calibration(self, X: np.ndarray, y: np.ndarray, speakers: np.ndarray) -> Linear:
        """Platt scaling on decision values of speakers that the machine has not seen.

        Priors are equal: with the cohort's own, the likeliest class would undo the balancing.
        """
        n_classes = y.max() + 1
        folds = speaker_folds(y, speakers, _CALIBRATION_FOLDS, np.random.default_rng(0))
        decisions = np.full((len(y), n_classes), np.nan)
        for fold in np.unique(folds):
            train = folds != fold
            if len(np.unique(y[train])) == n_classes:
                inner = replace(self, calibrate=False).fit(X[train], y[train], speakers[train])
                decisions[~train] = inner.scores(X[~train])
        scored = ~np.isnan(decisions[:, 0])
        if len(np.unique(y[scored])) < n_classes:
            raise InputError("evaluation.calibrate needs two training speakers of every class in every fold.")
        scaling = LogisticRegression(class_weight="balanced").fit(decisions[scored], y[scored])
        # With two classes it gives the second's logit alone.
        missing = n_classes - len(scaling.coef_)
        return Linear(np.pad(scaling.coef_.T, ((0, 0), (missing, 0))), np.pad(scaling.intercept_, (missing, 0)))


def _by_pair(machine: Any) -> np.ndarray:
    """Support vectors × pairs of classes, from libsvm's packed layout."""
    packed = machine.dual_coef_
    if len(packed) == 1:
        return packed.T
    owners = np.repeat(np.arange(len(packed) + 1), machine.n_support_)
    pairs = combinations(range(len(packed) + 1), 2)
    return np.column_stack([packed[j - 1] * (owners == i) + packed[i] * (owners == j) for i, j in pairs])


@dataclass(frozen=True)
class FittedSvm:
    """`n_classes` is 0 for regression. `in_pairs` says that `output` has a column for each pair of classes."""

    standardiser: Standardiser
    support_vectors: np.ndarray | None
    gamma: float
    output: Linear
    n_classes: int
    in_pairs: bool
    calibration: Linear | None

    def scores(self, X: np.ndarray) -> np.ndarray:
        """Rows × classes, the largest being the label: decision values, or probabilities if calibrated.

        For regression, one column of estimates.
        """
        rows = self.standardiser.transform(X)
        if self.support_vectors is not None:
            rows = np.exp(-self.gamma * cdist(rows, self.support_vectors, "sqeuclidean"))
        decisions = self.output(rows)
        if self.n_classes == 2:
            decisions = decisions * [-1, 1]
        elif self.in_pairs:
            first, second = np.eye(self.n_classes)[np.array(list(combinations(range(self.n_classes), 2))).T]
            # Each pair votes. Margins only break ties, as in scikit-learn.
            margins = decisions @ (first - second)
            decisions = (decisions >= 0) @ first + (decisions < 0) @ second + margins / (3 * (np.abs(margins) + 1))
        return softmax(self.calibration(decisions), axis=1) if self.calibration else decisions


class NearestNeighbour:
    def fit(self, X: np.ndarray, y: np.ndarray, speakers: np.ndarray) -> "FittedNeighbour":
        standardiser = Standardiser.fit(X)
        return FittedNeighbour(standardiser, standardiser.transform(X), np.eye(y.max() + 1)[y])


class FittedNeighbour(NamedTuple):
    standardiser: Standardiser
    rows: np.ndarray
    one_hot: np.ndarray

    def scores(self, X: np.ndarray) -> np.ndarray:
        return self.one_hot[cdist(self.standardiser.transform(X), self.rows, "sqeuclidean").argmin(axis=1)]


Learner = Svm | NearestNeighbour
