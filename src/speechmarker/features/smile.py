"""openSMILE's feature sets."""

import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar

import numpy as np
import opensmile

from speechmarker.audio.decode import SAMPLE_RATE
from speechmarker.errors import Unmeasurable
from speechmarker.features.extractor import Column, Extractor
from speechmarker.features.recording import Recording
from speechmarker.features.smile_glossary import describe

# openSMILE casts to 16 bits without clipping, so a sample of 1.0 would wrap round to -1.
_LOUDEST = 32_767 / 32_768
_RING_BUFFER = rb"\g<0>\nwriter.levelconf.growDyn=0\nwriter.levelconf.isRb=1\nwriter.levelconf.nT=100"


@dataclass
class Smile(Extractor):
    FEATURE_SET: ClassVar[opensmile.FeatureSet]
    # For a column that is 0 when a kind of frame is absent: the columns that are then unmeasured, not 0.
    ABSENT_IF_ZERO: ClassVar[dict[str, str]]
    # The older configs keep every frame of every spectrum, which is 12 GB for an hour. A ring buffer changes no value.
    KEEPS_EVERY_FRAME: ClassVar[bool] = False

    @cached_property
    def _smile(self) -> opensmile.Smile:
        warnings.filterwarnings("ignore", "Segment too short", module="opensmile")
        smile = opensmile.Smile(self.FEATURE_SET, opensmile.FeatureLevel.Functionals)
        if not self.KEEPS_EVERY_FRAME:
            return smile
        self._folder = TemporaryDirectory()
        config = Path(self._folder.name) / "with_ring_buffers.conf"
        config.write_bytes(re.sub(rb"(?m)^\[\w+:cFramer\]", _RING_BUFFER, Path(smile.config_path).read_bytes()))
        return opensmile.Smile(str(config), opensmile.FeatureLevel.Functionals)

    @cached_property
    def _absences(self) -> list[tuple[int, np.ndarray]]:
        names = self._smile.feature_names
        return [
            (names.index(witness), np.array([bool(re.search(pattern, name)) for name in names]))
            for witness, pattern in self.ABSENT_IF_ZERO.items()
        ]

    def measure_all(self, recordings: Sequence[Recording]) -> Iterator[np.ndarray | Unmeasurable]:
        # Set up before the threads start, so that they share one.
        _ = self._smile
        return super().measure_all(recordings)

    def columns(self) -> list[Column]:
        return [Column(name, *describe(name)) for name in self._smile.feature_names]

    def measure(self, recording: Recording) -> np.ndarray:
        return self.measure_samples(recording.audio().samples)

    def measure_samples(self, samples: np.ndarray) -> np.ndarray:
        """The samples are clipped in place: a copy of an hour of them would take `compare` past 3 GB."""
        values = self._smile(samples.clip(-1, _LOUDEST, out=samples), SAMPLE_RATE).ravel().astype(float)
        if np.isnan(values).all():
            raise Unmeasurable("the audio is too short for openSMILE")
        for witness, unmeasured in self._absences:
            if values[witness] == 0:
                values[unmeasured] = np.nan
        return values


class Egemaps(Smile):
    """The 88 functionals of eGeMAPS v02 (Eyben et al. 2016)."""

    FEATURE_SET = opensmile.FeatureSet.eGeMAPSv02
    ABSENT_IF_ZERO: ClassVar = {
        "F0semitoneFrom27.5Hz_sma3nz_amean": r"(?<!UV)(?<!UV0-500)(?<!UV500-1500)_sma3nz|VoicedSegmentLength",
        "spectralFluxUV_sma3nz_amean": r"UV",
    }


class Is10(Smile):
    """The 1,582 features of the Interspeech 2010 Paralinguistic Challenge."""

    FEATURE_SET = opensmile.FeatureSet.IS10
    KEEPS_EVERY_FRAME = True
    ABSENT_IF_ZERO: ClassVar = {"F0final_sma_amean": r"^(F0final_sma|F0finEnv|jitter|shimmer)"}


class Emobase(Smile):
    """openSMILE's 988 emobase features."""

    FEATURE_SET = opensmile.FeatureSet.emobase
    KEEPS_EVERY_FRAME = True
    ABSENT_IF_ZERO: ClassVar = {"F0_sma_max": r"^F0(env)?_"}


class Compare(Smile):
    """The 6,373 features of ComParE 2016, which the challenges' baselines use."""

    FEATURE_SET = opensmile.FeatureSet.ComParE_2016
    ABSENT_IF_ZERO: ClassVar = {"F0final_sma_amean": r"^(F0final_sma(?!_ff0_nnz)|jitter|shimmer|logHNR)"}
