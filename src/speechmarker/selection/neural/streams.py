"""One random stream for each fold, the same on every device and in any batch."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
import torch

from speechmarker.compiling import njit
from speechmarker.selection.neural.backend import Backend


def _split_mix(key: Any, position: Any) -> Any:
    """Word `position` of the SplitMix64 stream `key`, in signed arithmetic, on integers or tensors."""
    word = key + position * -0x61C8864680B583EB
    word = (word ^ ((word >> 30) & 0x3FFFFFFFF)) * -0x40A7B892E31B1A47
    word = (word ^ ((word >> 27) & 0x1FFFFFFFFF)) * -0x6B2FB644ECCEEE15
    return word ^ ((word >> 31) & 0x1FFFFFFFF)


def _draw(keys: torch.Tensor, position: torch.Tensor, count: int) -> torch.Tensor:
    words = _split_mix(keys[:, None], position + torch.arange(count, device=keys.device))
    position += count
    return words


_split_mix_numba = njit(cache=True, inline="always")(_split_mix)


@njit(cache=True, nogil=True)
def _draw_numba(keys: np.ndarray, position: np.ndarray, count: int) -> np.ndarray:
    words = np.empty((len(keys), count), dtype=np.int64)
    for fold in range(len(keys)):
        key, start = keys[fold], position[0]
        for index in range(count):
            words[fold, index] = _split_mix_numba(key, start + index)
    position[0] += count
    return words


class Streams:
    """Draws arrays of shape (folds, *shape) on the device. `host` has a generator a fold, for setting up."""

    def __init__(self, seeds: Sequence[int], backend: Backend) -> None:
        self.backend = backend
        self.n_folds = len(seeds)
        self.host = [np.random.default_rng(seed) for seed in seeds]
        self._keys = torch.tensor([random.integers(2**63) for random in self.host], device=backend.device)
        self._position = backend.zeros(1, dtype=torch.int64)

    def bits(self, *shape: int) -> torch.Tensor:
        """int32 words, each of 32 fair bits."""
        count = (prod(shape) + 1) // 2
        if self.backend.numba:
            words = torch.from_numpy(_draw_numba(self._keys.numpy(), self._position.numpy(), count))
        else:
            words = self.backend.fused(_draw)(self._keys, self._position, count)
        halves = words.view(torch.int32)
        if prod(shape) % 2:
            halves = halves[:, 1:].contiguous()
        return halves.view(-1, *shape)

    def uniform(self, *shape: int) -> torch.Tensor:
        """Strictly between 0 and 1."""
        return self.bits(*shape).bitwise_and_(2**23 - 1).float().add_(0.5).mul_(2.0**-23)

    def integers(self, below: int, *shape: int) -> torch.Tensor:
        return self.bits(*shape).bitwise_and_(2**31 - 1).remainder_(below).long()


class Subsets:
    """Draws `size` different numbers below `population`, at a cost that does not grow with `population`.

    A draw is one of a pool of random subsets, rotated by a random amount, and so is itself a random subset.
    """

    POOL = 256

    def __init__(self, streams: Streams, population: int, size: int) -> None:
        self._streams, self._population = streams, population
        pools = [[random.choice(population, size, replace=False) for _ in range(self.POOL)] for random in streams.host]
        self._pools = torch.tensor(np.array(pools), device=streams.backend.device)

    def draw(self, count: int) -> torch.Tensor:
        """Shape (folds, count, size)."""
        chosen = self._streams.integers(self.POOL, count, 1).expand(-1, -1, self._pools.shape[2])
        rotation = self._streams.integers(self._population, count, 1)
        return self._pools.gather(1, chosen).add_(rotation).remainder_(self._population)
