"""What follows each linear map, forwards and backwards.

`linear` is (folds, rows, units). `offset` is (folds, blocks, units): it is added to equal blocks of rows, and
is the bias, plus the mask's own term when rows are pairs. Arguments may be overwritten.
"""

import torch
from torch import Tensor

from speechmarker.selection.neural import fused_activations
from speechmarker.selection.neural.fused_activations import NORM_EPSILON
from speechmarker.selection.neural.streams import Streams


def _add(linear: Tensor, offset: Tensor) -> Tensor:
    linear.view(*offset.shape[:2], -1, offset.shape[2]).add_(offset[:, :, None])
    return linear


def _block_sums(delta: Tensor, blocks: int) -> Tensor:
    return delta.view(len(delta), blocks, -1, delta.shape[2]).sum(dim=2)


def unpack_keep(bits: Tensor, rows: int) -> Tensor:
    """Dropout's keep mask: row r of a unit is bit r % 32 of its word r // 32."""
    places = torch.arange(32, device=bits.device, dtype=bits.dtype)[:, None]
    return ((bits[:, :, None] >> places) & 1).flatten(1, 2)[:, :rows]


class Identity:
    """No activation. `own` holds the `OWN` vectors that a subclass learns, as (folds, len(OWN), units)."""

    OWN: tuple[float, ...] = ()

    def __init__(self, streams: Streams, own: Tensor, own_gradient: Tensor) -> None:
        self.streams, self.backend = streams, streams.backend
        self.own, self.own_gradient = own, own_gradient

    def forward(self, linear: Tensor, offset: Tensor) -> Tensor:
        self.blocks = offset.shape[1]
        self.output = self._activate(linear, offset)
        return self.output

    def backward(self, gradient: Tensor) -> tuple[Tensor, Tensor]:
        """From the gradient of the last output, those of `linear` and `offset`."""
        delta = self._slope_times(gradient)
        return delta, _block_sums(delta, self.blocks)

    def _activate(self, linear: Tensor, offset: Tensor) -> Tensor:
        return _add(linear, offset)

    def _slope_times(self, gradient: Tensor) -> Tensor:
        return gradient


class Sigmoid(Identity):
    def _activate(self, linear: Tensor, offset: Tensor) -> Tensor:
        return _add(linear, offset).sigmoid_()

    def _slope_times(self, gradient: Tensor) -> Tensor:
        return torch.ops.aten.sigmoid_backward(gradient, self.output)


class Relu(Identity):
    def _activate(self, linear: Tensor, offset: Tensor) -> Tensor:
        return _add(linear, offset).relu_()

    def _slope_times(self, gradient: Tensor) -> Tensor:
        return torch.ops.aten.threshold_backward(gradient, self.output, 0.0)


class ReluDropout(Identity):
    """ReLU, then dropout at one half, which takes one random bit a unit."""

    def _draw_bits(self, linear: Tensor) -> Tensor:
        self.bits = self.streams.bits((linear.shape[1] + 31) // 32, linear.shape[2])
        return self.bits

    def _activate(self, linear: Tensor, offset: Tensor) -> Tensor:
        kernel = fused_activations.relu_dropout if self.backend.numba else self.backend.fused(_relu_dropout)
        return kernel(linear, offset, self._draw_bits(linear))

    def backward(self, gradient: Tensor) -> tuple[Tensor, Tensor]:
        if self.backend.numba:
            return fused_activations.relu_dropout_backward(gradient, self.output, self.blocks)
        return self.backend.fused(_relu_dropout_backward)(gradient, self.output, self.blocks)


class ReluNormDropout(ReluDropout):
    """ReLU, batch normalisation over each fold's own rows, then dropout at one half."""

    OWN = (1.0, 0.0)  # scale, shift

    def _activate(self, linear: Tensor, offset: Tensor) -> Tensor:
        kernel = fused_activations.normalise if self.backend.numba else self.backend.fused(_normalise)
        output, self.active, self.moments = kernel(linear, offset, self._draw_bits(linear), self.own)
        return output

    def backward(self, gradient: Tensor) -> tuple[Tensor, Tensor]:
        kernel = fused_activations.normalise_backward if self.backend.numba else self.backend.fused(_normalise_backward)
        return kernel(gradient, self.active, self.moments, self.bits, self.own, self.own_gradient, self.blocks)


def _relu(linear: Tensor, offset: Tensor) -> Tensor:
    return (linear.unflatten(1, (offset.shape[1], -1)) + offset[:, :, None]).flatten(1, 2).relu()


def _relu_dropout(linear: Tensor, offset: Tensor, bits: Tensor) -> Tensor:
    return _relu(linear, offset) * (2 * unpack_keep(bits, linear.shape[1]))


def _relu_dropout_backward(gradient: Tensor, output: Tensor, blocks: int) -> tuple[Tensor, Tensor]:
    delta = torch.where(output > 0, 2 * gradient, 0.0)
    return delta, _block_sums(delta, blocks)


def _normalise(linear: Tensor, offset: Tensor, bits: Tensor, own: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    active = _relu(linear, offset)
    variance, mean = torch.var_mean(active, dim=1, keepdim=True, correction=0)
    precision = (variance + NORM_EPSILON).rsqrt()
    normal = (active - mean) * (precision * own[:, :1]) + own[:, 1:]
    return normal * (2 * unpack_keep(bits, linear.shape[1])), active, torch.cat([mean, precision], dim=1)


def _normalise_backward(
    gradient: Tensor, active: Tensor, moments: Tensor, bits: Tensor, own: Tensor, own_gradient: Tensor, blocks: int
) -> tuple[Tensor, Tensor]:
    rows = active.shape[1]
    mean, precision = moments[:, :1], moments[:, 1:]
    kept = gradient * (2 * unpack_keep(bits, rows))
    standard = (active - mean) * precision
    of_scale, of_shift = (kept * standard).sum(dim=1, keepdim=True), kept.sum(dim=1, keepdim=True)
    own_gradient.copy_(torch.cat([of_scale, of_shift], dim=1))
    through = own[:, :1] * precision * (kept - (of_shift + standard * of_scale) / rows)
    delta = torch.where(active > 0, through, 0.0)
    return delta, _block_sums(delta, blocks)
