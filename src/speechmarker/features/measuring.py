"""Running an extractor over many recordings, measuring only those that the store lacks."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from speechmarker.audio.decode import SAMPLE_RATE
from speechmarker.corpus.source import Source
from speechmarker.errors import Unmeasurable
from speechmarker.features.extractor import Extractor
from speechmarker.features.recording import Recording
from speechmarker.fingerprint import code_digest, digest, library_versions
from speechmarker.progress import ProgressLog, log
from speechmarker.storage import Store


def measure_with_store(
    task: str, extractor: Extractor, sources: Mapping[str, Source], store: Store
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The table and provenance of a feature file.

    A result is stored as soon as it is known, under the recording's content and the extractor's settings and
    code. So a killed job loses nothing, and neither does moving or renaming a file.
    """
    context = extractor.context
    options = {name: value for name, value in asdict(extractor).items() if name != "context"}
    identity = type(extractor).__name__, options, [getattr(context, name) for name in extractor.SHAPED_BY]
    recipe = digest(identity, code_digest(type(extractor).__module__))

    def key_of(recording: Recording) -> str:
        reads = extractor.reads(recording)
        return digest(
            recipe, "audio" in reads and recording.audio_key(store), "text" in reads and recording.text_key(store)
        )

    recordings = [Recording(source) for source in sources.values()]
    with ThreadPoolExecutor(context.threads) as pool:
        keys = list(pool.map(key_of, recordings))
    known = {key: stored for key in keys if (stored := store.get(key))}
    waiting = {key: recording for key, recording in zip(keys, recordings, strict=True) if key not in known}
    for key, result in zip(waiting, measure_each(task, extractor, list(waiting.values())), strict=True):
        known[key] = {"reason": np.array(result)} if isinstance(result, str) else {"values": result}
        store.put(key, **known[key])
    log.info("%s: measured %d, reused %d", task, len(waiting), len(keys) - len(waiting))
    results = [known[key]["values"] if "values" in known[key] else str(known[key]["reason"]) for key in keys]
    return feature_file(extractor, dict(zip(sources, results, strict=True)))


def measure_each(task: str, extractor: Extractor, recordings: Sequence[Recording]) -> Iterator[np.ndarray | str]:
    """Each recording's values, or the reason that it has none."""
    progress = ProgressLog(task, len(recordings))
    for result in extractor.measure_all(recordings):
        progress()
        if isinstance(result, Unmeasurable):
            yield str(result)
        else:
            yield (
                np.where(np.isfinite(result), result, np.nan)
                if np.isfinite(result).any()
                else "no value could be measured"
            )


def feature_file(extractor: Extractor, results: Mapping[str, np.ndarray | str]) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A feature file's table, in which an unmeasured recording is a row of nulls, and its provenance."""
    columns, options, module = extractor.columns(), asdict(extractor), type(extractor).__module__
    rows = [np.full(len(columns), np.nan) if isinstance(result, str) else result for result in results.values()]
    index = pd.Index(results, dtype="str", name="recording")
    table = pd.DataFrame(np.reshape(rows, (-1, len(columns))), index, [column.name for column in columns])
    context = options.pop("context")
    return table.reset_index(), {
        "options": options,
        **{key: context[key] for key in ("language", "model", *extractor.SHAPED_BY)},
        "sample_rate": SAMPLE_RATE,
        "speechmarker": version("speechmarker"),
        "code": code_digest(module),
        "libraries": library_versions(module),
        "columns": {column.name: [column.description, column.unit] for column in columns},
        "unmeasured": {name: result for name, result in results.items() if isinstance(result, str)},
    }
