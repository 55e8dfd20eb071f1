"""Adam for an operator under binary masks, on the CPU.

A feature that no mask turns on gets no gradient, and its weights only coast on their momentum. That is worked out
when the feature is next needed, so the result is plain Adam's while most of the first layer stays out of the cache.
"""

import numpy as np
import torch

from speechmarker.compiling import njit
from speechmarker.selection.neural.adam import BETA_1, BETA_2, EPSILON, Adam, step_sizes, update
from speechmarker.selection.neural.backend import Backend
from speechmarker.selection.neural.network import Network

# After this many steps the momentum is below float32's precision.
_LONGEST_COAST = 160


class LazyAdam(Adam):
    def __init__(self, network: Network, rate: float, n_steps: int, backend: Backend) -> None:
        n_first = network.biases[0].storage_offset()
        super().__init__(network.values[n_first:], network.gradient[n_first:], rate, backend)
        weight = network.weights[0].numpy()
        self._first = weight, network.weight_gradients[0].numpy(), np.zeros_like(weight), np.zeros_like(weight)
        self._sizes = np.array(step_sizes(np.arange(1, n_steps + 1), rate), dtype=np.float32)
        self._steps_taken = np.zeros(weight.shape[:2], dtype=np.intp)
        self._in_use = np.zeros(weight.shape[:2], dtype=np.bool_)
        self._now = 0

    def prepare(self, masks: torch.Tensor) -> None:
        """Bring the weights that `masks` use up to date, and clear the first layer's gradient."""
        self._first[1][self._in_use] = 0
        self._in_use = np.tile(masks.numpy().any(axis=1), 2)
        _coast(*self._first, self._in_use, self._steps_taken, self._sizes, self._now)

    def step(self) -> None:
        super().step()
        _step_rows(*self._first, self._in_use, *self._sizes[:, self._now])
        self._now += 1
        self._steps_taken[self._in_use] = self._now


@njit(cache=True, nogil=True, error_model="numpy")
def _coast(
    weight: np.ndarray,
    gradient: np.ndarray,
    mean: np.ndarray,
    square: np.ndarray,
    in_use: np.ndarray,
    steps_taken: np.ndarray,
    sizes: np.ndarray,
    now: int,
) -> None:
    spread = np.empty(weight.shape[2], dtype=np.float32)
    for fold, row in zip(*np.nonzero(in_use & (steps_taken < now))):  # noqa: B905  # numba's zip has no `strict`
        values, momentum, squares, since = weight[fold, row], mean[fold, row], square[fold, row], steps_taken[fold, row]
        for unit in range(len(values)):
            spread[unit] = np.sqrt(squares[unit])
        momentum_left = spread_left = 1.0
        for step in range(since, min(now, since + _LONGEST_COAST)):
            momentum_left *= BETA_1
            spread_left *= BETA_2**0.5
            size, correction = np.float32(sizes[0, step] * momentum_left), np.float32(sizes[1, step] * spread_left)
            for unit in range(len(values)):
                values[unit] -= size * momentum[unit] / (spread[unit] * correction + np.float32(EPSILON))
        of_mean, of_square = np.float32(BETA_1 ** (now - since)), np.float32(BETA_2 ** (now - since))
        for unit in range(len(values)):
            momentum[unit] *= of_mean
            squares[unit] *= of_square
        steps_taken[fold, row] = now


@njit(cache=True, nogil=True)
def _step_rows(
    weight: np.ndarray,
    gradient: np.ndarray,
    mean: np.ndarray,
    square: np.ndarray,
    in_use: np.ndarray,
    size: float,
    correction: float,
) -> None:
    for fold, row in zip(*np.nonzero(in_use)):  # noqa: B905
        update(weight[fold, row], gradient[fold, row], mean[fold, row], square[fold, row], size, correction)
