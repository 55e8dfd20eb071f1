"""A speech encoder's mean over a recording's frames: wav2vec 2.0, HuBERT, WavLM, Whisper and their kin."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import torch

from speechmarker.audio.decode import SAMPLE_RATE
from speechmarker.batches import in_batches
from speechmarker.errors import Unmeasurable
from speechmarker.features.embedding import Embedding
from speechmarker.features.extractor import attempt
from speechmarker.features.recording import Recording

WINDOW_SECONDS = 20
_SECONDS_DECODED_AHEAD = 600
_SECONDS_A_BATCH = {"cpu": 20, "cuda": 320}

_Windows = list[np.ndarray] | Unmeasurable


@dataclass
class SpeechEmbedding(Embedding):
    """The mean over every frame. A long recording is covered in equal windows of at most 20 s (Whisper: 30 s)."""

    INPUTS, PROCESSOR = ("input_values", "input_features"), "AutoFeatureExtractor"

    @property
    def _fixed_length(self) -> int | None:
        """The samples that Whisper pads every window to."""
        return getattr(self.processor, "n_samples", None)

    def measure_all(self, recordings: Sequence[Recording]) -> Iterator[np.ndarray | Unmeasurable]:
        if not recordings:
            return
        self.load()
        groups = self._decoded(recordings)
        with ThreadPoolExecutor(1) as decoder:
            ahead = decoder.submit(next, groups)
            while group := ahead.result():
                ahead = decoder.submit(next, groups)
                yield from self._embedded(group)

    def _decoded(self, recordings: Sequence[Recording]) -> Iterator[list[_Windows]]:
        """Groups of recordings, then an empty one. They start small, so that the model has work at once."""
        longest = self._fixed_length or WINDOW_SECONDS * SAMPLE_RATE
        group, seconds, enough = list[_Windows](), 0.0, float(WINDOW_SECONDS)
        for recording in recordings:
            audio = attempt(Recording.audio, recording)
            if isinstance(audio, Unmeasurable):
                group.append(audio)
            else:
                group.append(np.array_split(audio.samples, -(-len(audio.samples) // longest)))
                seconds += audio.seconds
            if seconds >= enough or recording is recordings[-1]:
                yield group
                group, seconds, enough = [], 0.0, min(2 * enough, _SECONDS_DECODED_AHEAD)
        yield []

    def _embedded(self, group: list[_Windows]) -> Iterator[np.ndarray | Unmeasurable]:
        owned = [(owner, window) for owner, each in enumerate(group) if isinstance(each, list) for window in each]
        owned.sort(key=lambda pair: -len(pair[1]))
        totals, n_frames = np.zeros((len(group), self.config.hidden_size)), np.zeros(len(group))
        sums = in_batches([window for _, window in owned], self._batch_size, self._sums)
        for (owner, _), (window_sum, window_frames) in zip(owned, sums, strict=True):
            totals[owner] += window_sum
            n_frames[owner] += window_frames
        for each, total, count in zip(group, totals, n_frames, strict=True):
            yield total / count if isinstance(each, list) else each

    def _batch_size(self, windows: Sequence[np.ndarray]) -> int:
        longest_first = [len(window) for window in windows[:256]]
        most = _SECONDS_A_BATCH[self.model.device.type] * SAMPLE_RATE // (self._fixed_length or longest_first[0])
        if self._fixed_length:
            return max(1, most)
        # Encoders with group norm normalise over time, so padding would change them even under a mask.
        maskable = getattr(self.config, "feat_extract_norm", None) == "layer"
        shortest = 0.9 * longest_first[0] if maskable else longest_first[0]
        return max(1, min(most, sum(length >= shortest for length in longest_first)))

    def _sums(self, windows: Sequence[np.ndarray]) -> list[tuple[np.ndarray, int]]:
        """The sum and the number of each window's states, without those of padding."""
        lengths, device = [len(window) for window in windows], self.model.device.type
        padding = {"padding": True, "return_attention_mask": len(set(lengths)) > 1}
        inputs = self.processor(
            list(windows), sampling_rate=SAMPLE_RATE, return_tensors="pt", **({} if self._fixed_length else padding)
        )
        with torch.autocast(device, torch.float16, enabled=device == "cuda"):
            states = self.states(inputs)
        if self._fixed_length:
            counts = [-(-length * states.shape[1] // self._fixed_length) for length in lengths]
        else:
            counts = self.model._get_feat_extract_output_lengths(torch.tensor(lengths)).tolist()
        sums = [each[:count].sum(0, dtype=torch.float32) for each, count in zip(states, counts, strict=True)]
        return list(zip(torch.stack(sums).cpu().numpy(), counts, strict=True))
