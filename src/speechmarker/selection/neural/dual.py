"""The loop of the dual-network rankers.

An operator learns the task on every pairing of 32 samples with 32 masks. A selector sees only the masks, and
learns to predict the operator's loss under each. A round is two steps of the operator and one of the selector.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from speechmarker.selection.neural.activations import Identity
from speechmarker.selection.neural.adam import Adam
from speechmarker.selection.neural.inputs import Pairs, Rows
from speechmarker.selection.neural.network import Network
from speechmarker.selection.neural.ranker import NeuralRanker
from speechmarker.selection.neural.streams import Streams
from speechmarker.selection.neural.training import Samples, Trainer

N_MASKS = 32


class DualTrainer(Trainer):
    CURVES = ("operator", "selector")
    OPERATOR_LAYER: type[Identity]
    SELECTOR_LAYER: type[Identity]

    def __init__(
        self, settings: NeuralRanker, selector_hidden: Sequence[int] | None, samples: Samples, streams: Streams
    ) -> None:
        super().__init__(streams)
        self.samples, self.n_features = samples, samples.n_features
        self.n_rounds = (settings.steps + 1) // 2
        operator_widths = [2 * self.n_features, *settings.hidden, samples.n_outputs]
        selector_widths = [self.n_features, *(settings.hidden if selector_hidden is None else selector_hidden), 1]
        self.operator = Network(streams, operator_widths, self.OPERATOR_LAYER)
        self.selector = Network(streams, selector_widths, self.SELECTOR_LAYER)
        self.operator_adam = self.operator_optimiser(settings.learning_rate)
        self.selector_adam = Adam(self.selector.values, self.selector.gradient, settings.learning_rate, self.backend)

    def operator_optimiser(self, rate: float) -> Adam:
        return Adam(self.operator.values, self.operator.gradient, rate, self.backend)

    def pairs(self, masks: Tensor, samples: Tensor) -> Rows:
        return Pairs(masks, samples)

    def operator_step(self, masks: Tensor) -> Tensor:
        """Train on one batch under `masks`, and return the mean loss under each: (folds, masks)."""
        samples, targets = self.samples.draw()
        losses, gradient = self.samples.loss(self.operator.forward(self.pairs(masks, samples)), targets)
        self.operator.backward(gradient)
        self.operator_adam.step()
        return losses

    def selector_backward(self, masks: Rows, losses: Tensor, weights: Tensor) -> Tensor:
        """Find the gradient of the selector's weighted absolute error, and return that error."""
        error = self.selector.forward(masks)[:, :, 0] - losses
        gradient = error.sign().mul_(weights)
        self.selector.backward(gradient[:, :, None].clone())
        return torch.linalg.vecdot(gradient, error)
