"""Synthetic vowels whose pitch, pulse shape, closures and formants are known."""

import numpy as np
from scipy import signal
from scipy.optimize import brentq

RATE = 16_000
OVERSAMPLING = 8


def glottal_pulse(rd, length):
    """One cycle of the Liljencrants–Fant flow derivative, worked out in time, and the index of its closure."""
    ra, rk = (4.8 * rd - 1) / 100, (22.4 + 11.8 * rd) / 100
    rg = rk / 4 / (0.11 * rd / (0.5 + 1.2 * rk) - ra)
    tp, t = 1 / (2 * rg), np.arange(length) / length
    te = tp * (1 + rk)
    e = brentq(lambda e: e * ra - 1 + np.exp(-e * (1 - te)), 1, 1_000)
    closing = -(np.exp(-e * np.maximum(t - te, 0)) - np.exp(-e * (1 - te))) / (e * ra)

    def pulse(a):
        return np.where(t <= te, -np.exp(a * (t - te)) * np.sin(np.pi * t / tp) / np.sin(np.pi * te / tp), closing)

    return pulse(brentq(lambda a: pulse(a).sum(), -10, 50)), round(te * length)


def voice(periods, rd=1.0, formants=(700, 1_200, 2_600), noise=1e-4):
    """The samples, and the closures' positions. Each pulse is as long as its period, in samples, or 10 ms at most."""
    parts, closures = [], []
    for period in np.rint(np.multiply(periods, OVERSAMPLING)).astype(int):
        pulse, closure = glottal_pulse(rd, min(period, 160 * OVERSAMPLING))
        closures.append((sum(map(len, parts)) + closure) / OVERSAMPLING)
        parts.append(np.pad(pulse, (0, period - len(pulse))))
    samples = signal.resample_poly(np.concatenate(parts), 1, OVERSAMPLING)
    for hertz in (*formants, 3_600, 4_600, 5_700, 6_800):
        radius = np.exp(-np.pi * (60 + hertz / 25) / RATE)
        samples = signal.lfilter([1], [1, -2 * radius * np.cos(2 * np.pi * hertz / RATE), radius**2], samples)
    samples = 0.3 * samples / np.abs(samples).max() + noise * np.random.default_rng(0).standard_normal(len(samples))
    return samples.astype(np.float32), np.array(closures)


def vowel(hertz=120, seconds=1.0, **options):
    return voice([RATE / hertz] * round(hertz * seconds), **options)[0]
