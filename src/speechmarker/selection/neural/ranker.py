"""The base of the neural rankers: it sorts folds into batches and hands each to a trainer."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import KW_ONLY
from itertools import pairwise

import numpy as np
import torch

from speechmarker.batches import in_batches
from speechmarker.errors import InputError
from speechmarker.parameters import ClassWeight, Count, Positive, Seed
from speechmarker.selection.base import Progress, Selector, selector
from speechmarker.selection.fold import Fold, Ranking
from speechmarker.selection.neural.backend import Backend
from speechmarker.selection.neural.streams import Streams
from speechmarker.selection.neural.training import BATCH, Samples, Trainer


@selector
class NeuralRanker(Selector):
    """A ranker that trains networks.

    Parameters
    ----------
    hidden : the widths of the hidden layers
    steps : training steps, each on 32 samples
    learning_rate : the optimiser's
    device : "cpu", "cuda", "cuda:N", or "auto" for a GPU if there is one
    """

    _: KW_ONLY
    hidden: tuple[Count, ...] = (128, 32)
    steps: Count = 10_000
    learning_rate: Positive = 0.001
    class_weight: ClassWeight = "balanced"
    device: str = "auto"
    random_state: Seed = 0

    def trainer(self, folds: Sequence[Fold], backend: Backend) -> Trainer:
        """A trainer for standardised folds that have equally many features."""
        streams = Streams([self._random(fold).randint(2**31) for fold in folds], backend)
        return self._trainer(folds, streams)

    def estimated_seconds(self, n_rows: int, n_columns: int, n_folds: int = 1) -> float:
        overhead, operations = self._step_cost(n_rows, n_columns)
        if self.device != "cpu" and torch.cuda.is_available():
            return self.steps * (overhead + n_folds * operations / 5e12)
        return self.steps * n_folds * (overhead + operations / 3e10)

    def _step_cost(self, n_rows: int, n_columns: int) -> tuple[float, float]:
        """Roughly, a step's fixed seconds and its arithmetic operations."""
        return 2e-4, 8 * BATCH * self._n_weights(n_columns)

    def _n_weights(self, n_inputs: int) -> int:
        return sum(inputs * outputs for inputs, outputs in pairwise([n_inputs, *self.hidden, 1]))

    def gains_from_batches(self) -> bool:
        return Backend.named(self.device).device.type == "cuda"

    def _trainer(self, folds: Sequence[Fold], streams: Streams) -> Trainer:
        raise NotImplementedError

    def _samples(self, folds: Sequence[Fold], streams: Streams) -> Samples:
        return Samples(folds, [fold.row_weights(self.class_weight) for fold in folds], streams)

    def _rank_all(self, folds: Sequence[Fold], progress: Progress) -> list[Ranking]:
        return self._train_all(folds, progress)

    def _train_all(self, folds: Sequence[Fold], progress: Progress) -> list[Ranking]:
        backend = Backend.named(self.device)
        alike = defaultdict(list)
        for index, fold in enumerate(folds):
            alike[fold.X.shape[1], fold.classes].append(index)
        rankings: dict[int, Ranking] = {}

        def train(batch: Sequence[Fold]) -> list[Ranking]:
            with backend.training():
                trainer = self.trainer(batch, backend)
                trainer.train(progress)
                return trainer.rankings()

        for members in alike.values():
            trained = in_batches([folds[i] for i in members], lambda left: self._batch_size(left[0], backend), train)
            rankings.update(zip(members, trained, strict=True))
        if not all(np.isfinite(ranking.scores).all() for ranking in rankings.values()):
            raise InputError(f"{type(self).__name__}'s training diverged. Lower its learning_rate.")
        return [rankings[index] for index in range(len(folds))]

    def _batch_size(self, fold: Fold, backend: Backend) -> int:
        if backend.device.type != "cuda":
            # One fold's arrays fit a core's cache, and several folds' do not.
            return 1
        rows, features = fold.X.shape
        width = features + sum(self.hidden)
        floats = rows * features + 8 * BATCH**2 * width + 16 * width * max(self.hidden, default=1) + self.steps
        torch.cuda.empty_cache()
        free_bytes = torch.cuda.mem_get_info(backend.device)[0]
        return max(1, int(0.7 * free_bytes / (4 * floats)))
