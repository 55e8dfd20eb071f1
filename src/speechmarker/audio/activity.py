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
_BAND_EDGES_HZ = (100, 600, 1_500, 3_500)
_ABOVE_NOISE_DB = 6
_FAINTEST_DB = 40


def speech_intervals(samples: np.ndarray, *, detector: Literal["neural", "energy"] = "neural") -> np.ndarray:
    """Shape (n, 2): the start and end of each stretch of speech in seconds. Gaps under 50 ms are closed."""
    level = frame_levels(samples)
    if len(level) < 3:
        return np.empty((0, 2))
    accepted = _neural_frames(samples, len(level)) if detector == "neural" else np.ones(len(level), dtype=bool)
    if not accepted.any():
        return np.empty((0, 2))
    bands = _band_levels(samples)
    # Digital silence at the ends is padding, and says nothing about the room.
    first, last = np.flatnonzero(level > level.max() - 80)[[0, -1]]
    inner = slice(first, last + 1)
    noise = np.median(bands[inner][level[inner] <= np.percentile(level[inner], 10)], axis=0)
    speech_level = np.percentile(level[accepted], 95)
    # Each band is set against its own noise, so that a faint fricative stands out from a hum.
    threshold = np.clip(noise + _ABOVE_NOISE_DB, speech_level - _FAINTEST_DB, speech_level - 10)
    runs = _runs(accepted & (bands > threshold).any(axis=1))
    runs = runs[runs[:, 1] - runs[:, 0] >= 2]
    if len(runs):
        apart = runs[1:, 0] - runs[:-1, 1] >= round(100 * SHORTEST_GAP_SECONDS)
        runs = np.column_stack([runs[np.r_[True, apart], 0], runs[np.r_[apart, True], 1]])
    return runs[runs[:, 1] - runs[:, 0] >= round(100 * _SHORTEST_SPEECH_SECONDS)] / 100


def frame_levels(samples: np.ndarray) -> np.ndarray:
    """The level in dB of each 10 ms, about its own mean so that an offset or a rumble counts for little."""
    frames = samples[: len(samples) // HOP * HOP].reshape(-1, HOP)
    return 10 * np.log10(frames.var(axis=1) + 1e-20)


def _band_levels(samples: np.ndarray) -> np.ndarray:
    """Frames × bands, in dB on the scale of `frame_levels`, from a window twice a frame's length."""
    window = np.hanning(2 * HOP).astype(np.float32)
    frames = sliding_window_view(np.pad(samples, HOP // 2), len(window))[::HOP]
    first_bins = np.array(_BAND_EDGES_HZ) * len(window) // SAMPLE_RATE
    power = []
    for first in range(0, len(frames), 4_096):
        block = frames[first : first + 4_096]
        spectrum = np.fft.rfft((block - block.mean(axis=1, keepdims=True)) * window)
        power.append(np.add.reduceat(spectrum.real**2 + spectrum.imag**2, first_bins, axis=1))
    return 10 * np.log10(np.concatenate(power) / (HOP * (window**2).sum()) + 1e-20)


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
