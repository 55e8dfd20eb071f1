"""The shape Rd of the Liljencrants–Fant glottal pulse that best explains the harmonics' phases.

After Degottex, Roebel and Rodet (2011), with Fant's (1995) regressions. The model's share of the error depends only
on Rd and the number of harmonics, so it is tabled once.
"""

from functools import cache

import numpy as np
from scipy.optimize import brentq

from speechmarker.voice.harmonics import Harmonics, minimum_phase, phase_distortion
from speechmarker.voice.pitch import LOWEST_HZ
from speechmarker.voice.signals import compiled, wrapped

_TRIED = np.linspace(0.3, 2.5, 221)
_LAST_HARMONIC = 8
_GOLDEN = (3 - 5**0.5) / 2


def fit_rd(harmonics: Harmonics) -> np.ndarray:
    """Frames × (Rd, confidence from 0 to 1)."""
    fits = np.empty((len(harmonics.counts), 2))
    for count in np.unique(harmonics.counts):
        rows = harmonics.counts == count
        observed = _excess_distortion(harmonics.log_amplitudes[rows, :count], harmonics.phases[rows, :count])
        fits[rows] = _search(observed, _model_distortions(count))
    return fits


@compiled
def _search(observed: np.ndarray, model: np.ndarray) -> np.ndarray:
    """By golden sections. The lowest error of all would often lie at an end of the range, where phases wrap round."""
    fits = np.empty((len(observed), 2))
    for frame, distortion in enumerate(observed):
        low, high, best = 0, len(model) - 1, round(_GOLDEN * (len(model) - 1))
        least = _error(distortion, model[best])
        while high - low > 2:
            far = low if best - low > high - best else high
            trial = best + round(_GOLDEN * (far - best))
            error = _error(distortion, model[trial])
            if error < least:
                best, trial, least = trial, best, error
            low, high = (trial, high) if trial < best else (low, trial)
        fits[frame, 0], fits[frame, 1] = _TRIED[best], 1 - np.sqrt(least) / np.pi
    return fits


@compiled
def _error(observed: np.ndarray, model: np.ndarray) -> float:
    return np.mean(wrapped(observed - model) ** 2)


def _excess_distortion(log_amplitudes: np.ndarray, phases: np.ndarray) -> np.ndarray:
    """The phase distortion of the first harmonics that no minimum-phase filter accounts for."""
    inner = log_amplitudes[:, 1:-1]
    excess = phases - minimum_phase(np.hstack([inner[:, :1], inner, inner[:, -1:]]))
    return phase_distortion(excess[:, : _LAST_HARMONIC + 1]).astype(np.float32)


@cache
def _model_distortions(count: int) -> np.ndarray:
    spectra = _model_spectra()[:, :count]
    return _excess_distortion(np.log(np.abs(spectra)), np.angle(spectra))


@cache
def _model_spectra() -> np.ndarray:
    """Rd × harmonic, with a stand-in for DC."""
    harmonics = np.maximum(np.arange(8_000 // LOWEST_HZ + 1), 1)
    return np.array([_lf_spectrum(rd, 2j * np.pi * harmonics) for rd in _TRIED])


def _lf_spectrum(rd: float, s: np.ndarray) -> np.ndarray:
    """The Laplace transform of the flow's derivative, for a period of 1 that starts as the glottis opens."""
    return_time, asymmetry = (4.8 * rd - 1) / 100, (22.4 + 11.8 * rd) / 100
    peak = 2 * (0.11 * rd / (0.5 + 1.2 * asymmetry) - return_time) / asymmetry
    closure, frequency = peak * (1 + asymmetry), np.pi / peak
    rest = 1 - closure
    decay = brentq(lambda e: e * return_time - 1 + np.exp(-e * rest), 0.1, 2 / return_time)
    left = np.exp(-decay * rest)

    def opening(growth: float, s: np.ndarray | float) -> np.ndarray:
        ending = (growth - s) - frequency / np.tan(frequency * closure)
        starting = frequency * np.exp(-growth * closure) / np.sin(frequency * closure)
        return -(ending * np.exp(-s * closure) + starting) / ((growth - s) ** 2 + frequency**2)

    # The flow ends where it began, which settles how fast the opening grows.
    returned = ((1 - left) / decay - left * rest) / (decay * return_time)
    growth = brentq(lambda a: opening(a, 0.0) - returned, -20, 100)
    returning = (1 - left * np.exp(-s * rest)) / (decay + s) - left * (1 - np.exp(-s * rest)) / s
    return opening(growth, s) - returning * np.exp(-s * closure) / (decay * return_time)
