"""Linear prediction by the autocorrelation method, and the residual that it leaves."""

import numpy as np

from speechmarker.voice.signals import compiled, elliptic_high_pass, fir, hann, skewness_and_kurtosis, zero_phase

_FRAME, _HOP = 401, 80


@compiled
def predictor(frame: np.ndarray, order: int) -> np.ndarray:
    """The inverse filter of a windowed frame, by Levinson's recursion. For silence it passes all."""
    correlation = np.zeros(order + 1)
    for lag in range(min(order + 1, len(frame))):
        later, total = frame[lag:], 0.0
        for i in range(len(later)):
            total += frame[i] * later[i]
        correlation[lag] = total
    taps = np.zeros(order + 1)
    taps[0], error = 1.0, correlation[0]
    for m in range(1, order + 1):
        if error <= 1e-14 * correlation[0]:
            break
        total = 0.0
        for i in range(m):
            total += taps[i] * correlation[m - i]
        reflection = -total / error
        for i in range(m // 2 + 1):
            taps[i], taps[m - i] = taps[i] + reflection * taps[m - i], taps[m - i] + reflection * taps[i]
        error *= 1 - reflection**2
    return taps


def residual(samples: np.ndarray, order: int = 18) -> np.ndarray:
    """What linear prediction in 25 ms frames leaves, at the level of the speech."""
    return _inverse_filtered(samples, samples, order)


@compiled
def _inverse_filtered(samples: np.ndarray, modelled: np.ndarray, order: int) -> np.ndarray:
    output, window = np.zeros(len(samples), np.float32), hann(_FRAME)
    for first in range(0, len(samples) - _FRAME, _HOP):
        frame = samples[first : first + _FRAME] * window
        error = fir(frame, predictor(modelled[first : first + _FRAME] * window, order), 0)
        energy = error_energy = 0.0
        for i in range(_FRAME):
            energy += frame[i] * frame[i]
            error_energy += error[i] * error[i]
        if error_energy > 0:
            gain, part = np.sqrt(energy / error_energy), output[first:]
            for i in range(_FRAME):
                part[i] += gain * error[i]
    return output


def upright(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The samples and their residual, turned over if the microphone's polarity is reversed (Drugman 2013)."""
    rough_source = _inverse_filtered(samples, zero_phase(samples, elliptic_high_pass(9, 480)), 18)
    excitation = residual(samples)
    if skewness_and_kurtosis(rough_source)[0] > skewness_and_kurtosis(excitation)[0]:
        return -samples, np.negative(excitation, out=excitation)
    return samples, excitation
