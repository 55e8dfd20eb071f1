"""A speech encoder's mean over a recording's frames."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from speechmarker.audio.decode import SAMPLE_RATE
from speechmarker.errors import Unmeasurable
from speechmarker.features.embedding import Embedding
from speechmarker.features.extractor import attempt
from speechmarker.features.recording import Recording

WINDOW_SECONDS = 20


@dataclass
class SpeechEmbedding(Embedding):
    """The mean over every frame. A long recording is covered whole, in equal windows of at most 20 s.

    Windows are never padded: several of these encoders normalise over time, so padding would change them.
    """

    INPUT, PROCESSOR = "input_values", "AutoFeatureExtractor"

    def measure_all(self, recordings: Sequence[Recording]) -> Iterator[np.ndarray | Unmeasurable]:
        # torch has the threads.
        return (attempt(self.measure, recording) for recording in recordings)

    def measure(self, recording: Recording) -> np.ndarray:
        samples = recording.audio().samples
        total, n_frames = np.zeros(self.config.hidden_size), 0
        for window in np.array_split(samples, -(-len(samples) // (WINDOW_SECONDS * SAMPLE_RATE))):
            states = self.states(self.processor(window, sampling_rate=SAMPLE_RATE, return_tensors="pt"))[0]
            total += states.sum(0).cpu().numpy()
            n_frames += len(states)
        return total / n_frames
