"""Adam with torch's defaults, in one pass over a flat array."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from speechmarker.compiling import njit
from speechmarker.selection.neural.backend import Backend

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8


class Adam:
    def __init__(self, values: Tensor, gradient: Tensor, rate: float, backend: Backend) -> None:
        values, gradient = values.view(-1), gradient.view(-1)
        state = (values, gradient, torch.zeros_like(values), torch.zeros_like(values))
        self._state: tuple[Any, ...] = tuple(part.numpy() for part in state) if backend.numba else state
        # On a GPU the count lives on the device, so that a replayed graph advances it.
        self._steps: Any = 0 if backend.numba else backend.zeros(1, dtype=torch.float64)
        self._update: Callable[..., None] = update if backend.numba else backend.fused(_update_tensors)
        self._rate = rate

    def step(self) -> None:
        self._steps += 1
        self._update(*self._state, *step_sizes(self._steps, self._rate))


def step_sizes(steps: Any, rate: float) -> tuple[Any, Any]:
    """What multiplies the mean gradient, and its spread, to correct their bias at the given step."""
    return rate / (1 - BETA_1**steps), (1 - BETA_2**steps) ** -0.5


def _update_tensors(
    values: Tensor, gradient: Tensor, mean: Tensor, square: Tensor, size: Tensor, correction: Tensor
) -> None:
    mean.lerp_(gradient, 1 - BETA_1)
    square.lerp_(gradient * gradient, 1 - BETA_2)
    values -= size.float() * mean / (square.sqrt() * correction.float() + EPSILON)


@njit(cache=True, nogil=True, error_model="numpy")
def update(
    values: np.ndarray, gradient: np.ndarray, mean: np.ndarray, square: np.ndarray, size: float, correction: float
) -> None:
    for index in range(len(values)):
        slope = gradient[index]
        new_mean = mean[index] + np.float32(1 - BETA_1) * (slope - mean[index])
        new_square = square[index] + np.float32(1 - BETA_2) * (slope * slope - square[index])
        mean[index], square[index] = new_mean, new_square
        spread = np.sqrt(new_square) * np.float32(correction)
        values[index] -= np.float32(size) * new_mean / (spread + np.float32(EPSILON))
