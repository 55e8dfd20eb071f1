"""Pitch and voicing by the summation of residual harmonics (Drugman and Alwan 2011)."""

from typing import NamedTuple

import numpy as np
from scipy import fft

from speechmarker.audio.decode import SAMPLE_RATE
from speechmarker.voice.lpc import residual
from speechmarker.voice.signals import HOP, blocks, compiled, frames_at

FRAME = 1_598
LOWEST_HZ, HIGHEST_HZ = 50, 500


class Pitch(NamedTuple):
    """For each 10 ms: the frame's centre in samples, its best candidate whether voiced or not, and its voicing."""

    centres: np.ndarray
    hertz: np.ndarray
    voiced: np.ndarray

    @property
    def usual_hertz(self) -> float:
        return float(np.median(self.hertz[self.voiced] if self.voiced.any() else self.hertz))

    def is_voiced_at(self, positions: np.ndarray) -> np.ndarray:
        return np.interp(positions, self.centres, self.voiced) >= 0.5


def track_pitch(samples: np.ndarray) -> Pitch:
    excitation = residual(samples, 12)
    centres = np.arange(FRAME // 2, len(samples) - FRAME // 2 + 1, HOP)
    hertz, scores = _best_candidates(excitation, centres, LOWEST_HZ, HIGHEST_HZ)
    if (scores > 0.1).any():
        usual = np.median(hertz[scores > 0.1])
        low, high = max(LOWEST_HZ, int(usual / 2 + 0.5)), min(HIGHEST_HZ, int(usual * 2 + 0.5))
        again = (hertz < low) | (hertz > high)
        hertz[again], scores[again] = _best_candidates(excitation, centres[again], low, high)
    return Pitch(centres, hertz, scores > (0.085 if scores.std() > 0.05 else 0.07))


def _best_candidates(excitation: np.ndarray, centres: np.ndarray, low: int, high: int) -> np.ndarray:
    best, window = np.empty((2, len(centres))), np.blackman(FRAME).astype(np.float32)
    for block in blocks(len(centres), 32):
        frames = frames_at(excitation, centres[block], FRAME) * window
        frames -= frames.mean(axis=1, keepdims=True)
        # By Parseval's theorem, so that only the bins that are summed need a magnitude.
        norms = np.sqrt(np.einsum("ij,ij->i", frames, frames, dtype=float) * SAMPLE_RATE / 2)
        magnitudes = np.abs(fft.rfft(frames, SAMPLE_RATE)[:, : 5 * high])
        best[:, block] = _summed_harmonics(magnitudes, low, high)
        best[1, block] /= np.maximum(norms, 1e-30)
    return best


@compiled
def _summed_harmonics(magnitudes: np.ndarray, low: int, high: int) -> np.ndarray:
    best = np.zeros((2, len(magnitudes)))
    for frame, spectrum in enumerate(magnitudes):
        best[0, frame] = low
        for hertz in range(low, high + 1):
            # Each lookup lands 1 Hz low, as COVAREP's does. It moves the estimate by under 0.5 Hz.
            score = spectrum[hertz - 1]
            for harmonic in range(2, 6):
                score += spectrum[harmonic * hertz - 1] - spectrum[harmonic * hertz - hertz // 2 - 1]
            if score > best[1, frame]:
                best[0, frame], best[1, frame] = hertz, score
    return best
