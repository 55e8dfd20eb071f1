"""Binary masks on the CPU: only the weights of features that are on are touched.

Most masks in a batch are small variations on the first. Each of those is computed as the first mask's result,
plus the rows swapped in, minus the rows swapped out.
"""

import numpy as np
from numba import njit
from torch import Tensor

from speechmarker.selection.neural.inputs import Rows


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
        for plan, fold_delta, out in zip(self.plans, delta.numpy(), weight_gradient.numpy(), strict=True):
            _spread_rows(*plan, fold_delta, out)


class SparsePairs(SparseMasks):
    """The same as `Pairs(masks.float(), samples)`, for boolean masks."""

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
        of_masks, of_samples = weight_gradient.chunk(2, dim=1)
        super().backward(block_sums, block_sums, of_masks)
        by_mask = delta.unflatten(1, (self.n_masks, -1)).numpy()
        for fold, plan in enumerate(self.plans):
            _multiply_backward(*plan, self.samples[fold], by_mask[fold], of_samples[fold].numpy())


@njit(cache=True, nogil=True)
def _plan(masks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each mask as signed features (`starts` divides them), and whether they are relative to the first."""
    n_masks, n_features = masks.shape
    features = np.empty(n_masks * n_features + 1, dtype=np.int32)
    signs = np.empty(n_masks * n_features + 1, dtype=np.float32)
    starts = np.zeros(n_masks + 1, dtype=np.intp)
    relative = np.zeros(n_masks, dtype=np.bool_)
    on = masks.view(np.uint8)
    base = np.zeros((2, n_features), dtype=np.uint8)
    base[1] = on[0]
    end = 0
    for mask in range(n_masks):
        saving = 0
        for feature in range(n_features):
            saving += on[mask, feature] - np.int64(on[mask, feature] ^ on[0, feature])
        relative[mask] = mask > 0 and saving > 0
        against = base[int(relative[mask])]
        for feature in range(n_features):
            if on[mask, feature] != against[feature]:
                features[end], signs[end] = feature, 1 if on[mask, feature] else -1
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
    out.fill(0)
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
    gathered = np.empty((np.diff(starts).max(), weight.shape[1]), dtype=np.float32)
    for mask in range(len(out)):
        start, end = starts[mask], starts[mask + 1]
        for index in range(end - start):
            source, destination = weight[features[start + index]], gathered[index]
            for unit in range(len(source)):
                destination[unit] = source[unit]
        if end > start:
            columns = _signed_columns(samples, features[start:end], signs[start:end])
            np.dot(columns, gathered[: end - start], out[mask])
        else:
            out[mask].fill(0)
        if relative[mask]:
            _add_scaled(out[mask].ravel(), np.float32(1), out[0].ravel())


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
    out.fill(0)
    gathered = np.empty((np.diff(starts).max(), out.shape[1]), dtype=np.float32)
    for mask in range(len(delta)):
        start, end = starts[mask], starts[mask + 1]
        if end > start:
            columns = _signed_columns(samples, features[start:end], signs[start:end])
            slope = delta[mask] if mask else _with_dependants(delta, relative)
            np.dot(columns.T, slope, gathered[: end - start])
            for index in range(end - start):
                _add_scaled(out[features[start + index]], np.float32(1), gathered[index])
