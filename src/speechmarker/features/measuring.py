"""Running an extractor over many recordings, measuring only those that the store lacks."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import numpy as np
import pandas as pd

from speechmarker.corpus.source import Source
from speechmarker.errors import Unmeasurable
from speechmarker.features.extractor import Extractor
from speechmarker.features.recording import Recording
from speechmarker.fingerprint import code_digest, digest
from speechmarker.progress import ProgressLog, log
from speechmarker.storage import Store


def measure_with_store(
    task: str, extractor: Extractor, sources: Mapping[str, Source], store: Store
) -> tuple[pd.DataFrame, dict[str, str]]:
    """A row for each recording, and the reason for each row that is all null.

    A result is stored as soon as it is known, under the recording's content and the extractor's settings and
    code. So a killed job loses nothing, and neither does moving or renaming a file.
    """
    context, reads = extractor.context, extractor.reads()
    options = {name: value for name, value in asdict(extractor).items() if name != "context"}
    identity = type(extractor).__name__, options, context.language, context.revision
    recipe = digest(identity, code_digest(type(extractor).__module__))

    def key_of(recording: Recording) -> str:
        return digest(recipe, "audio" in reads and recording.audio_key(store), "text" in reads and recording.text_key())

    recordings = [Recording(source) for source in sources.values()]
    with ThreadPoolExecutor(context.threads) as pool:
        keys = list(pool.map(key_of, recordings))
    known = {key: stored for key in keys if (stored := store.get(key))}
    waiting = {key: recording for key, recording in zip(keys, recordings, strict=True) if key not in known}
    progress = ProgressLog(task, len(waiting))
    for key, result in zip(waiting, extractor.measure_all(list(waiting.values())), strict=True):
        if not isinstance(result, Unmeasurable) and not np.isfinite(result).any():
            result = Unmeasurable("no value could be measured")
        known[key] = {"reason": np.array(str(result))} if isinstance(result, Unmeasurable) else {"values": result}
        store.put(key, **known[key])
        progress()
    log.info("%s: measured %d, reused %d", task, len(waiting), len(keys) - len(waiting))

    names = [column.name for column in extractor.columns()]
    values = np.array([known[key].get("values", np.full(len(names), np.nan)) for key in keys]).reshape(-1, len(names))
    table = pd.DataFrame(
        np.where(np.isfinite(values), values, np.nan), pd.Index(sources, dtype="str", name="recording"), names
    )
    reasons = {
        name: str(known[key]["reason"]) for name, key in zip(sources, keys, strict=True) if "reason" in known[key]
    }
    return table, reasons
