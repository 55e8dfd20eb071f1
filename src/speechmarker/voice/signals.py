"""Filters and frames that the voice measures share. Whole signals stay float32, so that hours of them fit in memory."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal

from speechmarker.audio.decode import SAMPLE_RATE
from speechmarker.compiling import njit

HOP = SAMPLE_RATE // 100
# Magnitudes are held above this, 200 dB under full scale, so that digital silence has a finite logarithm.
FLOOR = np.float32(1e-10)

compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz", "arcp"})


def blocks(length: int, size: int) -> Iterator[slice]:
    return (slice(first, min(first + size, length)) for first in range(0, length, size))


def blockwise(
    function: Callable[[slice], np.ndarray], length: int, size: int = 20 * SAMPLE_RATE, margin: int = SAMPLE_RATE
) -> np.ndarray:
    """`function(slice(0, length))`, in pieces, if each of its rows depends only on those within `margin`."""
    pieces = []
    for block in blocks(length, size):
        first = max(0, block.start - margin)
        piece = function(slice(first, min(length, block.stop + margin)))
        pieces.append(piece[block.start - first : block.stop - first].astype(np.float32))
    return np.concatenate(pieces)


def frames_at(samples: np.ndarray, centres: np.ndarray, width: int) -> np.ndarray:
    """A row of `width` samples round each of the ascending `centres`, with zeros beyond the ends."""
    first, last = centres[0] - width // 2, centres[-1] - width // 2 + width
    return sliding_window_view(excerpt(samples, first, last), width)[centres - centres[0]]


@compiled
def excerpt(samples: np.ndarray, first: int, last: int) -> np.ndarray:
    """A copy of samples[first:last], with zeros beyond the ends."""
    part = np.zeros(last - first, samples.dtype)
    low, high = max(first, 0), min(last, len(samples))
    if low < high:
        part[low - first : high - first] = samples[low:high]
    return part


@compiled
def hann(length: int) -> np.ndarray:
    """Without its zero endpoints."""
    window = np.empty(length)
    step = np.cos(2 * np.pi / (length + 1))
    before, cosine = 1.0, step
    for index in range(length):
        window[index] = 0.5 - 0.5 * cosine
        before, cosine = cosine, 2 * step * cosine - before
    return window


@compiled
def hamming(length: int) -> np.ndarray:
    return 0.08 + 0.92 * excerpt(hann(length - 2), -1, length - 1)


@compiled
def fir(samples: np.ndarray, taps: np.ndarray, delay: int) -> np.ndarray:
    """The convolution, advanced by `delay` samples and as long as the input."""
    n_taps = len(taps)
    backwards = excerpt(taps[::-1].copy(), 0, n_taps + 3).astype(samples.dtype)
    output = np.zeros(len(samples), samples.dtype)
    for first in range(0, len(samples), 1_024):
        part = output[first : first + 1_024]
        source = excerpt(samples, first + delay - n_taps + 1, first + delay + len(part) + 3)
        # Four taps at a time keep the sums in registers.
        for tap in range(0, n_taps, 4):
            a, b, c, d = backwards[tap], backwards[tap + 1], backwards[tap + 2], backwards[tap + 3]
            shifted = source[tap:]
            for i in range(len(part)):
                part[i] += a * shifted[i] + b * shifted[i + 1] + c * shifted[i + 2] + d * shifted[i + 3]
    return output


def centred_fir(samples: np.ndarray, taps: np.ndarray) -> np.ndarray:
    return fir(samples, taps, len(taps) // 2)


def zero_phase(samples: np.ndarray, sections: np.ndarray) -> np.ndarray:
    return blockwise(lambda part: signal.sosfiltfilt(sections, samples[part]), len(samples))


def elliptic_high_pass(order: int, hertz: float) -> np.ndarray:
    return signal.ellip(order, 3, 60, hertz, "highpass", fs=SAMPLE_RATE, output="sos")


@compiled
def vertex(before: float, peak: float, after: float) -> tuple[float, float]:
    """The offset and height of the parabola through a local maximum and its neighbours."""
    offset = 0.5 * (before - after) / (before - 2 * peak + after)
    return offset, peak - 0.25 * (before - after) * offset


@compiled
def wrapped(angles: np.ndarray) -> np.ndarray:
    return angles - 2 * np.pi * np.rint(angles / (2 * np.pi))


@compiled
def skewness_and_kurtosis(values: np.ndarray) -> tuple[float, float]:
    """NaN if the values do not vary. SciPy's make several float64 copies, which hours of samples cannot afford."""
    mean = second = third = fourth = 0.0
    for value in values:
        mean += np.float64(value)
    mean /= len(values)
    for value in values:
        square = (value - mean) ** 2
        second, third, fourth = second + square, third + square * (value - mean), fourth + square * square
    return third * np.sqrt(len(values)) / second**1.5, fourth * len(values) / second**2 - 3
