"""Where the speech is.

Silero's neural detector tells speech from other sounds, but in 32 ms frames that linger after each word.
Energy, in 10 ms frames, then places the edges within what the detector accepts.
"""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import numpy as np
import onnxruntime
from numpy.lib.stride_tricks import sliding_window_view

from speechmarker.audio.decode import SAMPLE_RATE

HOP = SAMPLE_RATE // 100
SHORTEST_GAP_SECONDS = 0.05

_SILERO_FRAME, _SILERO_CONTEXT, _SILERO_BLOCK = 512, 64, 512
_SILERO_LAG_FRAMES = 10
_SHORTEST_SPEECH_SECONDS = 0.04


def speech_intervals(samples: np.ndarray, *, detector: Literal["neural", "energy"] = "neural") -> np.ndarray:
    """Shape (n, 2): the start and end of each stretch of speech in seconds. Gaps under 50 ms are closed."""
    level = frame_levels(samples)
    if len(level) < 3:
        return np.empty((0, 2))
    accepted = _neural_frames(samples, len(level)) if detector == "neural" else np.ones(len(level), dtype=bool)
    if not accepted.any():
        return np.empty((0, 2))
    speech_level = np.percentile(level[accepted], 95)
    # Digital silence, as from padding or a noise gate, says nothing about the room.
    noise_level = np.percentile(level[level >= min(level.max(), -100)], 5)
    threshold = np.clip(noise_level + 6, speech_level - 36, speech_level - 10)
    runs = _runs(accepted & (level > threshold))
    runs = runs[runs[:, 1] - runs[:, 0] >= 2]
    if len(runs):
        apart = runs[1:, 0] - runs[:-1, 1] >= round(100 * SHORTEST_GAP_SECONDS)
        runs = np.column_stack([runs[np.r_[True, apart], 0], runs[np.r_[apart, True], 1]])
    return runs[runs[:, 1] - runs[:, 0] >= round(100 * _SHORTEST_SPEECH_SECONDS)] / 100


def frame_levels(samples: np.ndarray) -> np.ndarray:
    """The level in dB of each 10 ms, about its own mean so that an offset or a rumble counts for little."""
    frames = samples[: len(samples) // HOP * HOP].reshape(-1, HOP)
    return 10 * np.log10(frames.var(axis=1) + 1e-12)


def _runs(on: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.diff(on, prepend=False, append=False)).reshape(-1, 2)


def _neural_frames(samples: np.ndarray, n_frames: int) -> np.ndarray:
    probability = speech_probability(samples)
    on = np.zeros(n_frames, dtype=bool)
    for start, end in _runs(probability > 0.35):
        if probability[start:end].max() > 0.5:
            on[max(0, start * _SILERO_FRAME // HOP - _SILERO_LAG_FRAMES) : end * _SILERO_FRAME // HOP + 3] = True
    return on


def speech_probability(samples: np.ndarray) -> np.ndarray:
    """Silero's probability of speech for each 32 ms, at a standard level so that gain does not matter."""
    gain = 10 ** ((-20 - np.percentile(frame_levels(samples), 99)) / 20)
    padded = np.pad(samples, (_SILERO_CONTEXT, -len(samples) % _SILERO_FRAME))
    frames = sliding_window_view(padded, _SILERO_CONTEXT + _SILERO_FRAME)[::_SILERO_FRAME]
    hidden = cell = np.zeros((1, 1, 128), dtype=np.float32)
    blocks = []
    for first in range(0, len(frames), _SILERO_BLOCK):
        block = (frames[first : first + _SILERO_BLOCK] * np.float32(gain)).clip(-1, 1)
        probability, hidden, cell = _silero().run(None, {"input": block, "h": hidden, "c": cell})
        blocks.append(probability.ravel())
    return np.concatenate(blocks)


@cache
def _silero() -> onnxruntime.InferenceSession:
    # The package is found, not imported: importing it loads torch and sets it to one thread.
    package = find_spec("silero_vad")
    assert package and package.origin
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    model = Path(package.origin).parent / "data" / "silero_vad_16k_sequence.onnx"
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
