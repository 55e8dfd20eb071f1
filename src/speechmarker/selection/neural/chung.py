"""Importance from a plain trained network, by the measures that Chung compares."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, replace
from itertools import combinations

import numpy as np
import torch
from torch import Tensor

from speechmarker.learning.splits import speaker_folds
from speechmarker.parameters import Count, Positive
from speechmarker.selection import weight_measures
from speechmarker.selection.base import Progress, selector
from speechmarker.selection.fold import Fold, Ranking
from speechmarker.selection.neural.activations import Relu, Sigmoid
from speechmarker.selection.neural.backend import Backend
from speechmarker.selection.neural.inputs import Rows
from speechmarker.selection.neural.network import Network
from speechmarker.selection.neural.ranker import NeuralRanker
from speechmarker.selection.neural.streams import Streams
from speechmarker.selection.neural.training import Phase, Trainer, padded
from speechmarker.selection.weight_measures import Degrees

_EPOCHS_BETWEEN_CHECKS = 20
_RETRAININGS_BYTES = 2**28


@selector
class PlainNetworkRanker(NeuralRanker):
    """Trains a ReLU network with sigmoid outputs by gradient descent on the squared error.

    Speakers are split 60/20/20 into training, validation and test. The weights that did best on validation are kept.

    Parameters
    ----------
    steps : epochs
    """

    _: KW_ONLY
    hidden: tuple[Count, ...] = (6, 12, 24, 48, 24, 12, 6)
    steps: Count = 100_000
    learning_rate: Positive = 0.1

    def _step_cost(self, n_rows: int, n_columns: int) -> tuple[float, float]:
        return 4e-5 * (1 + len(self.hidden)), 4 * n_rows * self._n_weights(n_columns)

    def _trainer(self, folds: Sequence[Fold], streams: Streams) -> Trainer:
        return PlainTrainer(self, folds, streams)

    def measure(self, weights: list[np.ndarray], test_error: float) -> np.ndarray:
        raise NotImplementedError


@selector
class Garson(PlainNetworkRanker):
    """Chung's G: the size of Garson's signed share of the weights."""

    def measure(self, weights: list[np.ndarray], test_error: float) -> np.ndarray:
        return np.abs(weight_measures.garson(weights)).mean(axis=1)


@selector
class Milne(PlainNetworkRanker):
    """Chung's M: the size of Milne's share of the weights."""

    def measure(self, weights: list[np.ndarray], test_error: float) -> np.ndarray:
        return np.abs(weight_measures.milne(weights)).mean(axis=1)


@selector
class Gedeon(PlainNetworkRanker):
    """Chung's Q: Gedeon's share of the absolute weights."""

    def measure(self, weights: list[np.ndarray], test_error: float) -> np.ndarray:
        return weight_measures.gedeon(weights).mean(axis=1)


@selector
class WeightAngleMean(PlainNetworkRanker):
    """Chung's U: the mean angle between an input's outgoing weights and the other inputs'."""

    def measure(self, weights: list[np.ndarray], test_error: float) -> np.ndarray:
        return weight_measures.angle_measures(weights[0])[0]


@selector
class WeightAngleCount(PlainNetworkRanker):
    """Chung's W: fewest other inputs whose outgoing weights are within `threshold` degrees."""

    _: KW_ONLY
    threshold: Degrees = 15.0

    def measure(self, weights: list[np.ndarray], test_error: float) -> np.ndarray:
        return weight_measures.fewest_near(weights[0], self.threshold)


