"""Support vector machines that fill, scale, fit and calibrate from their training rows alone."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

from speechmarker.errors import InputError
from speechmarker.learning.preprocessing import Standardiser
from speechmarker.learning.splits import speaker_folds

_CALIBRATION_FOLDS = 5
# Up to this many rows the whole kernel matrix is computed at once, which is far faster on a wide table.
_MOST_ROWS_PRECOMPUTED = 6_000


@dataclass(frozen=True)
class Svm:
    kernel: Literal["linear", "rbf"] = "linear"
    cost: float = 1.0
    balanced: bool = True
    calibrate: bool = False

    def fit(self, X: np.ndarray, y: np.ndarray, speakers: np.ndarray) -> "FittedSvm":
        """`y` holds class numbers from 0, with none absent."""
        standardiser = Standardiser.fit(X)
        rows = standardiser.transform(X)
        gamma = 1 / max(1, standardiser.usable.sum())
        precomputed = len(rows) <= _MOST_ROWS_PRECOMPUTED
        machine = SVC(
            C=self.cost,
            kernel="precomputed" if precomputed else self.kernel,
            gamma=gamma,
            class_weight="balanced" if self.balanced else None,
        )
        calibration = self._calibration(X, y, speakers) if self.calibrate else None
        fitted = FittedSvm(standardiser, self.kernel, rows if precomputed else None, machine, calibration)
        machine.fit(fitted.machine_input(rows), y)
        return fitted

    def _calibration(self, X: np.ndarray, y: np.ndarray, speakers: np.ndarray) -> LogisticRegression | None:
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
        return LogisticRegression(class_weight="balanced").fit(decisions[scored], y[scored])


@dataclass(frozen=True)
class FittedSvm:
    standardiser: Standardiser
    kernel: str
    training_rows: np.ndarray | None
    machine: SVC
    calibration: LogisticRegression | None

    def machine_input(self, rows: np.ndarray) -> np.ndarray:
        if self.training_rows is None:
            return rows
        return pairwise_kernels(rows, self.training_rows, self.kernel, filter_params=True, gamma=self.machine.gamma)

    def scores(self, X: np.ndarray) -> np.ndarray:
        """Rows × classes, the largest being the label: decision values, or probabilities if calibrated."""
        decisions = self.machine.decision_function(self.machine_input(self.standardiser.transform(X)))
        if decisions.ndim == 1:
            decisions = np.column_stack([-decisions, decisions])
        return self.calibration.predict_proba(decisions) if self.calibration else decisions
