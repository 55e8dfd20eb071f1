"""Dual dropout ranking (Ke 2024)."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY

import torch
from torch import Tensor

from speechmarker.parameters import Count, Share
from speechmarker.selection.base import selector
from speechmarker.selection.fold import Fold
from speechmarker.selection.neural.activations import ReluNormDropout
from speechmarker.selection.neural.adam import Adam
from speechmarker.selection.neural.dual import N_MASKS, DualTrainer
from speechmarker.selection.neural.inputs import Rows
from speechmarker.selection.neural.ranker import NeuralRanker
from speechmarker.selection.neural.streams import Streams
from speechmarker.selection.neural.training import BATCH, Phase, Samples, relaxed_keep, relaxed_keep_backward


@selector
class DDR(NeuralRanker):
    """Dual dropout ranking: each feature has a dropout rate θ, learnt with the selector. Its score is 1 − θ.

    The rates part slowly. With 50 features the ranking is no better than chance at 5,000 steps, and sound from
    about 15,000; the loss is no sign of that.

    Parameters
    ----------
    initial_dropout : where every θ starts
    selector_hidden : the selector's hidden layers, if not the operator's
    """

    _: KW_ONLY
    steps: Count = 25_000
    initial_dropout: Share = 0.35
    selector_hidden: tuple[Count, ...] | None = None

    def _step_cost(self, n_rows: int, n_columns: int) -> tuple[float, float]:
        return 4e-4, 3 * N_MASKS * BATCH * self._n_weights(n_columns)

    def _trainer(self, folds: Sequence[Fold], streams: Streams) -> "DDRTrainer":
        return DDRTrainer(self, self._samples(folds, streams), streams)


class DDRTrainer(DualTrainer):
    OPERATOR_LAYER = SELECTOR_LAYER = ReluNormDropout

    def __init__(self, settings: DDR, samples: Samples, streams: Streams) -> None:
        super().__init__(settings, settings.selector_hidden, samples, streams)
        self.logits = self.backend.zeros(streams.n_folds, 1, self.n_features)
        self.logits += math.log(settings.initial_dropout / (1 - settings.initial_dropout))
        self.logit_gradient = torch.zeros_like(self.logits)
        self.logit_adam = Adam(self.logits, self.logit_gradient, settings.learning_rate, self.backend)

    def phases(self) -> list[Phase]:
        return [(self.round, self.n_rounds)]

    def round(self) -> None:
        draws = relaxed_keep(self.logits, self.streams.uniform(3 * N_MASKS, self.n_features))
        masks, fresh = draws[:, :N_MASKS], draws[:, N_MASKS:]
        losses = torch.cat([self.operator_step(masks), self.operator_step(masks)], dim=1)

        # The selector's loss is its mean absolute error over the mean of θ, which pushes the rates up.
        twice = torch.cat([masks, masks], dim=1)
        rates = self.logits.sigmoid()
        mean_rate = rates.mean(dim=2)
        loss = self.selector_backward(Rows(twice * fresh), losses, (2 * N_MASKS * mean_rate).reciprocal_())
        through_masks = relaxed_keep_backward(fresh, self.selector.input_gradient().mul_(twice))
        of_rates = (loss[:, None] / mean_rate)[:, :, None] / -self.n_features
        torch.addcmul(through_masks, of_rates, rates * (1 - rates), out=self.logit_gradient)
        self.selector_adam.step()
        self.logit_adam.step()
        self.record(losses.mean(dim=1), loss)

    def scores(self) -> Tensor:
        return self.logits[:, 0].double().neg().sigmoid()
