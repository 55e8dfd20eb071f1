"""Adam with torch's defaults, in one pass over a flat array."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numba import njit

from speechmarker.selection.neural.backend import Backend

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8


class Adam:
    def __init__(self, values: torch.Tensor, gradient: torch.Tensor, rate: float, backend: Backend) -> None:
        values, gradient = values.view(-1), gradient.view(-1)
        steps = backend.zeros(1, dtype=torch.float64)
        state = (values, gradient, torch.zeros_like(values), torch.zeros_like(values), steps)
        self._state: tuple[Any, ...] = tuple(part.numpy() for part in state) if backend.numba else state
        self._kernel: Callable[..., None] = _step_numba if backend.numba else backend.fused(_step)
        self._rate = float(rate)

    def step(self) -> None:
        self._kernel(*self._state, self._rate)


def _step(
    values: torch.Tensor,
    gradient: torch.Tensor,
    mean: torch.Tensor,
    square: torch.Tensor,
    steps: torch.Tensor,
    rate: float,
) -> None:
    steps += 1
    mean.lerp_(gradient, 1 - BETA_1)
    square.lerp_(gradient * gradient, 1 - BETA_2)
    size = (rate / (1 - BETA_1**steps)).float()
    correction = (1 - BETA_2**steps).rsqrt().float()
    values -= size * mean / (square.sqrt() * correction + EPSILON)


@njit(cache=True, nogil=True, error_model="numpy")
def _step_numba(
    values: np.ndarray, gradient: np.ndarray, mean: np.ndarray, square: np.ndarray, steps: np.ndarray, rate: float
) -> None:
    steps[0] += 1
    size = np.float32(rate / (1 - BETA_1 ** steps[0]))
    correction = np.float32((1 - BETA_2 ** steps[0]) ** -0.5)
    for index in range(len(values)):
        slope = gradient[index]
        new_mean = mean[index] + np.float32(1 - BETA_1) * (slope - mean[index])
        new_square = square[index] + np.float32(1 - BETA_2) * (slope * slope - square[index])
        mean[index], square[index] = new_mean, new_square
        values[index] -= size * new_mean / (np.sqrt(new_square) * correction + np.float32(EPSILON))
