"""numba's compiler, with one process at a time at its cache. Import this before any library that uses numba.

numba numbers its cache files with no lock. Two jobs that compile at once can leave files that do not belong together,
and every later process that loads them crashes.
"""

import warnings
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from numba import njit
from numba.core import event

__all__ = ["njit"]


class _OneProcessAtATime(event.Listener):
    def __init__(self) -> None:
        # At home, because the nodes of a cluster share that as they share the cache.
        self.lock = FileLock(Path("~/.cache/speechmarker/compiling.lock").expanduser(), poll_interval=0.01)

    def on_start(self, _: event.Event) -> None:
        # A home that cannot be written, or that has no locks, is no reason to stop.
        with suppress(OSError, NotImplementedError):
            self.lock.acquire()

    def on_end(self, _: event.Event) -> None:
        self.lock.release()


# Two threads may each ask for the same version of one of librosa's functions, which does no harm.
warnings.filterwarnings("ignore", "Compilation requested for previously compiled")
event.register("numba:compiler_lock", _OneProcessAtATime())