@selector
class BruteForce(PlainNetworkRanker):
    """Chung's B: retrains without each pair of features, all in one batch and from the same start.

    A feature's score is the mean test error of the runs that lacked it, less that of the runs that had it. The time
    grows with the square of the number of features.
    """

    _: KW_ONLY
    steps: Count = 10_000

    def _step_cost(self, n_rows: int, n_columns: int) -> tuple[float, float]:
        overhead, operations = super()._step_cost(n_rows, n_columns)
        return overhead, operations * n_columns**2 / 2

    def measure(self, weights: list[np.ndarray], test_error: float) -> np.ndarray:
        return np.array([test_error])

    def _batch_size(self, fold: Fold, backend: Backend) -> int:
        return max(1, _RETRAININGS_BYTES // (8 * len(fold.y) * (fold.X.shape[1] + sum(self.hidden))))

    def _rank_all(self, folds: Sequence[Fold], progress: Progress) -> list[Ranking]:
        return [self._retrain(fold, progress) for fold in folds]

    def _retrain(self, fold: Fold, progress: Progress) -> Ranking:
        n_columns = fold.X.shape[1]
        left_out = np.array(list(combinations(range(n_columns), min(2, n_columns - 1))))
        same_start = replace(self, random_state=self._random(fold).randint(2**31))
        size = self._batch_size(fold, Backend.named(self.device))
        runs = []
        for first in range(0, len(left_out), size):
            batch = [
                replace(fold, X=fold.X * ~np.isin(np.arange(n_columns), pair))
                for pair in left_out[first : first + size]
            ]
            runs += same_start._train_all(batch, lambda done: progress(done / len(left_out)))
        errors = np.concatenate([run.scores for run in runs])
        n_lacking = np.bincount(left_out.ravel())
        lacking = np.bincount(left_out.ravel(), errors.repeat(left_out.shape[1]))
        curves = {name: np.mean([run.curves[name] for run in runs], axis=0) for name in runs[0].curves}
        return Ranking(lacking / n_lacking - (errors.sum() - lacking) / (len(errors) - n_lacking), curves)


class _Part:
    """Some rows of each fold, padded to one length with rows of no weight."""

    def __init__(
        self, folds: Sequence[Fold], chosen: Sequence[np.ndarray], class_weight: str | dict | None, backend: Backend
    ) -> None:
        columns = [
            (fold.X[rows], _unit_targets(fold)[rows], fold.row_weights(class_weight)[rows, None])
            for fold, rows in zip(folds, chosen, strict=True)
        ]
        self.rows, self.targets, self.weights = (padded(arrays, backend) for arrays in zip(*columns, strict=True))
        self.shares = self.weights / (self.weights.sum(dim=1, keepdim=True) * self.targets.shape[2])

    def residual(self, network: Network) -> Tensor:
        return network.forward(Rows(self.rows)) - self.targets

    def error(self, network: Network, weights: Tensor) -> Tensor:
        return (self.residual(network).square() * weights).sum(dim=(1, 2))


def _unit_targets(fold: Fold) -> np.ndarray:
    targets = fold.targets()
    if fold.numeric:
        return (targets - targets.min()) / (np.ptp(targets) or 1.0)
    return targets[:, 1:] if len(fold.classes) == 2 else targets


class PlainTrainer(Trainer):
    CURVES = ("training", "validation")

    def __init__(self, settings: PlainNetworkRanker, folds: Sequence[Fold], streams: Streams) -> None:
        super().__init__(streams)
        self.settings = settings
        fifths = [
            speaker_folds(fold.strata(), fold.speakers(), 5, random)
            for fold, random in zip(folds, streams.host, strict=True)
        ]
        # With under five speakers, a part that would be empty is all of them.
        self.training, self.validation, self.test = (
            _Part(
                folds,
                [np.isin(each, part) | (each.max() < min(part)) for each in fifths],
                settings.class_weight,
                self.backend,
            )
            for part in ((0, 1, 2), (3,), (4,))
        )
        widths = [folds[0].X.shape[1], *settings.hidden, self.training.targets.shape[2]]
        self.network = Network(streams, widths, Relu, output=Sigmoid)
        # He's scale. At torch's, the signal fades in so many narrow layers, and thousands of epochs change nothing.
        for weight in self.network.weights[1:]:
            weight *= 6**0.5
        self.parameters = [*self.network.weights, *self.network.biases]
        self.best = [parameter.clone() for parameter in self.parameters]
        self.best_error = self.backend.zeros(streams.n_folds) + torch.inf

    def phases(self) -> list[Phase]:
        whole, rest = divmod(self.settings.steps, _EPOCHS_BETWEEN_CHECKS)
        return [(lambda: self.epochs(_EPOCHS_BETWEEN_CHECKS), whole), (lambda: self.epochs(rest), int(rest > 0))]

    def epochs(self, count: int) -> None:
        network = self.network
        for _ in range(count):
            network.backward(self.training.residual(network).mul_(self.training.shares).mul_(2))
            network.values.sub_(network.gradient, alpha=self.settings.learning_rate)
        errors = [part.error(network, part.shares) for part in (self.training, self.validation)]
        improved = (errors[1] < self.best_error)[:, None, None]
        torch.minimum(errors[1], self.best_error, out=self.best_error)
        for best, parameter in zip(self.best, self.parameters, strict=True):
            torch.where(improved, parameter, best, out=best)
        self.record(*errors)

    def best_networks(self) -> list[tuple[list[np.ndarray], float]]:
        """For each fold, the weights that did best on validation, and their test error."""
        for best, parameter in zip(self.best, self.parameters, strict=True):
            parameter.copy_(best)
        errors = self.test.error(self.network, self.test.weights).tolist()
        weights = [layer.double().cpu().numpy() for layer in self.network.weights]
        return [([layer[fold] for layer in weights], error) for fold, error in enumerate(errors)]

    def scores(self) -> Tensor:
        return torch.from_numpy(np.array([self.settings.measure(*each) for each in self.best_networks()]))
