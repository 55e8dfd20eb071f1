"""Thirty general measures of the stretches that hold speech, after the COVFEFE toolbox."""

import warnings
from dataclasses import dataclass
from typing import Literal

import librosa
import numpy as np
from scipy import stats

from speechmarker.audio.activity import speech_intervals
from speechmarker.audio.decode import SAMPLE_RATE
from speechmarker.errors import Unmeasurable
from speechmarker.features.extractor import Column, Extractor
from speechmarker.features.recording import Recording
from speechmarker.voice.formants import formants
from speechmarker.voice.lpc import predictor
from speechmarker.voice.recurrence import recurrence_measures
from speechmarker.voice.signals import blocks, frames_at, skewness_and_kurtosis

WINDOW, STEP = 500, 250
_LPC_ORDER = 12
_PITCH_LAGS = slice(SAMPLE_RATE // 500, SAMPLE_RATE // 60)
_LEAST_VOICED_CORRELATION = 0.4

COLUMNS = [
    Column("speech_share", "Share of the time that is speech", "ratio"),
    Column("speech_seconds", "Time that is speech", "s"),
    Column("sample_skewness", "Skewness of the waveform, without its sign", "ratio"),
    Column("sample_kurtosis", "Excess kurtosis of the waveform", "ratio"),
    *(Column(f"F{n}_mean", f"Mean frequency of formant {n}", "Hz") for n in (1, 2, 3)),
    *(Column(f"F{n}_variance", f"Variance of the frequency of formant {n}", "Hz²") for n in (1, 2, 3)),
    Column("zero_crossing_rate", "How often the waveform crosses zero", "1/sample"),
    Column("lpc_residual_energy", "Share of the energy that linear prediction leaves", "ratio"),
    Column("lpc_skewness", "Skewness of the linear predictor's coefficients", "ratio"),
    Column("lpc_kurtosis", "Excess kurtosis of the linear predictor's coefficients", "ratio"),
    Column("autocorrelation_mean", "Mean autocorrelation at lags of 2 to 17 ms", "ratio"),
    Column("autocorrelation_max", "Highest autocorrelation at lags of 2 to 17 ms; high in a steady voice", "ratio"),
    Column("autocorrelation_min", "Lowest autocorrelation at lags of 2 to 17 ms", "ratio"),
    Column("recurrence_rate", "Share of pairs of the waveform's states that are alike", "ratio"),
    Column("determinism", "Share of recurrences that go on for two samples or more", "ratio"),
    Column("mean_diagonal", "How long the waveform follows an earlier course, on average", "samples"),
    Column("longest_diagonal", "The longest that the waveform follows an earlier course", "samples"),
    Column("diagonal_entropy", "Variety in how long the waveform follows an earlier course", "nats"),
    Column("laminarity", "Share of recurrences in which the waveform lingers", "ratio"),
    Column("trapping_time", "How long the waveform lingers near a state, on average", "samples"),
    Column("longest_vertical", "The longest that the waveform lingers near a state", "samples"),
    Column("recurrence_time_1", "Mean time from one recurrence of a state to the next", "samples"),
    Column("recurrence_time_2", "Mean time from one return to a state to the next", "samples"),
    Column("rpde", "Recurrence period density entropy; high in an irregular voice", "ratio"),
    Column("clustering", "How often two neighbours of a state are neighbours, averaged over states", "ratio"),
    Column("transitivity", "How often two neighbours of a state are neighbours, over all such pairs", "ratio"),
]


@dataclass
class Acoustic(Extractor):
    """All but the first four columns come from windows of 31 ms, 16 ms apart.

    Parameters
    ----------
    detector : "neural" tells speech from other sounds; "energy" takes any loud sound for speech
    """

    detector: Literal["neural", "energy"] = "neural"

    def columns(self) -> list[Column]:
        return COLUMNS

    def measure(self, recording: Recording) -> np.ndarray:
        samples = recording.audio().samples
        spans = (speech_intervals(samples, detector=self.detector) * SAMPLE_RATE).round().astype(int)
        if not len(spans):
            raise Unmeasurable("no speech was found in the audio")
        speech = np.concatenate([samples[start:end] for start, end in spans])
        skewness, kurtosis = skewness_and_kurtosis(speech)
        centres = np.concatenate([np.arange(start, end - WINDOW + 1, STEP) for start, end in spans]) + WINDOW // 2
        parts = [_by_window(frames_at(samples, centres[block], WINDOW)) for block in blocks(len(centres), 256)]
        resonances, others = (np.concatenate(each) for each in zip(*parts, strict=True))
        with warnings.catch_warnings():
            # With no voiced window there are no formants, which is the right answer.
            warnings.simplefilter("ignore", RuntimeWarning)
            by_window = np.nanmean(resonances, axis=0), np.nanvar(resonances, axis=0), np.nanmean(others, axis=0)
        # The sign of the skewness is the microphone's polarity.
        return np.r_[len(speech) / len(samples), len(speech) / SAMPLE_RATE, abs(skewness), kurtosis, *by_window]


def _by_window(windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The formants of the voiced windows, and the last 20 columns for every window that is not digital silence."""
    windows = windows[np.ptp(windows, axis=1) > 0]
    windows -= windows.mean(axis=1, keepdims=True)
    windows /= windows.std(axis=1, keepdims=True)
    correlation = librosa.autocorrelate(windows)[:, _PITCH_LAGS] / WINDOW
    tapered = windows * np.hamming(WINDOW)
    taps = np.array([predictor(window, _LPC_ORDER) for window in tapered]).reshape(-1, _LPC_ORDER + 1)
    tapered_correlation = librosa.autocorrelate(tapered, max_size=_LPC_ORDER + 1)
    others = [
        librosa.zero_crossings(windows, pad=False).mean(axis=1),
        (taps * tapered_correlation).sum(axis=1) / tapered_correlation[:, 0],
        stats.skew(taps[:, 1:], axis=1),
        stats.kurtosis(taps[:, 1:], axis=1),
        *(summary(correlation, axis=1) for summary in (np.mean, np.max, np.min)),
        recurrence_measures(windows),
    ]
    return formants(windows[correlation.max(axis=1) > _LEAST_VOICED_CORRELATION]), np.column_stack(others)
