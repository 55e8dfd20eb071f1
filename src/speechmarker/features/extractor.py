"""What a feature set is. A subclass's fields are its options in the config."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Literal, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from speechmarker.errors import Unmeasurable
from speechmarker.features.recording import Recording


class Column(NamedTuple):
    name: str
    description: str
    unit: str = ""


@dataclass(frozen=True)
class Context:
    """What a study sets for every extractor.

    `model` is a hub name or a folder, and `revision` the hub's commit or a digest of the folder.
    """

    language: Literal["en", "zh", "yue"] = "en"
    model: str | None = None
    revision: str | None = None
    device: str = "auto"
    threads: int = 1
    tagger: Literal["stanza", "spacy"] = "stanza"
    retag: bool = False


@dataclass
class Extractor:
    context: Context

    NEEDS: ClassVar[frozenset[str]] = frozenset({"audio"})
    # The parts of the context that the values depend on.
    SHAPED_BY: ClassVar[tuple[str, ...]] = ("revision",)

    def needs(self) -> frozenset[str]:
        """Which of "audio" and "text" nothing can be measured without."""
        return self.NEEDS

    def reads(self, recording: Recording) -> frozenset[str]:
        """Which of them this recording's values depend on."""
        return self.needs()

    def load(self) -> None:
        """Load any model now, so that a wrong one is found before a recording is read."""

    def columns(self) -> list[Column]:
        raise NotImplementedError

    def measure(self, recording: Recording) -> np.ndarray:
        """One value for each column, NaN where it cannot be measured. Raises `Unmeasurable` if none can."""
        raise NotImplementedError

    def measure_all(self, recordings: Sequence[Recording]) -> Iterator[np.ndarray | Unmeasurable]:
        """Each recording's values or the reason that it has none, in order."""
        if len(recordings) == 1:
            yield attempt(self.measure, recordings[0])
            return
        # Each thread measures a recording of its own, so BLAS must not start more.
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(self.context.threads) as pool:
            yield from pool.map(partial(attempt, self.measure), recordings)


def attempt[T](read: Callable[[Recording], T], recording: Recording) -> T | Unmeasurable:
    """The result, or why there is none. One recording's fault never stops the others."""
    try:
        return read(recording)
    except Unmeasurable as reason:
        return Unmeasurable(*reason.problems)
