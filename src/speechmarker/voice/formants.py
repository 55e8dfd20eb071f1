"""The first three formants, from the roots of Burg's predictor."""

import librosa
import numpy as np
from scipy import fft

from speechmarker.audio.decode import SAMPLE_RATE

_RATE, _ORDER = 11_000, 12
_LOWEST_HZ, _WIDEST_HZ = 90, 1_200


def formants(frames: np.ndarray) -> np.ndarray:
    """Frames × 3 in Hz, for voiced frames. A row is NaN unless three resonances are found."""
    if not len(frames):
        return np.empty((0, 3))
    emphasised = (frames[:, 1:] - 0.97 * frames[:, :-1]) * np.hanning(frames.shape[1] - 1)
    # Below 5.5 kHz a voice has about five formants. That leaves two poles for the tilt of its source.
    length = round(emphasised.shape[1] * _RATE / SAMPLE_RATE)
    taps = librosa.lpc(fft.irfft(fft.rfft(emphasised), length), order=_ORDER)
    companions = np.tile(np.eye(_ORDER, k=-1), (len(frames), 1, 1))
    companions[:, 0] = -taps[:, 1:]
    roots = np.linalg.eigvals(companions)
    hertz = np.angle(roots) * _RATE / (2 * np.pi)
    sharp = np.abs(roots) > np.exp(-np.pi * _WIDEST_HZ / _RATE)
    lowest = np.sort(np.where(sharp & (hertz > _LOWEST_HZ) & (roots.imag > 0), hertz, np.nan), axis=1)[:, :3]
    return np.where(np.isnan(lowest[:, 2:]), np.nan, lowest)
