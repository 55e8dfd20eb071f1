"""The true envelope of a spectrum (Röbel and Rodet 2005), and its mel cepstrum."""

from functools import cache

import numpy as np
from scipy import fft

from speechmarker.audio.decode import SAMPLE_RATE
from speechmarker.voice.signals import compiled, hamming

_PRECISION = 2 * np.log(10) / 20
_MOST_ITERATIONS = 200
_BINS_AN_ORDER = 3
_N_MCEP = 25


def envelope_mel_cepstra(log_spectra: np.ndarray, hertz: np.ndarray) -> np.ndarray:
    """Frames × 25. The spectrum is first thinned to as few bins as the envelope's order needs, keeping its peaks."""
    periods = np.floor(SAMPLE_RATE / 2 / hertz + 0.5)
    n_bins = 2 ** np.ceil(np.log2(_BINS_AN_ORDER * 1.2 * periods)).astype(int)
    cepstra = np.empty((len(hertz), _N_MCEP))
    for size in np.unique(n_bins):
        rows = np.flatnonzero(n_bins == size)
        cosines, to_mel = _bases(size)
        cepstra[rows] = _envelope_cepstra(log_spectra, rows, periods, cosines) @ to_mel
    return cepstra


@cache
def _bases(n_bins: int) -> tuple[np.ndarray, np.ndarray]:
    """Cosines at the middles of the thinned bins, and the mel cepstrum of each cosine."""
    orders = np.arange(n_bins // _BINS_AN_ORDER + 2)[:, None]
    cosines = np.cos(np.pi * orders * (np.arange(n_bins) + 0.5) / n_bins).astype(np.float32)
    return cosines, _mel_cepstrum(np.cos(np.pi * orders * mel_points(2_049)), _N_MCEP)


def mel_points(n_points: int) -> np.ndarray:
    """Shares of the Nyquist frequency, spaced evenly in ln(1 + f/700)."""
    return 700 * np.expm1(np.linspace(0, np.log1p(SAMPLE_RATE / 2 / 700), n_points)) / (SAMPLE_RATE / 2)


def _mel_cepstrum(log_values_at_mel_points: np.ndarray, count: int) -> np.ndarray:
    cepstra = fft.dct(log_values_at_mel_points, 1)[:, :count] / (log_values_at_mel_points.shape[1] - 1)
    cepstra[:, 0] /= 2
    return cepstra


def mel_cepstra(magnitudes: np.ndarray, count: int) -> np.ndarray:
    """For rows of positive values from DC to Nyquist."""
    n_bins = magnitudes.shape[1]
    places = mel_points(n_bins) * (n_bins - 1)
    below = np.minimum(places.astype(int), n_bins - 2)
    share = (places - below).astype(np.float32)
    return _mel_cepstrum(np.log(magnitudes[:, below] * (1 - share) + magnitudes[:, below + 1] * share), count)


@compiled
def _envelope_cepstra(
    log_spectra: np.ndarray, rows: np.ndarray, periods: np.ndarray, cosines: np.ndarray
) -> np.ndarray:
    n_bins = cosines.shape[1]
    cepstra, peaks = np.zeros((len(rows), len(cosines))), np.empty(n_bins, np.float32)
    width = (log_spectra.shape[1] - 1) // n_bins
    for index, row in enumerate(rows):
        spectrum, order = log_spectra[row], int(1.2 * periods[row] + 0.5)
        for k in range(n_bins):
            peaks[k] = spectrum[k * width]
            for offset in range(1, width):
                peaks[k] = max(peaks[k], spectrum[k * width + offset])
        # Nothing holds the envelope up below the first harmonic, so a coarser one stands in at both ends.
        coarse = _true_envelope(peaks, int(1.2 * ((order + 1) // 2) + 0.5), cosines)[1]
        edge = max(1, round(n_bins / (2 * order)))
        peaks[:edge], peaks[-edge:] = coarse[:edge], coarse[-edge:]
        cepstra[index, : order + 1] = _true_envelope(peaks, order, cosines)[0]
    return cepstra


@compiled
def _true_envelope(spectrum: np.ndarray, order: int, cosines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights of the cosines, and the envelope that they sum to."""
    n_bins = len(spectrum)
    weights, change = np.zeros(order + 1), np.empty(order + 1)
    taper = hamming(2 * order + 1)[order:]
    lifted, envelope, excess = spectrum.copy(), np.zeros(n_bins, np.float32), spectrum.copy()
    for iteration in range(_MOST_ITERATIONS):
        energy = np.float32(0)
        for k in range(n_bins):
            energy += excess[k] * excess[k]
        inside = 0.0
        for q in range(order + 1):
            cosine, total = cosines[q], np.float32(0)
            for k in range(n_bins):
                total += cosine[k] * excess[k]
            change[q] = (2 if q else 1) * total / n_bins
            inside += change[q] ** 2
        outside = max(0.0, 2 * energy / n_bins - change[0] ** 2 - inside)
        pace = 1 + np.sqrt(outside / inside) if iteration and inside else 1.0
        for q in range(order + 1):
            cosine, step = cosines[q], np.float32(pace * change[q] * (taper[q] if iteration else 1.0))
            weights[q] += step
            for k in range(n_bins):
                envelope[k] += step * cosine[k]
        n_protruding = 0
        for k in range(n_bins):
            n_protruding += spectrum[k] - envelope[k] > _PRECISION
            lifted[k] = max(lifted[k], envelope[k])
            excess[k] = lifted[k] - envelope[k]
        if not n_protruding:
            break
    return weights, envelope
