"""The CPU's versions of the kernels in `activations`: the same sums in as few passes over memory as can be."""

import numpy as np
import torch
from torch import Tensor

from speechmarker.compiling import njit

NORM_EPSILON = 1e-5
_ZERO, _TWO = np.float32(0), np.float32(2)

# No reassociation: a fold's result must not depend on where its arrays lie in memory.
_kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "nnan", "nsz"})


def relu_dropout(linear: Tensor, offset: Tensor, bits: Tensor) -> Tensor:
    _relu_dropout(linear.numpy(), offset.numpy(), bits.numpy())
    return linear


def relu_dropout_backward(gradient: Tensor, output: Tensor, blocks: int) -> tuple[Tensor, Tensor]:
    return gradient, torch.from_numpy(_relu_dropout_backward(gradient.numpy(), output.numpy(), blocks))


def normalise(linear: Tensor, offset: Tensor, bits: Tensor, own: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    output = torch.empty_like(linear)
    moments = _normalise(linear.numpy(), offset.numpy(), bits.numpy(), own.numpy(), output.numpy())
    return output, linear, torch.from_numpy(moments)


def normalise_backward(
    gradient: Tensor, active: Tensor, moments: Tensor, bits: Tensor, own: Tensor, own_gradient: Tensor, blocks: int
) -> tuple[Tensor, Tensor]:
    arrays = [tensor.numpy() for tensor in (gradient, active, moments, bits, own, own_gradient)]
    return gradient, torch.from_numpy(_normalise_backward(*arrays, blocks))


@_kernel
def _relu_dropout(linear: np.ndarray, offset: np.ndarray, bits: np.ndarray) -> None:
    folds, rows, units = linear.shape
    block_rows = rows // offset.shape[1]
    for fold in range(folds):
        for row in range(rows):
            block, word, bit = row // block_rows, row >> 5, np.int32(1 << (row & 31))
            for unit in range(units):
                active = max(linear[fold, row, unit] + offset[fold, block, unit], _ZERO)
                linear[fold, row, unit] = _TWO * active if bits[fold, word, unit] & bit else _ZERO


@_kernel
def _relu_dropout_backward(gradient: np.ndarray, output: np.ndarray, blocks: int) -> np.ndarray:
    folds, rows, units = output.shape
    sums = np.zeros((folds, blocks, units), dtype=np.float32)
    for fold in range(folds):
        for row in range(rows):
            block = row // (rows // blocks)
            for unit in range(units):
                doubled = _TWO * gradient[fold, row, unit]
                delta = doubled if output[fold, row, unit] > 0 else _ZERO
                gradient[fold, row, unit] = delta
                sums[fold, block, unit] += delta
    return sums


@_kernel
def _normalise(
    linear: np.ndarray, offset: np.ndarray, bits: np.ndarray, own: np.ndarray, output: np.ndarray
) -> np.ndarray:
    folds, rows, units = linear.shape
    block_rows, count = rows // offset.shape[1], np.float32(rows)
    moments = np.empty((folds, 2, units), dtype=np.float32)
    origin, total, squares, gain, shift = np.empty((5, units), dtype=np.float32)
    for fold in range(folds):
        # Sums are taken about the first row, so that a large mean does not swamp a small variance.
        for unit in range(units):
            origin[unit] = max(linear[fold, 0, unit] + offset[fold, 0, unit], _ZERO)
            total[unit] = squares[unit] = _ZERO
        for row in range(rows):
            block = row // block_rows
            for unit in range(units):
                active = max(linear[fold, row, unit] + offset[fold, block, unit], _ZERO)
                linear[fold, row, unit] = active
                deviation = active - origin[unit]
                total[unit] += deviation
                squares[unit] += deviation * deviation
        for unit in range(units):
            drift = total[unit] / count
            variance = max(squares[unit] / count - drift * drift, _ZERO)
            moments[fold, 0, unit] = origin[unit] + drift
            moments[fold, 1, unit] = np.float32(1) / np.sqrt(variance + np.float32(NORM_EPSILON))
            gain[unit] = _TWO * own[fold, 0, unit] * moments[fold, 1, unit]
            shift[unit] = _TWO * own[fold, 1, unit] - gain[unit] * moments[fold, 0, unit]
        for row in range(rows):
            word, bit = row >> 5, np.int32(1 << (row & 31))
            for unit in range(units):
                normal = linear[fold, row, unit] * gain[unit] + shift[unit]
                output[fold, row, unit] = normal if bits[fold, word, unit] & bit else _ZERO
    return moments


@_kernel
def _normalise_backward(
    gradient: np.ndarray,
    active: np.ndarray,
    moments: np.ndarray,
    bits: np.ndarray,
    own: np.ndarray,
    own_gradient: np.ndarray,
    blocks: int,
) -> np.ndarray:
    folds, rows, units = active.shape
    count = np.float32(rows)
    sums = np.zeros((folds, blocks, units), dtype=np.float32)
    total, weighted, gain, slope, level = np.empty((5, units), dtype=np.float32)
    for fold in range(folds):
        total[:] = weighted[:] = _ZERO
        for row in range(rows):
            word, bit = row >> 5, np.int32(1 << (row & 31))
            for unit in range(units):
                doubled = _TWO * gradient[fold, row, unit]
                kept = doubled if bits[fold, word, unit] & bit else _ZERO
                gradient[fold, row, unit] = kept
                total[unit] += kept
                weighted[unit] += kept * (active[fold, row, unit] - moments[fold, 0, unit])
        for unit in range(units):
            mean, precision = moments[fold, 0, unit], moments[fold, 1, unit]
            own_gradient[fold, 0, unit] = weighted[unit] * precision
            own_gradient[fold, 1, unit] = total[unit]
            gain[unit] = own[fold, 0, unit] * precision
            slope[unit] = gain[unit] * weighted[unit] * precision * precision / count
            level[unit] = gain[unit] * total[unit] / count - slope[unit] * mean
        for row in range(rows):
            block = row // (rows // blocks)
            for unit in range(units):
                value = active[fold, row, unit]
                through = gain[unit] * gradient[fold, row, unit] - slope[unit] * value - level[unit]
                delta = through if value > 0 else _ZERO
                gradient[fold, row, unit] = delta
                sums[fold, block, unit] += delta
    return sums
