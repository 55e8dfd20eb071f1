"""Binary masks on the CPU: only the weights of features that are on are touched.

Most masks in a batch are small variations on the first. Each of those is computed as the first mask's result,
plus the rows swapped in, minus the rows swapped out.
"""

import numpy as np
from torch import Tensor

from speechmarker.compiling import njit
from speechmarker.selection.neural.inputs import Rows

# `_add_product` takes this many rows at a time, so each mask's features are padded to it with signs of zero.
_BLOCK = 4


class SparseMasks(Rows):
    """The same as `Rows(masks.float())`, for boolean masks."""

    def __init__(self, masks: Tensor) -> None:
        self.plans = [_plan(fold) for fold in masks.numpy()]
        self.n_masks = masks.shape[1]

    def forward(self, weight: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
        linear = weight.new_empty(len(weight), self.n_masks, weight.shape[2])
        for plan, fold_weight, out in zip(self.plans, weight.numpy(), linear.numpy(), strict=True):
            _sum_rows(*plan, fold_weight, out)
        return linear, bias

    def backward(self, delta: Tensor, block_sums: Tensor, weight_gradient: Tensor) -> None:
        self._add_gradient(delta, weight_gradient.zero_())

    def _add_gradient(self, delta: Tensor, weight_gradient: Tensor) -> None:
        for plan, fold_delta, out in zip(self.plans, delta.numpy(), weight_gradient.numpy(), strict=True):
            _spread_rows(*plan, fold_delta, out)


class SparsePairs(SparseMasks):
    """The same as `Pairs(masks.float(), samples)`, for boolean masks and a multiple of four samples."""

    def __init__(self, masks: Tensor, samples: Tensor) -> None:
        super().__init__(masks)
        self.samples = samples.contiguous().numpy()

    def forward(self, weight: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
        of_masks, of_samples = weight.chunk(2, dim=1)
        linear = weight.new_empty(len(weight), self.n_masks, self.samples.shape[1], weight.shape[2])
        for fold, plan in enumerate(self.plans):
            _multiply(*plan, self.samples[fold], of_samples[fold].numpy(), linear[fold].numpy())
        return linear.flatten(1, 2), super().forward(of_masks, bias)[0].add_(bias)

    def backward(self, delta: Tensor, block_sums: Tensor, weight_gradient: Tensor) -> None:
        """Adds to `weight_gradient`, which the caller clears: it may know that only a few rows need it."""
        of_masks, of_samples = weight_gradient.chunk(2, dim=1)
        self._add_gradient(block_sums, of_masks)
        by_mask = delta.unflatten(1, (self.n_masks, -1)).numpy()
        for fold, plan in enumerate(self.plans):
            _multiply_backward(*plan, self.samples[fold], by_mask[fold], of_samples[fold].numpy())


@njit(cache=True, nogil=True)
def _plan(masks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each mask as signed features (`starts` divides them), and whether they are relative to the first."""
    n_masks, n_features = masks.shape
    features = np.empty(n_masks * (n_features + _BLOCK), dtype=np.int32)
    signs = np.empty(n_masks * (n_features + _BLOCK), dtype=np.float32)
    starts = np.zeros(n_masks + 1, dtype=np.intp)
    relative = np.zeros(n_masks, dtype=np.bool_)
    on = masks.view(np.uint8)
    base = np.zeros((2, n_features), dtype=np.uint8)
    base[1] = on[0]
    differs = np.zeros(n_features + -n_features % 8, dtype=np.uint8)
    eights = differs.view(np.uint64)
    end = 0
    for mask in range(n_masks):
        own, saving = on[mask], np.int32(0)
        for feature in range(n_features):
            saving = np.int32(saving + own[feature] - (own[feature] ^ base[1, feature]))
        relative[mask] = mask > 0 and saving > 0
        against = base[int(relative[mask])]
        for feature in range(n_features):
            differs[feature] = own[feature] ^ against[feature]
        # Most features do not differ, and are passed over eight at a time.
        for word in range(len(eights)):
            if eights[word]:
                for feature in range(8 * word, min(8 * word + 8, n_features)):
                    features[end], signs[end] = feature, 2.0 * own[feature] - 1
                    end += differs[feature]
        while end % _BLOCK:
            features[end], signs[end] = (features[end - 1] + 1) % n_features, 0
            end += 1
        starts[mask + 1] = end
    return features[:end].copy(), signs[:end].copy(), starts, relative


@njit(cache=True, nogil=True, inline="always")
def _add_scaled(total: np.ndarray, scale: np.float32, term: np.ndarray) -> None:
    for index in range(len(total)):
        total[index] += scale * term[index]


@njit(cache=True, nogil=True)
def _with_dependants(delta: np.ndarray, relative: np.ndarray) -> np.ndarray:
    """The first mask's gradient, plus those of the masks that were built on its result."""
    total = delta[0].copy()
    for mask in np.flatnonzero(relative):
        _add_scaled(total.ravel(), np.float32(1), delta[mask].ravel())
    return total


@njit(cache=True, nogil=True)
def _signed_columns(samples: np.ndarray, features: np.ndarray, signs: np.ndarray) -> np.ndarray:
    columns = np.empty((len(samples), len(features)), dtype=np.float32)
    for sample in range(len(samples)):
        for index in range(len(features)):
            columns[sample, index] = signs[index] * samples[sample, features[index]]
    return columns


@njit(cache=True, nogil=True)
def _sum_rows(
    features: np.ndarray,
    signs: np.ndarray,
    starts: np.ndarray,
    relative: np.ndarray,
    weight: np.ndarray,
    out: np.ndarray,
) -> None:
    for mask in range(len(out)):
        for unit in range(out.shape[1]):
            out[mask, unit] = out[0, unit] if relative[mask] else 0
        for index in range(starts[mask], starts[mask + 1]):
            _add_scaled(out[mask], signs[index], weight[features[index]])


@njit(cache=True, nogil=True)
def _spread_rows(
    features: np.ndarray,
    signs: np.ndarray,
    starts: np.ndarray,
    relative: np.ndarray,
    delta: np.ndarray,
    out: np.ndarray,
) -> None:
    for mask in range(len(delta)):
        slope = delta[mask] if mask else _with_dependants(delta, relative)
        for index in range(starts[mask], starts[mask + 1]):
            _add_scaled(out[features[index]], signs[index], slope)


@njit(cache=True, nogil=True)
def _multiply(
    features: np.ndarray,
    signs: np.ndarray,
    starts: np.ndarray,
    relative: np.ndarray,
    samples: np.ndarray,
    weight: np.ndarray,
    out: np.ndarray,
) -> None:
    every_sample = np.arange(len(samples), dtype=np.int32)
    for mask in range(len(out)):
        own, result = slice(starts[mask], starts[mask + 1]), out[mask]
        result.fill(0)
        if relative[mask]:
            _add_scaled(result.ravel(), np.float32(1), out[0].ravel())
        _add_product(result, every_sample, _signed_columns(samples, features[own], signs[own]), weight, features[own])


@njit(cache=True, nogil=True)
def _multiply_backward(
    features: np.ndarray,
    signs: np.ndarray,
    starts: np.ndarray,
    relative: np.ndarray,
    samples: np.ndarray,
    delta: np.ndarray,
    out: np.ndarray,
) -> None:
    every_sample = np.arange(len(samples), dtype=np.int32)
    for mask in range(len(delta)):
        own, slope = slice(starts[mask], starts[mask + 1]), delta[mask] if mask else _with_dependants(delta, relative)
        _add_product(out, features[own], _signed_columns(samples, features[own], signs[own]).T, slope, every_sample)


@njit(cache=True, nogil=True, fastmath={"contract"})
def _add_product(
    out: np.ndarray, out_rows: np.ndarray, factors: np.ndarray, source: np.ndarray, source_rows: np.ndarray
) -> None:
    """`out[out_rows] += factors @ source[source_rows]`, with no copy of either.

    Four rows by four keep sixteen factors in registers, so that arithmetic sets the pace and not memory.
    """
    for k in range(0, len(source_rows), _BLOCK):
        p, q, r, s = (
            source[source_rows[k]],
            source[source_rows[k + 1]],
            source[source_rows[k + 2]],
            source[source_rows[k + 3]],
        )
        for i in range(0, len(out_rows), _BLOCK):
            w, x, y, z = out[out_rows[i]], out[out_rows[i + 1]], out[out_rows[i + 2]], out[out_rows[i + 3]]
            a, b, c, d = (
                _four(factors, i, k),
                _four(factors, i + 1, k),
                _four(factors, i + 2, k),
                _four(factors, i + 3, k),
            )
            for unit in range(len(w)):
                terms = p[unit], q[unit], r[unit], s[unit]
                w[unit] = _plus_dot(w[unit], a, terms)
                x[unit] = _plus_dot(x[unit], b, terms)
                y[unit] = _plus_dot(y[unit], c, terms)
                z[unit] = _plus_dot(z[unit], d, terms)


@njit(cache=True, inline="always")
def _four(matrix: np.ndarray, row: int, first: int) -> tuple:
    return matrix[row, first], matrix[row, first + 1], matrix[row, first + 2], matrix[row, first + 3]


@njit(cache=True, inline="always")
def _plus_dot(total: float, first: tuple, second: tuple) -> float:
    return total + first[0] * second[0] + first[1] * second[1] + first[2] * second[2] + first[3] * second[3]
