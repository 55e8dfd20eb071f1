"""Scores with 95% intervals that count speakers, not recordings."""

from typing import NamedTuple

import numpy as np

from speechmarker.evaluation.cross_validation import Predictions
from speechmarker.learning.metrics import weighted_metrics

_DRAWS = 1_000
_Z = 1.959964
# In cross-validation each speaker helps to train the classifiers that score the others, so errors are
# correlated in pairs. With no true effect that doubles the variance, and a bootstrap of fixed scores misses it.
_REFITTING_VARIANCE = 2.0


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def score_with_intervals(
    y: np.ndarray, predictions: Predictions, speakers: np.ndarray, *, positive: int | None, cross_validated: bool
) -> dict[str, Estimate]:
    """Wilson intervals, with the sample size that a Bayesian bootstrap of speakers shows each metric to have."""
    speaker_of_row = np.unique(speakers, return_inverse=True)[1]
    draws = np.random.default_rng(0).exponential(size=(1 + _DRAWS, speaker_of_row.max() + 1))
    draws[0] = 1.0
    metrics = weighted_metrics(y, predictions.labels, predictions.scores, draws[:, speaker_of_row], positive)
    class_speakers = np.array([len(np.unique(speakers[y == label])) for label in np.unique(y)])
    estimates = {}
    for name, values in metrics.items():
        value, variance = float(np.clip(values[0], 0, 1)), values[1:].var()
        # A perfect score does not vary under any weighting, and few errors vary too little to trust.
        n = class_speakers.min() if name in ("sensitivity", "specificity") else _balanced_size(class_speakers)
        if variance > 1e-12 and min(value, 1 - value) * n >= 2:
            n = min(value * (1 - value) / variance, len(y))
        estimates[name] = Estimate(value, *_wilson(value, n / (_REFITTING_VARIANCE if cross_validated else 1)))
    return estimates


def _balanced_size(class_speakers: np.ndarray) -> float:
    return len(class_speakers) ** 2 / (1 / class_speakers).sum()


def _wilson(share: float, n: float) -> tuple[float, float]:
    centre = (share + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    reach = _Z * np.sqrt(share * (1 - share) / n + (_Z / (2 * n)) ** 2) / (1 + _Z**2 / n)
    return float(np.clip(centre - reach, 0, share)), float(np.clip(centre + reach, share, 1))
