"""The shape of each glottal pulse: NAQ, QOQ, H1−H2 and the parabolic spectral parameter."""

import numpy as np

from speechmarker.voice.closures import LONGEST_CYCLE, SHORTEST_CYCLE
from speechmarker.voice.signals import compiled, excerpt, hamming, vertex

_BINS_A_HARMONIC, _N_HARMONICS = 16, 4
_PSP_POINTS = 2_048


@compiled
def pulse_shapes(flow: np.ndarray, derivative: np.ndarray, closures: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Closures × (NAQ, QOQ, H1H2, PSP) of the cycle that each ends; NaN unless its rate is from 20 to 500 Hz."""
    shapes = np.full((len(closures), 4), np.nan)
    rectangles = np.zeros(LONGEST_CYCLE)
    for index, closure in enumerate(closures):
        length = lengths[index]
        if not SHORTEST_CYCLE < length < LONGEST_CYCLE:
            continue
        cycle = excerpt(flow, closure - length, closure + 1).astype(np.float64)
        low, high = cycle.min(), cycle.max()
        steepest = np.abs(excerpt(derivative, closure - length, closure + 9)).max()
        if low == high or steepest == 0:
            continue
        pulse = cycle - np.linspace(cycle[0], cycle[-1], len(cycle))
        rectangles[length] = rectangles[length] or _parabola(np.ones(length) / length)
        shapes[index, 0] = pulse.max() / steepest / length
        shapes[index, 1] = _width_at_half_height(pulse) / length
        shapes[index, 2] = _harmonic_difference(derivative, closure, length)
        shapes[index, 3] = _parabola((cycle - low) / (high - low)) / rectangles[length]
    return shapes


@compiled
def _width_at_half_height(pulse: np.ndarray) -> int:
    first = last = int(pulse.argmax())
    half = pulse[first] / 2
    while first > 0 and pulse[first] > half:
        first -= 1
    while last < len(pulse) - 1 and pulse[last] > half:
        last += 1
    return last - first


@compiled
def _decibels(segment: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """The spectrum at these radians a sample, by Goertzel's recursion: only its low end is wanted."""
    twice_cosine, latest, before = 2 * np.cos(angles), np.zeros(len(angles)), np.zeros(len(angles))
    for sample in segment:
        for k in range(len(angles)):
            latest[k], before[k] = sample + twice_cosine[k] * latest[k] - before[k], latest[k]
    return 10 * np.log10(np.maximum(latest**2 + before**2 - twice_cosine * latest * before, 1e-30))


@compiled
def _harmonic_difference(derivative: np.ndarray, closure: int, length: int) -> float:
    reach = (3 * length + 1) // 2
    segment = excerpt(derivative, closure - reach, closure + reach + 1) * hamming(2 * reach + 1)
    level = _decibels(segment, 2 * np.pi / (length * _BINS_A_HARMONIC) * np.arange(_BINS_A_HARMONIC * _N_HARMONICS))
    bins = np.flatnonzero((level[:-2] < level[1:-1]) & (level[1:-1] >= level[2:])) + 1
    harmonics, heights = np.empty(len(bins)), np.empty(len(bins))
    for index, k in enumerate(bins):
        offset, heights[index] = vertex(level[k - 1], level[k], level[k + 1])
        harmonics[index] = (k + offset) / _BINS_A_HARMONIC
    while (np.diff(harmonics) <= 0.5).any():
        crowded = np.flatnonzero(np.diff(harmonics) <= 0.5)
        kept = np.ones(len(harmonics), np.bool_)
        kept[crowded + (heights[crowded] >= heights[crowded + 1])] = False
        harmonics, heights = harmonics[kept], heights[kept]
    if not len(harmonics):
        return np.nan
    return heights[np.abs(harmonics - 1).argmin()] - heights[np.abs(harmonics - 2).argmin()]


@compiled
def _parabola(cycle: np.ndarray) -> float:
    """`a` of a·k² + b, fitted to the lowest bins of the dB spectrum until the error is 1% (Alku et al. 1997)."""
    sum_x = sum_xx = sum_y = sum_xy = sum_yy = slope = 0.0
    for first in range(0, _PSP_POINTS // 2, 32):
        for offset, y in enumerate(_decibels(cycle, 2 * np.pi / _PSP_POINTS * np.arange(first, first + 32))):
            n, x = first + offset + 1, float(first + offset) ** 2
            sum_x, sum_xx, sum_y, sum_xy, sum_yy = sum_x + x, sum_xx + x * x, sum_y + y, sum_xy + x * y, sum_yy + y * y
            if n >= 3:
                covariance = sum_xy - sum_x * sum_y / n
                slope = covariance / (sum_xx - sum_x**2 / n)
                if sum_yy - sum_y**2 / n - slope * covariance >= 0.01 * sum_yy:
                    return slope
    return slope
