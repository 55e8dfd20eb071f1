"""What a recording holds besides the participant's speech. If these predict the target, the corpus is at fault."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft, ndimage

from speechmarker.audio.activity import frame_levels, speech_intervals
from speechmarker.audio.decode import SAMPLE_RATE, Audio
from speechmarker.errors import Unmeasurable
from speechmarker.features.extractor import Column, Extractor
from speechmarker.features.recording import Recording
from speechmarker.features.smile import Egemaps

_CODECS = ("pcm", "flac", "mp3", "aac", "opus", "vorbis", "wma")
_FRAME = 2_048
# Narrow bands where mains hum and its harmonics lie, and wider ones above.
_BAND_EDGES_HZ = np.r_[16:400:16, np.geomspace(400, 7_800, 21)]
# The room is heard for a fixed time and away from any speech, so that how long someone pauses does not enter.
_ROOM_FRAMES, _CLEARANCE_SECONDS = 16, 0.1


@dataclass
class Controls(Extractor):
    """A column's name starts with the control that it belongs to."""

    @cached_property
    def _interviewer(self) -> Egemaps:
        return Egemaps(self.context)

    def reads(self, recording: Recording) -> frozenset[str]:
        return frozenset({"audio", "text"})

    def columns(self) -> list[Column]:
        bands = [f"{edge:.0f}Hz" for edge in _BAND_EDGES_HZ[:-1]]
        metadata = ["sample_rate", "channels", "level", "bandwidth", *(f"codec_{name}" for name in _CODECS)]
        names = {
            "metadata": metadata,
            "length": ["log_seconds"],
            "non_speech": [f"{kind}_{band}" for kind in ("level", "tone") for band in bands],
            "interviewer": [column.name for column in self._interviewer.columns()],
        }
        return [Column(f"{control}:{name}", "") for control, own in names.items() for name in own]

    def measure(self, recording: Recording) -> np.ndarray:
        audio, interviewer = recording.whole_audio(), np.full(len(self._interviewer.columns()), np.nan)
        recording.participants_part(audio)
        with suppress(Unmeasurable):
            interviewer = self._interviewer.measure_samples(recording.others_part(audio).samples)
        return np.r_[_metadata(audio), np.log(audio.seconds), _room(audio.samples), interviewer]


def _metadata(audio: Audio) -> list[float]:
    levels = frame_levels(audio.samples)
    loud = np.flatnonzero(levels >= levels.max() - 20)
    power = _power(audio.samples, 160 * loud[:: 1 + len(loud) // 200]).mean(axis=0)
    # Where the spectrum ends shows a lower rate or a codec even after the file was converted.
    bandwidth = np.flatnonzero(power >= 1e-7 * power.max())[-1] * SAMPLE_RATE / _FRAME
    codecs = [float(name in audio.codec) for name in _CODECS]
    return [audio.source_rate, audio.channels, levels[loud].mean(), bandwidth, *codecs]


def _room(samples: np.ndarray) -> np.ndarray:
    """Each band's level in dB, then how far a steady tone in it stands above its surroundings."""
    # The first minutes nearly always hold enough silence.
    samples = samples[: 180 * SAMPLE_RATE]
    speech = (speech_intervals(samples) + np.array([-1, 1]) * _CLEARANCE_SECONDS) * SAMPLE_RATE
    gaps = np.r_[0, speech.ravel(), len(samples)].astype(int).reshape(-1, 2)
    starts = np.concatenate([np.arange(max(0, first), last - _FRAME + 1, _FRAME // 2) for first, last in gaps])
    if not len(starts):
        return np.full(2 * (len(_BAND_EDGES_HZ) - 1), np.nan)
    level = 10 * np.log10(_power(samples, starts[:_ROOM_FRAMES]) + 1e-14).mean(axis=0)
    edges = np.rint(_BAND_EDGES_HZ * _FRAME / SAMPLE_RATE).astype(int)
    tones = level - ndimage.median_filter(level, 15)
    return np.r_[np.add.reduceat(level, edges)[:-1] / np.diff(edges), np.maximum.reduceat(tones, edges)[:-1]]


def _power(samples: np.ndarray, starts: np.ndarray) -> np.ndarray:
    frames = samples.take(starts[:, None] + np.arange(_FRAME), mode="clip")
    return np.abs(fft.rfft((frames - frames.mean(axis=1, keepdims=True)) * np.blackman(_FRAME))) ** 2
