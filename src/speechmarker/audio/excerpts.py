"""Parts of a recording joined end to end, and the way back from their times to the recording's."""

from collections.abc import Sequence

import numpy as np

from speechmarker.audio.decode import SAMPLE_RATE
from speechmarker.spans import Span


class Excerpts:
    """`spans` are in seconds from the start of `samples`. What lies outside the samples is left out."""

    def __init__(self, samples: np.ndarray, spans: Sequence[Span] | np.ndarray) -> None:
        edges = (np.reshape(spans, (-1, 2)) * SAMPLE_RATE).round().astype(int).clip(0, len(samples))
        self.samples = np.concatenate([samples[:0], *(samples[start:end] for start, end in edges)])
        self._ends = np.diff(edges).cumsum() / SAMPLE_RATE
        self._shifts = edges[:, 1] / SAMPLE_RATE - self._ends

    @property
    def seconds(self) -> float:
        return len(self.samples) / SAMPLE_RATE

    @property
    def joins(self) -> np.ndarray:
        return self._ends[:-1]

    def restored(self, spans: np.ndarray) -> np.ndarray:
        """Shape (n, 2), in the recording's time. A span across a join is cut to the part that holds its middle."""
        parts = np.searchsorted(self.joins, spans.mean(axis=1))[:, None]
        return spans.clip(np.r_[0, self.joins][parts], self._ends[parts]) + self._shifts[parts]
