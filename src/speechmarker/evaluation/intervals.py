"""Scores, and differences between them, with 95% intervals that count speakers and allow for refitting."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import stats

from speechmarker.evaluation.cross_validation import Predictions
from speechmarker.learning.metrics import calibration_metrics, weighted_errors, weighted_metrics
from speechmarker.learning.preprocessing import group_means

_DRAWS = 1_000
_Z = 1.959964
# In cross-validation each speaker helps to train the classifiers that score the others, so errors are
# correlated in pairs. With no true effect that doubles the variance, and a bootstrap of fixed scores misses it.
_REFITTING_VARIANCE = 2.0


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


@dataclass
class Scorer:
    """Scores predictions of `y`, which holds class numbers or floats, under a Bayesian bootstrap of speakers."""

    y: np.ndarray
    speakers: np.ndarray
    positive: int | None = None
    cross_validated: bool = True

    @property
    def numeric(self) -> bool:
        return self.y.dtype.kind == "f"

    @property
    def main_metric(self) -> str:
        return "correlation" if self.numeric else "balanced_accuracy"

    @property
    def chance(self) -> float:
        return 0.0 if self.numeric else 1 / len(np.unique(self.y))

    def score(self, predictions: Predictions) -> dict[str, Estimate]:
        drawn = self._metrics(predictions, self._weights)
        return {name: (self._error if self.numeric else self._share)(name, values) for name, values in drawn.items()}

    def values(self, predictions: Predictions) -> dict[str, float]:
        """With no intervals, which is far quicker."""
        return {name: each[0] for name, each in self._metrics(predictions, np.ones((1, len(self.y)))).items()}

    def score_by_speaker(self, predictions: Predictions) -> dict[str, Estimate]:
        """From each speaker's mean score. A speaker with two labels is scored under each."""
        units = self._speaker_of_row if self.numeric else self._speaker_of_row * (self.y.max() + 1) + self.y
        firsts = np.unique(units, return_index=True)[1]
        y = group_means(self.y, units) if self.numeric else self.y[firsts]
        scorer = Scorer(y, self.speakers[firsts], self.positive, self.cross_validated)
        return scorer.score(Predictions.from_scores(group_means(predictions.scores, units)))

    def calibration(self, probabilities: np.ndarray) -> dict[str, Estimate]:
        drawn = calibration_metrics(self.y, probabilities, self._weights)
        return {name: self._error(name, values) for name, values in drawn.items()}

    def difference(self, first: Predictions, second: Predictions) -> tuple[Estimate, float]:
        """How much better `first` is by the main metric on the same speakers, and the two-sided p-value."""
        ours, theirs = (self._metrics(each, self._weights)[self.main_metric] for each in (first, second))
        value = float(ours[0] - theirs[0])
        # One speaker more could always have gone the other way, even where the two agree on everyone.
        error = np.sqrt(self._inflation * (ours - theirs)[1:].var() + (self._speaker_of_row.max() + 1.0) ** -2)
        return Estimate(value, value - _Z * error, value + _Z * error), 2 * stats.norm.sf(abs(value) / error)

    @cached_property
    def _speaker_of_row(self) -> np.ndarray:
        return np.unique(self.speakers, return_inverse=True)[1]

    @cached_property
    def _weights(self) -> np.ndarray:
        """Draws × rows. The first draw is the data as they are."""
        draws = np.random.default_rng(0).exponential(size=(1 + _DRAWS, self._speaker_of_row.max() + 1))
        draws[0] = 1.0
        return draws[:, self._speaker_of_row]

    @property
    def _inflation(self) -> float:
        return _REFITTING_VARIANCE if self.cross_validated else 1.0

    def _metrics(self, predictions: Predictions, weights: np.ndarray) -> dict[str, np.ndarray]:
        if self.numeric:
            return weighted_errors(self.y, predictions.labels, weights)
        return weighted_metrics(self.y, predictions.labels, predictions.scores, weights, self.positive)

    def _share(self, name: str, values: np.ndarray) -> Estimate:
        """Wilson's interval, with the sample size that the bootstrap shows the metric to have."""
        value, variance = float(np.clip(values[0], 0, 1)), values[1:].var()
        sizes = np.array([len(np.unique(self._speaker_of_row[self.y == label])) for label in np.unique(self.y)])
        # A perfect score does not vary under any weighting, and few errors vary too little to trust.
        n = sizes.min() if name in ("sensitivity", "specificity") else _balanced_size(sizes)
        if variance > 1e-12 and min(value, 1 - value) * n >= 2:
            n = min(value * (1 - value) / variance, len(self.y))
        return Estimate(value, *_wilson(value, n / self._inflation))

    def _error(self, name: str, values: np.ndarray) -> Estimate:
        """A normal interval, on a scale where the metric has no bounds."""
        is_correlation = name == "correlation"
        free = np.arctanh(values.clip(-1 + 1e-12, 1 - 1e-12)) if is_correlation else np.log(values + 1e-300)
        ends = free[0] + np.array([-_Z, _Z]) * np.sqrt(self._inflation * free[1:].var())
        return Estimate(float(values[0]), *(np.tanh(ends) if is_correlation else np.exp(ends)).tolist())


def _balanced_size(class_speakers: np.ndarray) -> float:
    return len(class_speakers) ** 2 / (1 / class_speakers).sum()


def _wilson(share: float, n: float) -> tuple[float, float]:
    centre = (share + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    reach = _Z * np.sqrt(share * (1 - share) / n + (_Z / (2 * n)) ** 2) / (1 + _Z**2 / n)
    return float(np.clip(centre - reach, 0, share)), float(np.clip(centre + reach, share, 1))
