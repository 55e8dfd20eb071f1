"""Smoothed cepstral peak prominence: high in a clear, periodic voice, and low in a breathy or rough one."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from speechmarker.audio.activity import speech_intervals
from speechmarker.audio.decode import SAMPLE_RATE
from speechmarker.errors import Unmeasurable
from speechmarker.features.extractor import Column, Extractor
from speechmarker.features.recording import Recording
from speechmarker.parameters import Range
from speechmarker.voice.cepstral_peak import peak_prominence
from speechmarker.voice.pitch import track_pitch


@dataclass
class Cpps(Extractor):
    """Pauses are left out, since they would lower it for a reason that is not the voice.

    Parameters
    ----------
    highest_pitch : in Hz; the peak is looked for from 60 Hz up to this. Raise it for children.
    """

    highest_pitch: Annotated[float, Range(100, 1_000)] = 330

    def columns(self) -> list[Column]:
        about = "smoothed cepstral peak prominence"
        return [
            Column("cpps_speech_mean", f"Mean {about} in all speech; low in a breathy or rough voice", "dB"),
            Column("cpps_voiced_mean", f"Mean {about} in voiced speech", "dB"),
            Column("cpps_voiced_std", f"Standard deviation of the {about} in voiced speech", "dB"),
        ]

    def measure(self, recording: Recording) -> np.ndarray:
        samples = recording.audio().samples
        times, heights = peak_prominence(samples, self.highest_pitch)
        spoken = (np.searchsorted(speech_intervals(samples).ravel(), times) % 2 == 1) & ~np.isnan(heights)
        if not spoken.any():
            raise Unmeasurable("no speech was found in the audio")
        voiced = heights[spoken & track_pitch(samples).is_voiced_at(times * SAMPLE_RATE)].astype(float)
        return np.r_[heights[spoken].mean(dtype=float), (voiced.mean(), voiced.std()) if len(voiced) else [np.nan] * 2]
