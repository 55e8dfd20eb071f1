"""Glottal closure instants by SEDREAMS (Drugman and Dutoit 2009)."""

import numpy as np

from speechmarker.audio.decode import SAMPLE_RATE
from speechmarker.voice.pitch import Pitch
from speechmarker.voice.signals import blocks, centred_fir, compiled, elliptic_high_pass, zero_phase

LONGEST_CYCLE, SHORTEST_CYCLE = SAMPLE_RATE // 20, SAMPLE_RATE // 500
_REACH = 0.35


def glottal_closures(samples: np.ndarray, excitation: np.ndarray, pitch: Pitch) -> np.ndarray:
    """Their positions in samples, within voiced speech. `excitation` is the residual, and both have normal polarity."""
    if not pitch.voiced.any():
        return np.empty(0, dtype=np.int64)
    window = np.blackman(2 * round(0.85 * round(SAMPLE_RATE / pitch.usual_hertz)) + 1)
    minima, rises = _rises(zero_phase(centred_fir(samples, window), elliptic_high_pass(5, 50)))
    strongest = _strongest(excitation)
    if len(minima) < 2 or not len(strongest):
        return np.empty(0, dtype=np.int64)
    nearest = np.searchsorted((minima[1:] + minima[:-1]) / 2, strongest)
    phase = np.median((strongest - minima[nearest]) / rises[nearest])
    firsts, lasts = (minima + np.rint((phase + side) * rises).astype(int) for side in (-_REACH, _REACH))
    closures = np.unique(_largest_between(excitation, firsts, lasts))
    return closures[pitch.is_voiced_at(closures)]


def _strongest(excitation: np.ndarray) -> np.ndarray:
    """Where the residual is above 0.4 of its peak. Each 10 s has its own peak, or one knock would decide for hours."""
    parts = blocks(len(excitation), 10 * SAMPLE_RATE)
    return np.concatenate(
        [part.start + np.flatnonzero(excitation[part] > 0.4 * np.abs(excitation[part]).max()) for part in parts]
    )


@compiled
def _rises(smooth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each minimum, and the samples from it to the next maximum."""
    minima, rises, minimum = [], [], -1
    for i in range(1, len(smooth) - 1):
        if smooth[i - 1] > smooth[i] <= smooth[i + 1]:
            minimum = i
        elif smooth[i - 1] < smooth[i] >= smooth[i + 1] and minimum >= 0:
            minima.append(minimum)
            rises.append(i - minimum)
            minimum = -1
    return np.array(minima), np.array(rises)


@compiled
def _largest_between(values: np.ndarray, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
    places = np.empty(len(firsts), np.int64)
    for index in range(len(firsts)):
        first = min(max(firsts[index], 0), len(values) - 1)
        places[index] = first + values[first : max(first, lasts[index]) + 1].argmax()
    return places


def cycle_lengths(closures: np.ndarray) -> np.ndarray:
    """The samples since the closure before, even across a pause. The first closure borrows the second's."""
    lengths = np.diff(closures)
    return np.r_[lengths[0], lengths]
