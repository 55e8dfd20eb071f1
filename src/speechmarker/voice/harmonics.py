"""The amplitude and phase of every harmonic, picked from a spectrum of three periods."""

from typing import NamedTuple

import numpy as np
from scipy import fft

from speechmarker.audio.decode import SAMPLE_RATE
from speechmarker.voice.signals import FLOOR, compiled, excerpt, vertex

POINTS = 4_096


class Harmonics(NamedTuple):
    """A row for each frame. Its first `counts` columns are harmonics 0 (DC), 1, 2, …, `spacing` Hz apart."""

    log_amplitudes: np.ndarray
    phases: np.ndarray
    counts: np.ndarray
    spacing: np.ndarray


def analyse(samples: np.ndarray, centres: np.ndarray, hertz: np.ndarray) -> tuple[np.ndarray, Harmonics]:
    """Each frame's log-magnitude spectrum, and its harmonics."""
    spectra = fft.rfft(_centred_frames(samples, centres, hertz))
    log_spectra = np.log(np.maximum(np.abs(spectra), FLOOR))
    return log_spectra, Harmonics(*_picked(spectra, log_spectra, hertz))


@compiled
def _centred_frames(samples: np.ndarray, centres: np.ndarray, hertz: np.ndarray) -> np.ndarray:
    """Windowed, and turned so that the centre is sample 0."""
    frames = np.zeros((len(centres), POINTS), np.float32)
    for index, centre in enumerate(centres):
        reach = int(1.5 * SAMPLE_RATE / hertz[index] + 0.5)
        segment, frame = excerpt(samples, centre - reach, centre + reach + 1), frames[index]
        step = np.cos(np.pi / reach)
        before, cosine = step, 1.0
        for n in range(reach):
            # Blackman's window, whose sum is 0.84 of `reach`.
            weight = (0.34 + cosine * (0.5 + 0.16 * cosine)) / (0.84 * reach)
            frame[n], frame[-n] = weight * segment[reach + n], weight * segment[reach - n]
            before, cosine = cosine, 2 * step * cosine - before
    return frames


@compiled
def _picked(
    spectra: np.ndarray, log_spectra: np.ndarray, hertz: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    counts = (SAMPLE_RATE / 2 / hertz - 0.5).astype(np.int64) + 1
    log_amplitudes, phases = np.zeros((len(hertz), counts.max())), np.zeros((len(hertz), counts.max()))
    spacing, bins = np.empty(len(hertz)), np.zeros(counts.max())
    for frame, level in enumerate(log_spectra):
        step = hertz[frame] * POINTS / SAMPLE_RATE
        log_amplitudes[frame, 0] = level[0]
        for h in range(1, counts[frame]):
            bins[h], log_amplitudes[frame, h] = _nearest_peak(level, h * step, step / 2)
            below, above = spectra[frame, int(bins[h])], spectra[frame, int(bins[h]) + 1]
            phases[frame, h] = np.angle(below) + bins[h] % 1 * np.angle(above * np.conj(below))
        spacing[frame] = np.median(np.diff(bins[: counts[frame]])) * SAMPLE_RATE / POINTS
    return log_amplitudes, phases, counts, spacing


@compiled
def _nearest_peak(level: np.ndarray, nominal: float, reach: float) -> tuple[float, float]:
    """Its fractional bin and height, or the nominal bin's if none is within reach."""
    best, height, distance = np.rint(nominal), level[round(nominal)], reach
    for k in range(max(1, int(nominal - reach)), min(len(level) - 1, int(nominal + reach) + 2)):
        if level[k - 1] < level[k] > level[k + 1]:
            offset, top = vertex(level[k - 1], level[k], level[k + 1])
            if abs(k + offset - nominal) < distance:
                best, height, distance = k + offset, top, abs(k + offset - nominal)
    return best, height


def minimum_phase(log_magnitudes: np.ndarray) -> np.ndarray:
    """The phase of the minimum-phase filter with these magnitudes, given evenly from DC to Nyquist."""
    phases = np.zeros_like(log_magnitudes)
    cepstrum = fft.dct(log_magnitudes, 1)[..., 1:-1] / (2 * (log_magnitudes.shape[-1] - 1))
    phases[..., 1:-1] = -fft.dst(cepstrum, 1)
    return phases


def phase_distortion(phases: np.ndarray) -> np.ndarray:
    """φ(h) − φ(h−1) − φ(1) for h from 2, which does not depend on where in the cycle the frame lies."""
    return phases[..., 2:] - phases[..., 1:-1] - phases[..., 1:2]
