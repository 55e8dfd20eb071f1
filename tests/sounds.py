"""Sounds for the tests, and ways to save them."""

from functools import cache
from pathlib import Path

import av
import numpy as np
import soundfile

from speechmarker.audio.activity import speech_intervals
from speechmarker.audio.decode import decode
from speechmarker.corpus.source import Source
from speechmarker.features.recording import Recording

CHECKOUT = Path(__file__).parents[1]
DEMO = CHECKOUT / "data"
RATE = 16_000


def tone(seconds=1.0, rate=RATE, hertz=440, level=0.5):
    return (level * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)).astype(np.float32)


def silence(seconds):
    return np.zeros(round(seconds * RATE), dtype=np.float32)


@cache
def phrase():
    """The longest unbroken stretch of speech in one of the demo's recordings."""
    samples = decode(DEMO / "audio" / "S01_garden.opus").samples
    intervals = speech_intervals(samples)
    start, end = (intervals[np.diff(intervals).argmax()] * RATE).round().astype(int)
    return samples[start:end]


def spliced(pauses, noise_db=-45):
    """The phrase again and again, with these seconds of room noise between, and some at each end."""
    parts = [silence(1.2), phrase(), *(part for gap in pauses for part in (silence(gap), phrase())), silence(2.5)]
    samples = np.concatenate(parts)
    return samples + phrase().std() * 10 ** (noise_db / 20) * np.random.default_rng(0).standard_normal(len(samples))


def write_wav(path, samples, rate=RATE, subtype="FLOAT"):
    soundfile.write(path, samples, rate, subtype, format="WAV")
    return path


def encode(path, samples, rate, codec):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=rate, layout="mono", bit_rate=64_000)
        frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), format="flt", layout="mono")
        frame.sample_rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def recording_of(folder, samples, **source):
    return Recording(Source(audio=write_wav(folder / f"{len(list(folder.iterdir()))}.wav", samples), **source))
