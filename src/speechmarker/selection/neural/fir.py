"""Feature importance ranking (Wojtas and Chen 2020)."""

from collections.abc import Sequence
from dataclasses import KW_ONLY

import torch
from torch import Tensor

from speechmarker.parameters import Count, Share
from speechmarker.selection.base import selector
from speechmarker.selection.fold import Fold
from speechmarker.selection.neural.activations import Sigmoid
from speechmarker.selection.neural.dual import N_MASKS
from speechmarker.selection.neural.inputs import Rows
from speechmarker.selection.neural.streams import Streams
from speechmarker.selection.neural.subset_search import SubsetRanker, SubsetTrainer
from speechmarker.selection.neural.training import Phase, Samples

_MOST_SWAPS = 5
_N_RANDOM = N_MASKS // 2
_N_VARIED = N_MASKS - 2 - _N_RANDOM


@selector
class FIR(SubsetRanker):
    """Feature importance ranking: a score is how fast the selector's predicted loss falls with it, at the best mask.

    Parameters
    ----------
    exploration : the share of the steps, at the start, that use only random masks
    """

    _: KW_ONLY
    steps: Count = 15_000
    exploration: Share = 0.4

    def _trainer(self, folds: Sequence[Fold], streams: Streams) -> "FIRTrainer":
        return FIRTrainer(self, self._samples(folds, streams), streams)


class FIRTrainer(SubsetTrainer):
    OPERATOR_LAYER = Sigmoid

    def __init__(self, settings: FIR, samples: Samples, streams: Streams) -> None:
        super().__init__(settings, samples, streams)
        self.n_random_rounds = max(1, round(settings.exploration * self.n_rounds))
        self.weights = self.even_weights.clone()
        self.weights[0::N_MASKS] *= 5
        self.weights[1::N_MASKS] *= 10

    def phases(self) -> list[Phase]:
        return [(self.random_round, self.n_random_rounds), (self.round, self.n_rounds - self.n_random_rounds)]

    def round(self) -> None:
        members = self.search()[0]
        best = self.mask_of(members)
        first, second = (
            torch.cat([best, self.best_seen, varied, random], dim=1)
            for varied, random in zip(
                self.variations(members, 2 * _N_VARIED).chunk(2, dim=1),
                self.random_masks(2 * _N_RANDOM).chunk(2, dim=1),
                strict=True,
            )
        )
        self.learn(first, second, self.weights)

    def scores(self) -> Tensor:
        return self.search()[1][:, 0]

    def search(self) -> tuple[Tensor, Tensor]:
        """The best mask's members, (folds, 1, s), and each feature's importance there, (folds, 1, features)."""
        members = self._probe(self.backend.zeros(*self.best_seen.shape) + 0.5)[1].topk(self.s).indices
        loss, importance = self._probe(self.mask_of(members).float())
        for _ in range(_MOST_SWAPS):
            weakest = importance.gather(2, members).argmin(dim=2, keepdim=True)
            strongest_outside = importance.scatter(2, members, -torch.inf).argmax(dim=2, keepdim=True)
            trial = members.scatter(2, weakest, strongest_outside)
            trial_loss, trial_importance = self._probe(self.mask_of(trial).float())
            # A fold that has stopped improving tries the same swap again, and so stays where it is.
            better = trial_loss < loss
            if self.backend.numba and not better.any():
                break
            members, loss = torch.where(better, trial, members), torch.where(better, trial_loss, loss)
            importance = torch.where(better, trial_importance, importance)
        return members, importance

    def _probe(self, masks: Tensor) -> tuple[Tensor, Tensor]:
        """The selector's predicted loss, and minus its gradient in the mask."""
        loss = self.selector.forward(Rows(masks))
        self.selector.backward(torch.full_like(loss, -1.0), of_parameters=False)
        return loss, self.selector.input_gradient()
