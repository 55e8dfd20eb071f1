"""Creaky voice, from published cues joined by fixed rules. Nothing here is trained.

Regular creak rings a resonator at the speaker's usual pitch more at the second harmonic than at the first (Drugman,
Kane and Gobl 2012). Irregular creak is a run of sharp, similar pulses with no period within a frame (Ishi et al. 2008).
"""

import numpy as np
from scipy import fft, ndimage, signal
from scipy.special import expit

from speechmarker.audio.decode import SAMPLE_RATE
from speechmarker.voice.pitch import HIGHEST_HZ, Pitch
from speechmarker.voice.signals import FLOOR, blocks, blockwise, compiled, excerpt, frames_at, zero_phase

_MILLISECOND = SAMPLE_RATE // 1_000
_FARTHEST_PULSES = 100 * _MILLISECOND


def creak_probability(samples: np.ndarray, excitation: np.ndarray, pitch: Pitch) -> np.ndarray:
    """From 0 to 1, at each of the pitch's frames."""
    either = 1 - (1 - _low_and_regular(excitation, pitch)) * (1 - _irregular(samples, pitch.centres))
    return ndimage.median_filter(either * _could_be_voice(samples, pitch.centres), 3)


def _could_be_voice(samples: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Near 0 for a frame that is 30 dB under the loud speech, or crosses zero as often as a fricative."""
    level, crossing_rate = np.empty((2, len(centres)))
    for block in blocks(len(centres), 1_024):
        frames = frames_at(samples, centres[block], 32 * _MILLISECOND)
        level[block] = 20 * np.log10(frames.std(axis=1) + FLOOR)
        crossing_rate[block] = np.diff(frames > frames.mean(axis=1, keepdims=True)).mean(axis=1)
    return expit((level - max(np.percentile(level, 95), -90) + 30) / 2) * expit((0.2 - crossing_rate) / 0.02)


def _low_and_regular(excitation: np.ndarray, pitch: Pitch) -> np.ndarray:
    width, points = 50 * _MILLISECOND, 2_048
    window, angle = np.hanning(width).astype(np.float32), 2 * np.pi * pitch.usual_hertz / SAMPLE_RATE
    shortest = SAMPLE_RATE // HIGHEST_HZ

    def cue(frames: slice) -> np.ndarray:
        centres = pitch.centres[frames]
        part = excerpt(excitation, centres[0] - width, centres[-1] + width)
        broad, sharp = (
            np.abs(fft.rfft(frames_at(rung, centres - centres[0] + width, width) * window, points)) + FLOOR
            for radius in (0.8, 0.97)
            for rung in [signal.lfilter([1], [1, -2 * radius * np.cos(angle), radius**2], part).astype(np.float32)]
        )
        correlation = fft.irfft((broad / broad.max(axis=1, keepdims=True)) ** 2)
        period = shortest + correlation[:, shortest : width // 2].argmax(axis=1)
        rows = np.arange(len(period))
        first, second = (sharp[rows, np.rint(h * points / period).astype(int)] for h in (1, 2))
        return np.column_stack([20 * np.log10(second / first), correlation[rows, period] / correlation[:, 0]])

    cues = blockwise(cue, len(pitch.centres), size=256, margin=0)
    h2_over_h1, periodicity = ndimage.uniform_filter1d(cues, 9, axis=0).T
    return expit(h2_over_h1 / 2) * expit((periodicity - 0.3) / 0.04)


def _irregular(samples: np.ndarray, centres: np.ndarray) -> np.ndarray:
    band = zero_phase(samples, signal.butter(4, (100, 1_500), "bandpass", fs=SAMPLE_RATE, output="sos"))
    step = 2 * _MILLISECOND
    hops = band[: len(band) // step * step].reshape(-1, step)
    energy = np.einsum("ij,ij->i", hops, hops)
    power = 10 * np.log10(energy[:-1] + energy[1:] + FLOOR**2)
    # A pulse rises and falls by 7 dB within 10 ms, and is the strongest there.
    pulses = step * (1 + signal.find_peaks(power, prominence=7, wlen=11, distance=5)[0])
    periodicity, similarity = _pulse_cues(band, pulses)
    evidence = expit((0.5 - periodicity) / 0.08) * expit((similarity - 0.7) / 0.05)
    between = np.where(np.diff(pulses) < _FARTHEST_PULSES, np.minimum(evidence[:-1], evidence[1:]), 0)
    at_frames = np.r_[0, between, 0][np.searchsorted(pulses, centres)] if len(pulses) else np.zeros(len(centres))
    return ndimage.uniform_filter1d(at_frames, 5)


@compiled
def _pulse_cues(band: np.ndarray, pulses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pulse: how periodic its 32 ms are at lags up to 15 ms, and how like a neighbouring pulse it is."""
    periodicity, similarity = np.zeros(len(pulses)), np.zeros(len(pulses))
    reach, slack = 15 * _MILLISECOND // 2, 5 * _MILLISECOND
    for index, pulse in enumerate(pulses):
        frame = excerpt(band, pulse - 16 * _MILLISECOND, pulse + 16 * _MILLISECOND)
        own, later = frame[: 17 * _MILLISECOND], frame[2 * _MILLISECOND :]
        periodicity[index] = _best_match(own, later)
        if index and pulse - pulses[index - 1] < _FARTHEST_PULSES:
            before = excerpt(band, pulses[index - 1] - reach - slack, pulses[index - 1] + reach + slack)
            similarity[index] = _best_match(excerpt(band, pulse - reach, pulse + reach), before)
            similarity[index - 1] = max(similarity[index - 1], similarity[index])
    return periodicity, similarity


@compiled
def _best_match(pattern: np.ndarray, stretch: np.ndarray) -> float:
    """The largest correlation of `pattern` with a part of `stretch`, which is low if their levels differ."""
    best, own = 0.0, (pattern * pattern).sum()
    for shift in range(0, len(stretch) - len(pattern) + 1, 2):
        part, product, energy = stretch[shift:], np.float32(0), np.float32(0)
        for i in range(len(pattern)):
            product += pattern[i] * part[i]
            energy += part[i] * part[i]
        if product > 0:
            best = max(best, 2 * product / (own + energy))
    return best
