"""A multilayer perceptron for each fold, held and trained as one.

Gradients are written out rather than left to autograd: these networks are so small that recording a graph
would cost as much as the arithmetic.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from speechmarker.selection.neural.activations import Identity
from speechmarker.selection.neural.inputs import Rows
from speechmarker.selection.neural.streams import Streams

_CACHE_LINE = 16


class Network:
    """Layers of `widths`, from the input's to the output's, initialised as `torch.nn.Linear` is.

    `weights[layer]` is (folds, inputs, outputs) and `biases[layer]` (folds, 1, outputs). All are views of the
    flat `values`, and their gradients of the flat `gradient`, so an optimiser sees one array.
    """

    def __init__(
        self, streams: Streams, widths: Sequence[int], hidden: type[Identity], output: type[Identity] = Identity
    ) -> None:
        kinds = [*[hidden] * (len(widths) - 2), output]
        shapes = [
            (streams.n_folds, height, outputs)
            for (inputs, outputs), kind in zip(pairwise(widths), kinds, strict=True)
            for height in (inputs, 1, len(kind.OWN))
        ]
        sizes = np.prod(shapes, axis=1)
        starts = np.cumsum([0, *(-(-sizes // _CACHE_LINE) * _CACHE_LINE)])
        self.values = streams.backend.zeros(starts[-1])
        self.gradient = torch.zeros_like(self.values)
        values, gradients = (
            [flat[start : start + size].view(shape) for start, size, shape in zip(starts, sizes, shapes, strict=False)]
            for flat in (self.values, self.gradient)
        )
        self.weights, self.weight_gradients = values[0::3], gradients[0::3]
        self.biases, self.bias_gradients = values[1::3], gradients[1::3]
        self.activations = [
            kind(streams, own, own_gradient)
            for kind, own, own_gradient in zip(kinds, values[2::3], gradients[2::3], strict=True)
        ]
        for weight, bias, activation in zip(self.weights, self.biases, self.activations, strict=True):
            bound = weight.shape[1] ** -0.5
            for part in (weight, bias):
                part.copy_(streams.uniform(*part.shape[1:]).sub_(0.5).mul_(2 * bound))
            for index, start in enumerate(activation.OWN):
                activation.own[:, index] = start

    def forward(self, source: Rows) -> Tensor:
        """Shape (folds, rows, outputs)."""
        self._sources = []
        for weight, bias, activation in zip(self.weights, self.biases, self.activations, strict=True):
            self._sources.append(source)
            source = Rows(activation.forward(*source.forward(weight, bias)))
        return source.rows

    def backward(self, gradient: Tensor, *, of_parameters: bool = True) -> None:
        """Carry the gradient of the last `forward`'s output back through the layers."""
        for layer in reversed(range(len(self.weights))):
            self._delta, block_sums = self.activations[layer].backward(gradient)
            if of_parameters:
                self._sources[layer].backward(self._delta, block_sums, self.weight_gradients[layer])
                torch.sum(block_sums, dim=1, keepdim=True, out=self.bias_gradients[layer])
            if layer:
                gradient = torch.bmm(self._delta, self.weights[layer].mT)

    def input_gradient(self) -> Tensor:
        """After `backward`, the gradient of the rows that went in."""
        return torch.bmm(self._delta, self.weights[0].mT)
