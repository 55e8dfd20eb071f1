"""Pitch and glottal closures against an electroglottograph.

    python benchmarks/laryngograph.py FOLDER

Each FLAC file in FOLDER has the electroglottograph on its first channel and the microphone on its second.
"""

import sys
from pathlib import Path

import numpy as np
from scipy import signal

from speechmarker.audio.decode import SAMPLE_RATE, decode
from speechmarker.voice.closures import glottal_closures
from speechmarker.voice.lpc import upright
from speechmarker.voice.pitch import track_pitch


def true_closures(path):
    """The steepest points of contact, for cycles with a steady neighbour on each side."""
    slope = np.diff(decode(path, channel=1).samples)
    slope = slope if slope.max() > -slope.min() else -slope
    peaks = signal.find_peaks(slope, height=0.15 * slope.max(), distance=SAMPLE_RATE // 400)[0]
    before, after = np.diff(peaks)[:-1], np.diff(peaks)[1:]
    steady = (np.abs(np.log(before / after)) < 0.2) & (before < SAMPLE_RATE / 60)
    return peaks[1:-1][steady], (before + after)[steady] / 2


def compare(folder):
    pitch_errors, counts, timing_errors = [], [], []
    for path in sorted(Path(folder).glob("*.flac")):
        (truth, periods), samples = true_closures(path), decode(path, channel=2).samples
        pitch = track_pitch(samples)
        voiced = pitch.is_voiced_at(truth)
        pitch_errors += list((np.interp(truth, pitch.centres, pitch.hertz) * periods / SAMPLE_RATE - 1)[voiced])
        found = glottal_closures(*upright(samples), pitch)
        offsets = found[np.abs(found - truth[:, None]).argmin(axis=1)] - truth
        # Sound takes a while to reach the microphone.
        delay = np.median(offsets)
        counts += list((np.abs(found - delay - truth[:, None]) < periods[:, None] / 2).sum(axis=1))
        timing_errors += list((offsets - delay) / SAMPLE_RATE * 1_000)
    once, errors = np.array(counts) == 1, np.abs(pitch_errors)
    return {
        "cycles": len(counts),
        "share called voiced": len(errors) / len(counts),
        "median pitch error": np.median(errors),
        "share of pitch errors over 20%": (errors > 0.2).mean(),
        "share with exactly one closure": once.mean(),
        "of those, within 0.25 ms": (np.abs(timing_errors)[once] <= 0.25).mean(),
    }


if __name__ == "__main__":
    for name, value in compare(sys.argv[1]).items():
        print(f"{name}: {value:.3g}")
