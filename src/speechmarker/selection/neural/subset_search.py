"""What DFR and FIR share: binary masks with a fixed number of ones, varied by swaps."""

from dataclasses import KW_ONLY

import torch
from torch import Tensor

from speechmarker.errors import InputError
from speechmarker.parameters import Count
from speechmarker.selection.base import selector
from speechmarker.selection.neural.activations import Sigmoid
from speechmarker.selection.neural.adam import Adam
from speechmarker.selection.neural.dual import N_MASKS, DualTrainer
from speechmarker.selection.neural.inputs import Pairs, Rows
from speechmarker.selection.neural.lazy_adam import LazyAdam
from speechmarker.selection.neural.ranker import NeuralRanker
from speechmarker.selection.neural.sparse_inputs import SparseMasks, SparsePairs
from speechmarker.selection.neural.streams import Streams, Subsets
from speechmarker.selection.neural.training import BATCH, Samples


@selector
class SubsetRanker(NeuralRanker):
    """A dual-network ranker that searches among subsets of one size.

    Parameters
    ----------
    s : features on in each mask, whatever `n_features` is. By default a quarter of them, and at most 100.
    p : swaps that make a variation on the best mask. By default 0.3 s.
    selector_hidden : the selector's hidden layers, if not the operator's
    """

    _: KW_ONLY
    s: Count | None = None
    p: Count | None = None
    selector_hidden: tuple[Count, ...] | None = None

    def mask_sizes(self, n_columns: int) -> tuple[int, int]:
        s = self.s or max(1, min(100, n_columns // 4))
        return s, self.p or max(1, min(round(0.3 * s), n_columns - s))

    def _step_cost(self, n_rows: int, n_columns: int) -> tuple[float, float]:
        touched = self._n_weights(self.mask_sizes(n_columns)[0])
        return 6e-4, 3 * N_MASKS * BATCH * touched + 150 * self._n_weights(n_columns)

    def check_size(self, n_rows: int, n_columns: int) -> None:
        super().check_size(n_rows, n_columns)
        s, p = self.mask_sizes(n_columns)
        name = type(self).__name__
        if s >= n_columns > 1:
            raise InputError(
                f"{name}: s is {s}, but it ranks only {n_columns} features. With all of them on in every mask "
                "the ranking is noise. Lower s, or leave it out."
            )
        if p > min(s, n_columns - s) > 0:
            raise InputError(
                f"{name}: p is {p}, but with {s} of {n_columns} features on, at most "
                f"{min(s, n_columns - s)} can be swapped. Lower p, or leave it out."
            )


class SubsetTrainer(DualTrainer):
    SELECTOR_LAYER = Sigmoid

    def __init__(self, settings: SubsetRanker, samples: Samples, streams: Streams) -> None:
        self.s, p = settings.mask_sizes(samples.n_features)
        self._most_features_idle = 2 * (self.s + N_MASKS * p) < samples.n_features
        super().__init__(settings, settings.selector_hidden, samples, streams)
        self._subsets = Subsets(streams, self.n_features, self.s)
        self._leaving = Subsets(streams, self.s, p)
        self._joining = Subsets(streams, self.n_features - self.s, p)
        self.even_weights = self.backend.zeros(2 * N_MASKS) + 1 / (2 * N_MASKS)
        self.best_seen = self.backend.zeros(streams.n_folds, 1, self.n_features, dtype=torch.bool)

    def operator_optimiser(self, rate: float) -> Adam:
        if self.backend.numba and self._most_features_idle:
            return LazyAdam(self.operator, rate, 2 * self.n_rounds, self.backend)
        return super().operator_optimiser(rate)

    def pairs(self, masks: Tensor, samples: Tensor) -> Rows:
        if not self.backend.numba:
            return Pairs(masks.float(), samples)
        if isinstance(self.operator_adam, LazyAdam):
            self.operator_adam.prepare(masks)
        else:
            self.operator.weight_gradients[0].zero_()
        return SparsePairs(masks, samples)

    def mask_of(self, members: Tensor) -> Tensor:
        """Masks that are on at `members`, which is (folds, masks, s)."""
        masks = self.backend.zeros(*members.shape[:2], self.n_features, dtype=torch.bool)
        return masks.scatter_(2, members, True)

    def random_masks(self, count: int) -> Tensor:
        return self.mask_of(self._subsets.draw(count))

    def variations(self, members: Tensor, count: int) -> Tensor:
        """`count` masks, each the one at `members` (folds, 1, s) with p ones swapped for zeros."""
        inside = members[:, 0].sort().values
        leaving = inside.gather(1, self._leaving.draw(count).flatten(1))
        # The n-th feature outside the mask is n plus the number of members before it.
        places = self._joining.draw(count).flatten(1)
        outsiders_before = inside - torch.arange(self.s, device=inside.device)
        joining = places + torch.searchsorted(outsiders_before, places, right=True)
        masks = self.mask_of(members).repeat(1, count, 1)
        masks.scatter_(2, leaving.unflatten(1, (count, -1)), False)
        return masks.scatter_(2, joining.unflatten(1, (count, -1)), True)

    def random_round(self) -> None:
        self.learn(self.random_masks(N_MASKS), self.random_masks(N_MASKS), self.even_weights)

    def learn(self, first: Tensor, second: Tensor, weights: Tensor) -> None:
        """One round, on the masks of its two steps."""
        losses = torch.cat([self.operator_step(first), self.operator_step(second)], dim=1)
        masks = torch.cat([first, second], dim=1)
        source = SparseMasks(masks) if self.backend.numba else Rows(masks.float())
        loss = self.selector_backward(source, losses, weights)
        self.selector_adam.step()
        lowest = losses.argmin(dim=1)[:, None, None].expand_as(self.best_seen)
        torch.gather(masks, 1, lowest, out=self.best_seen)
        self.record(losses.mean(dim=1), loss)
