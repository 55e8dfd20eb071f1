"""Counting syllables without a transcript, after de Jong and Wempe (2009)."""

from typing import Literal

import numpy as np
from scipy import signal

from speechmarker.audio.activity import HOP, frame_levels, speech_intervals
from speechmarker.audio.decode import SAMPLE_RATE

_VOWEL_BAND_HZ = (250, 2_500)
_DIP_DB, _RANGE_DB = 2.0, 25.0
_PITCH_HZ = (60, 500)
_WINDOW = SAMPLE_RATE // 20


def count_syllables(samples: np.ndarray, detector: Literal["neural", "energy"]) -> int:
    return len(syllable_nuclei(samples, speech_intervals(samples, detector=detector)))


def syllable_nuclei(samples: np.ndarray, speech: np.ndarray) -> np.ndarray:
    """Times in seconds of the voiced peaks of loudness that lie within the intervals `speech`."""
    band = signal.butter(2, _VOWEL_BAND_HZ, "bandpass", fs=SAMPLE_RATE, output="sos").astype(np.float32)
    window = signal.windows.hann(9)
    power = signal.convolve(10 ** (frame_levels(signal.sosfilt(band, samples)) / 10), window, "same", "direct")
    level = 10 * np.log10(power)
    peaks = signal.find_peaks(
        level, height=np.percentile(level, 99) - _RANGE_DB, prominence=_DIP_DB, distance=8, wlen=101
    )[0]
    times = (peaks + 0.5) * HOP / SAMPLE_RATE
    times = times[np.searchsorted(speech.ravel(), times) % 2 == 1]
    return times[_voiced(samples, times)]


def _voiced(samples: np.ndarray, times: np.ndarray) -> np.ndarray:
    around = (times[:, None] * SAMPLE_RATE).astype(int) + np.arange(_WINDOW) - _WINDOW // 2
    frames = samples[around.clip(0, len(samples) - 1)]
    spectrum = np.fft.rfft(frames - frames.mean(axis=1, keepdims=True), 2 * _WINDOW)
    correlation = np.fft.irfft(np.abs(spectrum) ** 2)
    periods = slice(SAMPLE_RATE // _PITCH_HZ[1], SAMPLE_RATE // _PITCH_HZ[0])
    return correlation[:, periods].max(axis=1) > 0.3 * correlation[:, 0]
