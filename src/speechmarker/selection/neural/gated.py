"""The single-network rankers: a trainable gate on each input, in front of a perceptron."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Annotated

import torch
from torch import Tensor

from speechmarker.parameters import NotNegative, Range
from speechmarker.selection.base import selector
from speechmarker.selection.fold import Fold
from speechmarker.selection.neural.activations import Relu
from speechmarker.selection.neural.adam import Adam
from speechmarker.selection.neural.inputs import Rows
from speechmarker.selection.neural.network import Network
from speechmarker.selection.neural.ranker import NeuralRanker
from speechmarker.selection.neural.streams import Streams
from speechmarker.selection.neural.training import BATCH, Phase, Samples, Trainer, relaxed_keep, relaxed_keep_backward


@selector
class DFS(NeuralRanker):
    """Deep feature selection (Li, Chen and Wasserman 2016): a weight w on each input, whose size is its score.

    Parameters
    ----------
    penalty : the strength of the elastic net on w
    network_penalty : that of the elastic net on the perceptron's matrices, which would otherwise make up for a small w
    mix : the share of each penalty that is Σ|w|; the rest is Σw² / 2
    """

    _: KW_ONLY
    penalty: NotNegative = 0.01
    network_penalty: NotNegative = 0.001
    mix: Annotated[float, Range(0, 1)] = 0.5

    def _trainer(self, folds: Sequence[Fold], streams: Streams) -> Trainer:
        return DFSTrainer(self, self._samples(folds, streams), streams)


@selector
class DropoutFR(NeuralRanker):
    """Dropout feature ranking (Chang, Rampasek and Goldenberg 2017): each input's score is 1 − its dropout rate.

    Parameters
    ----------
    penalty : the cost in loss of each feature that a sample keeps
    """

    _: KW_ONLY
    penalty: NotNegative = 0.01

    def _trainer(self, folds: Sequence[Fold], streams: Streams) -> Trainer:
        return DropoutFRTrainer(self, self._samples(folds, streams), streams)


class GatedTrainer(Trainer):
    CURVES = ("task",)

    def __init__(self, settings: NeuralRanker, samples: Samples, streams: Streams, first_gate: float) -> None:
        super().__init__(streams)
        self.samples, self.n_steps = samples, settings.steps
        self.network = Network(streams, [samples.n_features, *settings.hidden, samples.n_outputs], Relu)
        self.gates = self.backend.zeros(streams.n_folds, 1, samples.n_features) + first_gate
        self.gate_gradient = torch.zeros_like(self.gates)
        self.optimisers = [
            Adam(*pair, settings.learning_rate, self.backend)
            for pair in ((self.network.values, self.network.gradient), (self.gates, self.gate_gradient))
        ]

    def phases(self) -> list[Phase]:
        return [(self.step, self.n_steps)]

    def step(self) -> None:
        samples, targets = self.samples.draw()
        factors = self.factors()
        loss, gradient = self.samples.loss(self.network.forward(Rows(samples * factors)), targets)
        self.network.backward(gradient)
        self.finish_gradients(factors, self.network.input_gradient().mul_(samples))
        for optimiser in self.optimisers:
            optimiser.step()
        self.record(loss[:, 0])

    def factors(self) -> Tensor:
        """What the batch is multiplied by."""
        raise NotImplementedError

    def finish_gradients(self, factors: Tensor, of_factors: Tensor) -> None:
        """Set the gates' gradient, and add the penalties'."""
        raise NotImplementedError


class DFSTrainer(GatedTrainer):
    def __init__(self, settings: DFS, samples: Samples, streams: Streams) -> None:
        super().__init__(settings, samples, streams, first_gate=1.0)
        self.settings = settings

    def factors(self) -> Tensor:
        return self.gates

    def finish_gradients(self, factors: Tensor, of_factors: Tensor) -> None:
        torch.sum(of_factors, dim=1, keepdim=True, out=self.gate_gradient)
        self._penalise(self.gates, self.gate_gradient, self.settings.penalty)
        for weight, gradient in zip(self.network.weights, self.network.weight_gradients, strict=True):
            self._penalise(weight, gradient, self.settings.network_penalty)

    def _penalise(self, values: Tensor, gradient: Tensor, strength: float) -> None:
        gradient.add_(torch.lerp(values, values.sign(), self.settings.mix), alpha=strength)

    def scores(self) -> Tensor:
        return self.gates[:, 0].abs()


class DropoutFRTrainer(GatedTrainer):
    """The gates are the logits of the dropout rates."""

    def __init__(self, settings: DropoutFR, samples: Samples, streams: Streams) -> None:
        super().__init__(settings, samples, streams, first_gate=0.0)
        self.penalty = settings.penalty

    def factors(self) -> Tensor:
        return relaxed_keep(self.gates, self.streams.uniform(BATCH, self.samples.n_features))

    def finish_gradients(self, factors: Tensor, of_factors: Tensor) -> None:
        self.gate_gradient.copy_(relaxed_keep_backward(factors, of_factors.add_(self.penalty / BATCH)))

    def scores(self) -> Tensor:
        return self.gates[:, 0].double().neg().sigmoid()
