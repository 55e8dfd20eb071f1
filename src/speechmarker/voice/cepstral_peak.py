"""Smoothed cepstral peak prominence (Hillenbrand and Houde 1996), with the settings that voice clinics use in Praat."""

import numpy as np
import soxr
from scipy import fft, ndimage, signal

from speechmarker.audio.decode import SAMPLE_RATE
from speechmarker.voice.signals import FLOOR, blockwise, frames_at

_RATE = 10_000
_WINDOW, _HOP, _POINTS = 1_000, 20, 1_024
_SMOOTHED_FRAMES, _SMOOTHED_BINS = 5, 10
_LOWEST_HZ = 60
# The trend is fitted from a quefrency of 1 ms on.
_TREND_FROM = 10


def peak_prominence(samples: np.ndarray, highest_hertz: float) -> tuple[np.ndarray, np.ndarray]:
    """Times in seconds, 2 ms apart, and the cepstral peak's height in dB over the trend; NaN in digital silence."""
    emphasised = soxr.resample(samples, SAMPLE_RATE, _RATE)
    emphasised[1:] -= np.float32(np.exp(-2 * np.pi * 50 / _RATE)) * emphasised[:-1]
    centres = np.arange(_WINDOW // 2, max(len(emphasised) - _WINDOW // 2, _WINDOW // 2) + 1, _HOP)
    window = signal.windows.gaussian(_WINDOW, _WINDOW / np.sqrt(96)).astype(np.float32)

    def prominence(part: slice) -> np.ndarray:
        frames = frames_at(emphasised, centres[part], _WINDOW)
        spectra = np.abs(fft.rfft((frames - frames.mean(axis=1, keepdims=True)) * window, _POINTS))
        cepstra = fft.dct(np.log(spectra + FLOOR), 1) ** 2
        cepstra = ndimage.correlate1d(cepstra, np.ones(_SMOOTHED_FRAMES), axis=0)
        cepstra = ndimage.correlate1d(cepstra, np.r_[0.5, np.ones(_SMOOTHED_BINS - 1), 0.5], axis=1, mode="mirror")
        heights = _over_trend(10 * np.log10(cepstra + FLOOR), int(np.ceil(_RATE / highest_hertz)))
        return np.where(frames.any(axis=1), heights, np.nan)

    return centres / _RATE, blockwise(prominence, len(centres), size=256, margin=_SMOOTHED_FRAMES // 2)


def _over_trend(levels: np.ndarray, first_bin: int) -> np.ndarray:
    """The trend is Theil's line, which the peak itself does not pull up."""
    peaks = first_bin + levels[:, first_bin : _RATE // _LOWEST_HZ + 1].argmax(axis=1)
    bins = np.arange(_TREND_FROM, levels.shape[1], dtype=np.float32)
    fitted, apart = levels[:, _TREND_FROM:], (len(bins) + 1) // 2
    slopes = _row_medians(fitted[:, apart:] - fitted[:, :-apart]) / apart
    offsets = _row_medians(fitted - slopes[:, None] * bins)
    return levels[np.arange(len(peaks)), peaks] - (offsets + slopes * peaks)


def _row_medians(rows: np.ndarray) -> np.ndarray:
    # Several times faster than np.median, for rows of odd length.
    return np.sort(rows, axis=1)[:, rows.shape[1] // 2]
