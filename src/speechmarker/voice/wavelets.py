"""Two wavelet measures of how abruptly the glottis closes (Kane and Gobl 2011, 2013)."""

import numpy as np

from speechmarker.voice.signals import FLOOR, HOP, blockwise, centred_fir, compiled


def _band(samples: np.ndarray, scale: int) -> np.ndarray:
    n = np.arange(-5 * scale, 5 * scale + 1)
    return centred_fir(samples, -np.cos(np.pi * n / scale) * np.exp(-0.5 * (n / scale) ** 2))


def peak_slope(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centres of 40 ms frames, and in each the slope of log peak against octave band."""
    n_hops, scales = len(samples) // HOP, (64, 32, 16, 8, 4, 2, 1)

    def peaks_by_hop(hops: slice) -> np.ndarray:
        part = samples[hops.start * HOP : hops.stop * HOP]
        return np.column_stack([np.abs(_band(part, scale)).reshape(-1, HOP).max(axis=1) for scale in scales])

    by_hop = blockwise(peaks_by_hop, n_hops, size=1_000, margin=3)
    peaks = np.maximum.reduce([by_hop[shift : n_hops - 3 + shift] for shift in range(4)])
    places = np.arange(len(scales)) - (len(scales) - 1) / 2
    return HOP * np.arange(2, n_hops - 1), np.log10(np.maximum(peaks, FLOOR)) @ places / (places @ places)


def maxima_dispersion(excitation: np.ndarray, closures: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """MDQ: how far each band's maximum lies from the closure, as a share of the cycle."""
    distances = [_distances(_band(excitation, scale), closures, lengths) for scale in (4, 8, 16, 32, 64)]
    return np.mean(distances, axis=0) / lengths


@compiled
def _distances(band: np.ndarray, closures: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    distances = np.empty(len(closures))
    for index, closure in enumerate(closures):
        reach = round(0.2 * lengths[index])
        first = max(0, closure - reach)
        distances[index] = abs(first + band[first : closure + reach + 1].argmax() - (closure - 1))
    return distances
