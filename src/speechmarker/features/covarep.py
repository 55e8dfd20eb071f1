"""Seven statistics of each of COVAREP's 74 tracks."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import ndimage

from speechmarker.audio.activity import speech_intervals
from speechmarker.audio.decode import SAMPLE_RATE
from speechmarker.features.extractor import Column, Extractor
from speechmarker.features.recording import Recording
from speechmarker.voice.phase_statistics import GROUP_STARTS, N_BINS
from speechmarker.voice.signals import HOP, skewness_and_kurtosis, wrapped
from speechmarker.voice.tracks import CYCLE_TRACKS, HMPDD, HMPDM, MCEP, TRACKS, Tracks, voice_tracks

_STATISTICS = {
    "mean": "Mean",
    "max": "Maximum",
    "min": "Minimum",
    "median": "Median",
    "std": "Standard deviation",
    "skewness": "Skewness",
    "kurtosis": "Excess kurtosis",
}
_GROUP_HERTZ = [start * SAMPLE_RATE // (2 * (N_BINS - 1)) for start in GROUP_STARTS]
_MEANINGS = {
    "F0": ("pitch", "Hz"),
    "VUV": ("voicing, which is 1 or 0", "ratio"),
    "NAQ": ("the normalised amplitude quotient, high in breathy voice and low in pressed", "ratio"),
    "QOQ": ("the quasi-open quotient, the share of a cycle for which the glottis is open", "ratio"),
    "H1H2": ("the glottal source's first harmonic over its second", "dB"),
    "PSP": ("the parabolic spectral parameter, the fall of the glottal flow's spectrum", "ratio"),
    "MDQ": ("the maxima dispersion quotient, high when the glottis closes gently", "ratio"),
    "peakSlope": ("the slope of peak amplitude over octaves, steep in breathy voice", "log10/octave"),
    "Rd": ("the glottal pulse's shape, from 0.3 (tense) to 2.5 (lax)", "ratio"),
    "Rd_conf": ("how well the model of the glottal pulse fits", "ratio"),
    "creak": ("the evidence for creaky voice", "ratio"),
    **{name: (f"the spectral envelope's mel-cepstral coefficient {k}", "relative") for k, name in enumerate(MCEP)},
    **{name: (f"the phase distortion from {hz:,} Hz", "rad") for name, hz in zip(HMPDM, _GROUP_HERTZ, strict=True)},
    **{name: (f"mel-cepstral coefficient {k} of the phase's unsteadiness", "relative") for k, name in enumerate(HMPDD)},
}
# Smoothing over frames has too little to go on in a recording's first and last rows.
_EDGE_ROWS = 13
_FEWEST_VOICED_ROWS = 5


@dataclass
class Covarep(Extractor):
    """Voice-source tracks are summarised over voiced rows, and phases on the circle.

    Parameters
    ----------
    rows : "all" summarises every track over every row with plain statistics, as published studies have done
    """

    rows: Literal["measured", "all"] = "measured"

    def columns(self) -> list[Column]:
        return [
            Column(f"{track}_{name}", f"{title} of {subject}", "ratio" if name in ("skewness", "kurtosis") else unit)
            for track, (subject, unit) in _MEANINGS.items()
            for name, title in _STATISTICS.items()
        ]

    def measure(self, recording: Recording) -> np.ndarray:
        samples = recording.audio().samples
        tracks = voice_tracks(samples)
        if self.rows == "all":
            return np.concatenate([statistics(tracks.values[name]) for name in TRACKS])
        rows = _measured_rows(tracks, samples)
        return np.concatenate(
            [(circular_statistics if name in HMPDM else statistics)(tracks.values[name][rows[name]]) for name in TRACKS]
        )


def _measured_rows(tracks: Tracks, samples: np.ndarray) -> dict[str, np.ndarray]:
    voiced = _spoken_voicing(tracks, samples)
    inner = np.zeros_like(voiced)
    inner[_EDGE_ROWS:-_EDGE_ROWS] = True
    # Digital silence has no spectrum.
    sounding = np.logical_or.reduceat(samples != 0, HOP * np.arange(len(voiced)))
    return {
        **dict.fromkeys(TRACKS, voiced),
        **dict.fromkeys(CYCLE_TRACKS, voiced & tracks.in_cycles),
        **dict.fromkeys((*HMPDM, *HMPDD), voiced & inner),
        **dict.fromkeys(("VUV", "creak", *MCEP), sounding),
    }


def _spoken_voicing(tracks: Tracks, samples: np.ndarray) -> np.ndarray:
    """Without blips and hum: the detector ignores level, so it finds some voicing in every pause."""
    loud = np.searchsorted(speech_intervals(samples, detector="energy").ravel(), tracks.positions / SAMPLE_RATE) % 2
    runs, n_runs = ndimage.label(tracks.values["VUV"])
    return (runs > 0) & (np.bincount(runs, loud, n_runs + 1) >= _FEWEST_VOICED_ROWS)[runs]


def statistics(values: np.ndarray) -> np.ndarray:
    """All NaN if there are no values, and the last two if they do not vary."""
    if not len(values):
        return np.full(len(_STATISTICS), np.nan)
    high, low = values.max(), values.min()
    shape = skewness_and_kurtosis(values) if high > low else (np.nan, np.nan)
    return np.array([values.mean(dtype=float), high, low, np.median(values), values.std(dtype=float), *shape])


def circular_statistics(angles: np.ndarray) -> np.ndarray:
    """Extremes and median are found about the mean direction. Skewness and kurtosis are Pewsey's (2004)."""
    if not len(angles) or angles.min() == angles.max():
        return statistics(angles)
    resultant = np.exp(1j * angles.astype(float)).mean()
    about = wrapped(angles.astype(float) - np.angle(resultant))
    places = wrapped(np.angle(resultant) + np.array([0, about.max(), about.min(), np.median(about)]))
    spread = np.sqrt(-2 * np.log(np.clip(abs(resultant), 1e-12, 1)))
    return np.array([*places, spread, np.sin(2 * about).mean(), np.cos(2 * about).mean()])
