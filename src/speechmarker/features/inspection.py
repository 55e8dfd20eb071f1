"""A first look at every recording, before anything slow is measured."""

import hashlib
import json
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field

import numpy as np

from speechmarker.corpus.source import Source
from speechmarker.errors import InputError, Unmeasurable
from speechmarker.features.recording import Recording
from speechmarker.fingerprint import code_digest, digest
from speechmarker.progress import ProgressLog
from speechmarker.storage import Store

_CLIPPED_SHARE = 0.01


@dataclass
class Inspection:
    """What one recording is like.

    Attributes
    ----------
    sound : a digest of the decoded samples, equal for copies in different containers
    notes : faults that were worked around, each with what was done
    lacks : why "audio" or "text" cannot be measured
    errors : what the user has to put right
    """

    seconds: float | None = None
    sound: str | None = None
    notes: list[tuple[str, str]] = field(default_factory=list)
    lacks: dict[str, str] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)


def inspect_all(sources: Mapping[str, Source], parts: set[str], store: Store, threads: int) -> dict[str, Inspection]:
    """Inspect the `parts`, of "audio" and "text", that the study reads."""
    progress = ProgressLog("Checking recordings", len(sources))
    code = code_digest(__name__)

    def inspect(source: Source) -> Inspection:
        recording, found = Recording(source), Inspection()
        for part in sorted(parts):
            try:
                if part == "audio":
                    found = _inspect_audio(recording, store, digest(code, recording.audio_key(store)))
                else:
                    recording.text()
            except Unmeasurable as reason:
                found.lacks[part] = str(reason)
            except InputError as error:
                found.errors += error.problems
        progress()
        return found

    with ThreadPoolExecutor(threads) as pool:
        return dict(zip(sources, pool.map(inspect, sources.values()), strict=True))


def _inspect_audio(recording: Recording, store: Store, key: str) -> Inspection:
    if stored := store.get(key):
        return Inspection(**json.loads(str(stored["json"])))
    audio = recording.audio()
    found = Inspection(audio.seconds, hashlib.sha256(audio.samples.tobytes()).hexdigest(), list(audio.notes))
    if (clipped := np.mean(np.abs(audio.samples) > 0.999)) > _CLIPPED_SHARE:
        found.notes.append((f"{clipped:.0%} of the samples are clipped", "used as it is"))
    store.put(key, json=json.dumps(asdict(found)))
    return found
