"""Where training runs, and how a step is repeated there.

Each hot kernel has a definition in torch, which runs anywhere, and a fused one in numba for the CPU.
"""

import importlib.util
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, cast

import torch

from speechmarker.errors import InputError

_WARM_UP_RUNS = 3


@dataclass(frozen=True)
class Backend:
    device: torch.device
    numba: bool = False
    compiled: bool = False

    @classmethod
    def named(cls, name: str) -> "Backend":
        """The fastest backend on "cpu", "cuda", "cuda:N" or "auto"."""
        if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", name):
            raise InputError(f"device must be 'auto', 'cpu', 'cuda' or 'cuda:N', not {name!r}.")
        if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
            return cls(torch.device("cpu"), numba=True)
        device = torch.device("cuda" if name == "auto" else name)
        if (device.index or 0) >= torch.cuda.device_count():
            raise InputError(f"device is {name!r}, but torch sees no such GPU. Use 'auto' or 'cpu'.")
        # Triton builds its launchers with a C compiler. Without one, the same kernels run unfused.
        has_compiler = any(map(shutil.which, (os.environ.get("CC", "gcc"), "clang")))
        return cls(device, compiled=has_compiler and importlib.util.find_spec("triton") is not None)

    def fused[Kernel: Callable[..., Any]](self, kernel: Kernel) -> Kernel:
        return cast(Kernel, _compile(kernel)) if self.compiled else kernel

    def zeros(self, *shape: int, dtype: torch.dtype = torch.float32) -> torch.Tensor:
        return torch.zeros(shape, dtype=dtype, device=self.device)

    @contextmanager
    def training(self) -> Iterator[None]:
        with torch.no_grad():
            if self.device.type == "cuda":
                with torch.cuda.device(self.device):
                    yield
                return
            # Closed masks and idle Adam moments decay into denormals, which CPUs handle very slowly.
            torch.set_flush_denormal(True)
            try:
                yield
            finally:
                torch.set_flush_denormal(False)

    def repeat(self, step: Callable[[], None], times: int) -> Iterator[None]:
        """Run `step`, yielding after each run. On a GPU it is recorded once as a CUDA graph and replayed.

        So `step` must keep all its state in tensors that it updates in place, and never read one back.
        """
        if self.device.type == "cuda" and times > _WARM_UP_RUNS:
            side = torch.cuda.Stream()
            side.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(side):
                for _ in range(_WARM_UP_RUNS):
                    step()
            torch.cuda.current_stream().wait_stream(side)
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph):
                step()
            yield from [None] * _WARM_UP_RUNS
            step, times = graph.replay, times - _WARM_UP_RUNS
        for _ in range(times):
            step()
            yield


@cache
def _compile(kernel: Callable[..., Any]) -> Callable[..., Any]:
    return torch.compile(kernel)
