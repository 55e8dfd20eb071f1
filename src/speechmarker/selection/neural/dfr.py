"""Dual-net feature ranking (Ke 2024)."""

from collections.abc import Sequence

import torch
from torch import Tensor

from speechmarker.selection.base import selector
from speechmarker.selection.fold import Fold
from speechmarker.selection.neural.activations import ReluDropout
from speechmarker.selection.neural.dual import N_MASKS
from speechmarker.selection.neural.inputs import EachFeatureAlone
from speechmarker.selection.neural.streams import Streams
from speechmarker.selection.neural.subset_search import SubsetRanker, SubsetTrainer
from speechmarker.selection.neural.training import Phase, Samples


@selector
class DFR(SubsetRanker):
    """Dual-net feature ranking: a feature's score is minus the loss that the selector predicts for it alone.

    Each step tries the `s` best features, the best mask of the last round, and 30 variations on the first.
    """

    def _trainer(self, folds: Sequence[Fold], streams: Streams) -> "DFRTrainer":
        return DFRTrainer(self, self._samples(folds, streams), streams)


class DFRTrainer(SubsetTrainer):
    OPERATOR_LAYER = ReluDropout

    def __init__(self, settings: DFR, samples: Samples, streams: Streams) -> None:
        super().__init__(settings, samples, streams)
        self.each_alone = EachFeatureAlone(self.selector.weights[0])

    def phases(self) -> list[Phase]:
        return [(self.random_round, 1), (self.round, self.n_rounds - 1)]

    def round(self) -> None:
        members = self.scores().topk(self.s).indices[:, None]
        top = self.mask_of(members)
        first, second = (
            torch.cat([top, self.best_seen, varied], dim=1)
            for varied in self.variations(members, 2 * (N_MASKS - 2)).chunk(2, dim=1)
        )
        self.learn(first, second, self.even_weights)

    def scores(self) -> Tensor:
        return -self.selector.forward(self.each_alone)[:, :, 0]
