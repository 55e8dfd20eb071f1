"""Pauses, in six bands of length."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from speechmarker.features.extractor import Column, Extractor
from speechmarker.features.pause_finding import from_tags, from_voice_activity, from_word_times
from speechmarker.features.recording import Recording
from speechmarker.features.registry import pause_uses

BAND_EDGES = (0.05, 0.5, 1, 2, 3, 4)


@dataclass
class Pause(Extractor):
    """Five measures of the pauses in each band. Silence at either end of a turn is no pause.

    Parameters
    ----------
    source : where pauses come from: "voice_activity", "words" (their times) or "tags". With no audio, the default is
        whichever of the last two the transcripts have.
    detector : "neural" tells speech from other sounds; "energy" takes any loud sound for speech
    per : what pauses are counted against. "syllables" are found in the audio, and are the default if any
        recording lacks a transcript.
    """

    source: Literal["voice_activity", "words", "tags"] = "voice_activity"
    detector: Literal["neural", "energy"] = "neural"
    per: Literal["words", "syllables"] = "words"

    def needs(self) -> frozenset[str]:
        return frozenset(pause_uses({"source": self.source, "per": self.per}) - {"word_times"})

    def reads(self, recording: Recording) -> frozenset[str]:
        return self.needs() | ({"audio"} if self.source == "tags" else set())

    def columns(self) -> list[Column]:
        unit = self.per.removesuffix("s")
        columns = []
        for low, high in zip(BAND_EDGES, (*BAND_EDGES[1:], None), strict=True):
            band = f"pause_{low}-{high}s" if high else f"pause_over_{low}s"
            pauses = f"pauses of {low} to {high} s" if high else f"pauses over {low} s"
            columns += [
                Column(f"{band}_per_minute", f"How often there are {pauses}", "1/min"),
                Column(f"{band}_per_{unit}", f"Number of {pauses} for each {unit}", f"1/{unit}"),
                Column(f"{band}_seconds_per_minute", f"Time spent in {pauses}", "s/min"),
                Column(f"{band}_mean_length", f"Mean length of {pauses}; 0 if there are none", "s"),
                Column(f"{band}_over_speech_time", f"Time in {pauses} over time spent speaking", "ratio"),
            ]
        return columns

    def measure(self, recording: Recording) -> np.ndarray:
        if self.source == "words":
            pauses = from_word_times(recording.speech)
        else:
            pauses = (from_tags if self.source == "tags" else from_voice_activity)(recording, self.detector)
        if self.per == "words":
            n_units = sum(word.units for word in recording.speech.words)
        else:
            from speechmarker.audio.syllables import count_syllables  # scipy.signal is slow to import

            n_units = count_syllables(recording.audio().samples, self.detector)
        return pause_measures(*pauses, n_units)


def pause_measures(pauses: np.ndarray, speech_seconds: float, n_units: int) -> np.ndarray:
    """The 30 values, from the pauses' lengths. A band holds its lower edge and not its upper."""
    minutes = (speech_seconds + pauses.sum()) / 60
    bands = np.digitize(pauses.round(6), BAND_EDGES)
    counts = np.bincount(bands, minlength=len(BAND_EDGES) + 1)[1:]
    seconds = np.bincount(bands, pauses, minlength=len(BAND_EDGES) + 1)[1:]
    per_unit = counts / n_units if n_units else np.where(counts, np.nan, 0.0)
    by_band = [counts / minutes, per_unit, seconds / minutes, seconds / np.maximum(counts, 1), seconds / speech_seconds]
    return np.column_stack(by_band).ravel()
