"""Recurrence measures of a short window (Marwan et al. 2007), on a recurrence plot packed 64 points to a word."""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from speechmarker.voice.signals import compiled

# A state is three samples half a millisecond apart.
DELAY = 8
# Two states recur if they lie within this many of the window's standard deviations.
RADIUS = 0.5
N_MEASURES = 13

_ONE = np.uint64(1)


@intrinsic
def _count_bits(context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@compiled
def recurrence_measures(windows: np.ndarray) -> np.ndarray:
    """Windows × 13, NaN where a measure has nothing to count.

    In order: recurrence rate; determinism; mean, longest and entropy of diagonals; laminarity; trapping time; longest
    vertical; recurrence times of the first and second kind; period density entropy; clustering; transitivity. Lines
    are two points or longer. A state's recurrence with itself counts only in the rate and in verticals.
    """
    measures = np.empty((len(windows), N_MEASURES))
    for index, window in enumerate(windows):
        plot = _recurrence_plot(window)
        n, row = len(plot), measures[index]
        diagonals = _diagonal_lengths(plot)
        verticals, periods, time_between = _vertical_lengths(plot)
        n_points = (verticals * np.arange(n + 1)).sum()
        row[0] = n_points / n**2
        row[1], row[2], row[3] = _line_measures(diagonals)
        row[4] = _entropy(diagonals[2:])
        row[5], row[6], row[7] = _line_measures(verticals)
        row[8] = time_between / (n_points - n)
        row[9] = (periods * np.arange(n + 1)).sum() / periods.sum()
        row[10] = _entropy(periods) / np.log(n)
        row[11], row[12] = _network_measures(plot)
    return measures


@compiled
def _recurrence_plot(window: np.ndarray) -> np.ndarray:
    """Bit j of row i says whether states i and j recur. The last word of a row always has a bit to spare."""
    n, limit = len(window) - 2 * DELAY, np.float32(RADIUS**2 * window.var())
    x, y, z = window, window[DELAY:], window[2 * DELAY :]
    plot = np.zeros((n, n // 64 + 1), np.uint64)
    near = np.zeros(64 * plot.shape[1], np.uint8)
    eights, packed = near.view(np.uint64), plot.view(np.uint8)
    for i in range(n):
        a, b, c, row = x[i], y[i], z[i], packed[i]
        for j in range(n):
            dx, dy, dz = x[j] - a, y[j] - b, z[j] - c
            near[j] = dx * dx + dy * dy + dz * dz <= limit
        for j in range(len(eights)):
            # The product gathers the lowest bit of each of eight bytes in the top one.
            row[j] = (eights[j] * np.uint64(0x0102040810204080)) >> np.uint64(56)
    return plot


@compiled
def _lowest_bit(word: np.uint64) -> np.int64:
    return np.int64(_count_bits((word - _ONE) & ~word))


@compiled
def _moved_up(row: np.ndarray, w: int) -> np.uint64:
    """Word `w` of the row with every point moved one column on."""
    return (row[w] << _ONE) | (row[w - 1] >> np.uint64(63) if w else np.uint64(0))


@compiled
def _from_column(word: np.uint64, w: int, column: int) -> np.uint64:
    """Without the points before `column`."""
    return word if 64 * w >= column else word >> np.uint64(column % 64) << np.uint64(column % 64)


@compiled
def _diagonal_lengths(plot: np.ndarray) -> np.ndarray:
    """How many diagonals above the main one have each length."""
    n = len(plot)
    counts, began = np.zeros(n + 1, np.int64), np.full(n + 1, -1)
    before = np.zeros(plot.shape[1], np.uint64)
    for i in range(n):
        for w in range((i + 1) // 64, plot.shape[1]):
            changed = _from_column(plot[i, w] ^ _moved_up(before, w), w, i + 1)
            while changed:
                offset = 64 * w + _lowest_bit(changed) - i
                ends = began[offset] >= 0
                counts[i - began[offset] if ends else 0] += ends
                began[offset] = -1 if ends else i
                changed &= changed - _ONE
        before = plot[i]
    return counts


@compiled
def _vertical_lengths(plot: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """Counts of verticals by length and of the times between their starts, and the sum of the columns' spans."""
    n = len(plot)
    counts, periods, spans = np.zeros(n + 1, np.int64), np.zeros(n + 1, np.int64), 0
    edges = np.empty(n + 1, np.int64)
    for row in plot:
        n_edges = 0
        for w in range(len(row)):
            changed = row[w] ^ _moved_up(row, w)
            while changed:
                edges[n_edges] = 64 * w + _lowest_bit(changed)
                n_edges, changed = n_edges + 1, changed & (changed - _ONE)
        for k in range(0, n_edges, 2):
            counts[edges[k + 1] - edges[k]] += 1
            if k:
                periods[edges[k] - edges[k - 2]] += 1
        spans += edges[n_edges - 1] - 1 - edges[0]
    return counts, periods, spans


@compiled
def _line_measures(counts: np.ndarray) -> tuple[float, float, float]:
    """The share of points that lie in lines, the lines' mean length, and the longest."""
    points = counts * np.arange(len(counts))
    longest = np.flatnonzero(counts)[-1] if counts.any() else 0
    return points[2:].sum() / points.sum(), points[2:].sum() / counts[2:].sum(), float(longest)


@compiled
def _entropy(counts: np.ndarray) -> float:
    shares = counts[counts > 0] / counts.sum()
    return -(shares * np.log(shares)).sum() if len(shares) else np.nan


@compiled
def _network_measures(plot: np.ndarray) -> tuple[float, float]:
    """Clustering and transitivity, taking the plot as a network of states."""
    n, n_words = plot.shape
    closed, degree = np.zeros(n), np.zeros(n)
    for i in range(n):
        row = plot[i]
        for w in range((i + 1) // 64, n_words):
            later = _from_column(row[w], w, i + 1)
            while later:
                j = 64 * w + _lowest_bit(later)
                other, shared = plot[j], np.uint64(0)
                for v in range(n_words):
                    shared += _count_bits(row[v] & other[v])
                # Both states are among their own neighbours.
                closed[i] += shared - 2.0
                closed[j] += shared - 2.0
                degree[i] += 1
                degree[j] += 1
                later &= later - _ONE
    pairs = degree * (degree - 1)
    return (closed / np.maximum(pairs, 1)).mean(), closed.sum() / pairs.sum()
