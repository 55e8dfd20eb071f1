"""A first look at every recording, before anything slow is measured."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field

import numpy as np

from speechmarker.corpus.source import Source
from speechmarker.errors import InputError, Unmeasurable
from speechmarker.features.extractor import attempt
from speechmarker.features.recording import DOUBTFUL, Recording
from speechmarker.fingerprint import code_digest, digest
from speechmarker.progress import ProgressLog
from speechmarker.storage import Store
from speechmarker.transcripts.origin import origin_of
from speechmarker.transcripts.tagging import tag_source

NO_TIMES = ("others speak, and the transcript has no times", "the whole audio is used")
_CLIPPED_SHARE = 0.01


@dataclass
class Inspection:
    """What one recording is like.

    Attributes
    ----------
    sound : a digest of the decoded samples, equal for copies in different containers
    origin : who made the transcript
    tags : the style of the transcript's own tags, or that it needs the tagger
    notes : faults that were worked around, each with what was done
    lacks : why "audio" or "text" cannot be measured
    errors : what the user has to put right
    """

    seconds: float | None = None
    sample_rate: int | None = None
    sound: str | None = None
    origin: str | None = None
    tags: str | None = None
    notes: list[tuple[str, str]] = field(default_factory=list)
    lacks: dict[str, str] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)


def inspect_all(sources: Mapping[str, Source], language: str, store: Store, threads: int) -> dict[str, Inspection]:
    progress = ProgressLog("Checking recordings", len(sources))
    code = code_digest(__name__)

    def inspect(source: Source) -> Inspection:
        recording, found = Recording(source), Inspection()
        with _noting(found, "audio"):
            found = _inspect_audio(recording, store, digest(code, recording.audio_key(store)))
            if doubt := recording.segmentation[1]:
                found.notes.append((doubt, DOUBTFUL))
        with _noting(found, "text"):
            speech = recording.speech
            found.tags = tag_source(speech, language, retag=False)
            found.origin = origin_of(recording.transcript, source.transcript)
            found.notes += recording.transcript.notes
            if source.audio and not (speech.alone or speech.floor or recording.turns):
                found.notes.append(NO_TIMES)
        progress()
        return found

    with ThreadPoolExecutor(threads) as pool:
        return dict(zip(sources, pool.map(inspect, sources.values()), strict=True))


@contextmanager
def _noting(found: Inspection, part: str) -> Iterator[None]:
    try:
        yield
    except Unmeasurable as reason:
        found.lacks[part] = str(reason)
    except InputError as error:
        found.errors += error.problems


def _inspect_audio(recording: Recording, store: Store, key: str) -> Inspection:
    if stored := store.get(key):
        return Inspection(**json.loads(str(stored["json"])))
    whole = recording.whole_audio()
    audio = recording.participants_part(whole)
    # Two people in one conversation share a file, and each has their own part of it.
    speech = attempt(lambda each: each.speech, recording)
    heard = whole if not recording.segmentation[0] and (isinstance(speech, Unmeasurable) or speech.alone) else audio
    found = Inspection(
        audio.seconds, audio.source_rate, hashlib.sha256(heard.samples.tobytes()).hexdigest(), notes=list(audio.notes)
    )
    if (clipped := np.mean(np.abs(audio.samples) > 0.999)) > _CLIPPED_SHARE:
        found.notes.append((f"{clipped:.0%} of the samples are clipped", "used as it is"))
    store.put(key, json=json.dumps(asdict(found)))
    return found
