"""The glottal flow, by iterative adaptive inverse filtering (Alku 1992) of each pair of cycles."""

from functools import cache

import numpy as np
from scipy import signal

from speechmarker.audio.decode import SAMPLE_RATE
from speechmarker.voice.closures import LONGEST_CYCLE
from speechmarker.voice.lpc import predictor
from speechmarker.voice.signals import compiled, excerpt, fir, hann

_TRACT_ORDER, _GLOTTIS_ORDER = 20, 8
_RAMP = _TRACT_ORDER + 1
_LEAK = 0.99


def glottal_flow(samples: np.ndarray, closures: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The flow and its derivative, summed from a window of one cycle either side of each closure."""
    # After a pause the "cycle" is the whole pause. Uncut, its length would shape the flow of the next word.
    return _overlap_add(samples, closures, np.minimum(lengths, LONGEST_CYCLE), _high_pass())


@cache
def _high_pass() -> np.ndarray:
    return signal.firls(301, [0, 40, 70, SAMPLE_RATE / 2], [0, 0, 1, 1], fs=SAMPLE_RATE)


@compiled
def _overlap_add(
    samples: np.ndarray, closures: np.ndarray, lengths: np.ndarray, high_pass: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    flow, derivative = np.zeros(len(samples), np.float32), np.zeros(len(samples), np.float32)
    for index, closure in enumerate(closures):
        first, last = max(0, closure - lengths[index]), min(len(samples), closure + lengths[index] + 1)
        if last - first > _RAMP:
            window = hann(last - first)
            segment = fir(samples[first:last] * window, high_pass, len(high_pass) // 2)
            source = _without_tract(segment, window)
            derivative[first:last] += source[_RAMP:]
            flow[first:last] += _integral(source)[_RAMP:]
    return flow, derivative


@compiled
def _without_tract(segment: np.ndarray, window: np.ndarray) -> np.ndarray:
    """The flow's derivative, after a ramp that primes the filters."""
    primed = excerpt(segment, -_RAMP, len(segment))
    primed[:_RAMP] = np.linspace(-segment[0], segment[0], _RAMP)
    tract = fir(primed, predictor(segment * window, 1), 0)
    flow = _integral(fir(primed, predictor(tract[_RAMP:] * window, _TRACT_ORDER), 0))
    tract = _integral(fir(primed, predictor(flow[_RAMP:] * window, _GLOTTIS_ORDER), 0))
    return fir(primed, predictor(tract[_RAMP:] * window, _TRACT_ORDER), 0)


@compiled
def _integral(values: np.ndarray) -> np.ndarray:
    output, total = np.empty_like(values), 0.0
    for i in range(len(values)):
        total = _LEAK * total + values[i]
        output[i] = total
    return output
