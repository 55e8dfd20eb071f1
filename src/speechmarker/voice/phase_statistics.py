"""The short-term mean and deviation of the phase distortion: HMPDM and HMPDD (Degottex and Erro 2014)."""

import numpy as np

from speechmarker.audio.decode import SAMPLE_RATE
from speechmarker.voice.envelope import mel_cepstra
from speechmarker.voice.harmonics import Harmonics, minimum_phase
from speechmarker.voice.signals import compiled, wrapped

N_BINS = 513
# How many frames either side a frame's statistics depend on.
REACH = 24

_BINS_A_HERTZ = (N_BINS - 1) / (SAMPLE_RATE / 2)
GROUP_STARTS = (0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 13, 17, 22, 28, 36, 46, 58, 72, 89, 110, 135, 166, 207, 264, 358)
_LEAST_DEVIATION = 0.001


def distortion_spectra(harmonics: Harmonics, hertz: np.ndarray) -> np.ndarray:
    """Frames × bins: the phase distortion that is left once the envelope's minimum phase is taken out."""
    log_amplitudes, phases, counts, spacing = harmonics
    envelopes = _envelopes(log_amplitudes, counts, spacing * _BINS_A_HERTZ)
    return _distortions(phases, minimum_phase(envelopes), counts, spacing * _BINS_A_HERTZ, hertz * _BINS_A_HERTZ)


@compiled
def _onto_bins(values: np.ndarray, step: float, output: np.ndarray) -> None:
    """Values that are `step` bins apart from bin 0 on, interpolated, and held beyond the last."""
    for k in range(len(output)):
        place = min(k / step, len(values) - 1.0)
        below = min(int(place), len(values) - 2)
        output[k] = values[below] + (place - below) * (values[below + 1] - values[below])


@compiled
def _envelopes(log_amplitudes: np.ndarray, counts: np.ndarray, steps: np.ndarray) -> np.ndarray:
    envelopes = np.empty((len(counts), N_BINS), np.float32)
    for frame, count in enumerate(counts):
        amplitudes = log_amplitudes[frame, :count].copy()
        amplitudes[0] = amplitudes[1]
        _onto_bins(amplitudes, steps[frame], envelopes[frame])
    return envelopes


@compiled
def _distortions(
    phases: np.ndarray, filter_phases: np.ndarray, counts: np.ndarray, steps: np.ndarray, pitch_steps: np.ndarray
) -> np.ndarray:
    spectra = np.empty((len(counts), N_BINS), np.float32)
    for frame, count in enumerate(counts):
        distortion, source = np.zeros(count), phases[frame, :count].copy()
        for h in range(1, count):
            place = min(h * steps[frame], N_BINS - 1.001)
            below, above = filter_phases[frame, int(place)], filter_phases[frame, int(place) + 1]
            source[h] -= below + place % 1 * (above - below)
        for h in range(2, count):
            distortion[h] = distortion[h - 1] + wrapped(source[h] - source[h - 1] - source[1] - distortion[h - 1])
        _onto_bins(distortion, pitch_steps[frame], spectra[frame])
    return spectra


def distortion_statistics(spectra: np.ndarray) -> np.ndarray:
    """Frames × (25 means in radians, then 13 mel-cepstral coefficients of the deviation), for consecutive frames."""
    phasors = _phasors(spectra)
    mean = _unit(_smoothed(phasors, np.ones(25)))[:, :, : N_BINS - 1]
    groups = np.add.reduceat(mean, GROUP_STARTS, axis=2)
    trend = _unit(_smoothed(_median_of_nine(phasors), np.hanning(9)[1:-1]))
    (cosine, sine), (trend_cosine, trend_sine) = phasors, trend
    about_trend = np.stack([cosine * trend_cosine + sine * trend_sine, sine * trend_cosine - cosine * trend_sine])
    resultant_squared = (_smoothed(about_trend, np.ones(9)) ** 2).sum(axis=0).clip(1e-12, 1)
    deviation = np.maximum(np.sqrt(-np.log(resultant_squared)), _LEAST_DEVIATION)
    return np.hstack([np.arctan2(groups[1], groups[0]), mel_cepstra(deviation, 13)])


def _phasors(angles: np.ndarray) -> np.ndarray:
    return np.stack([np.cos(angles), np.sin(angles)])


def _unit(phasors: np.ndarray) -> np.ndarray:
    return phasors / np.maximum(np.sqrt((phasors**2).sum(axis=0)), 1e-20)


def _smoothed(phasors: np.ndarray, window: np.ndarray) -> np.ndarray:
    """Forwards and backwards over frames, with the odd reflection at the ends that such filtering usually has."""
    padded = np.pad(phasors, ((0, 0), (len(window) - 1,) * 2, (0, 0)), "reflect", reflect_type="odd")
    return _convolved(padded, (np.convolve(window, window) / window.sum() ** 2).astype(np.float32))


@compiled
def _convolved(padded: np.ndarray, taps: np.ndarray) -> np.ndarray:
    output = np.zeros((2, padded.shape[1] - len(taps) + 1, N_BINS), np.float32)
    for part in range(2):
        for frame in range(output.shape[1]):
            total = output[part, frame]
            for tap in range(len(taps)):
                row, weight = padded[part, frame + tap], taps[tap]
                for k in range(N_BINS):
                    total[k] += weight * row[k]
    return output


def _median_of_nine(phasors: np.ndarray) -> np.ndarray:
    return np.stack([_running_median(np.pad(part, ((4, 4), (0, 0)), "edge")) for part in phasors])


@compiled
def _running_median(rows: np.ndarray) -> np.ndarray:
    """Of three sorted triples, it is the median of the largest low, the middle middle and the least high."""
    medians = np.empty((len(rows) - 8, N_BINS), np.float32)
    for row in range(len(medians)):
        nine, median = rows[row : row + 9], medians[row]
        for k in range(N_BINS):
            a = _sorted(nine[0, k], nine[1, k], nine[2, k])
            b = _sorted(nine[3, k], nine[4, k], nine[5, k])
            c = _sorted(nine[6, k], nine[7, k], nine[8, k])
            median[k] = _sorted(max(a[0], b[0], c[0]), _sorted(a[1], b[1], c[1])[1], min(a[2], b[2], c[2]))[1]
    return medians


@compiled
def _sorted(a: float, b: float, c: float) -> tuple[float, float, float]:
    low, high = min(a, b), max(a, b)
    return min(low, c), max(low, min(high, c)), max(high, c)
