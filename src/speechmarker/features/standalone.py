"""Measuring one feature set with no study: what `speechmarker.extract` and `speechmarker extract` run."""

import json
import os
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from speechmarker.corpus.identity import recording_names
from speechmarker.corpus.layouts import AUDIO, files_in
from speechmarker.corpus.source import Source
from speechmarker.errors import InputError, Problems, Unmeasurable, suggestion
from speechmarker.features.extractor import Context, Extractor, attempt
from speechmarker.features.listening import Listener
from speechmarker.features.measuring import feature_file, measure_each
from speechmarker.features.recording import Recording
from speechmarker.features.registry import FEATURE_SETS, LISTENING_MODELS
from speechmarker.files import check_output
from speechmarker.parameters import build, check_parameters
from speechmarker.progress import log
from speechmarker.storage import to_csv, write_csv, write_parquet
from speechmarker.transcripts.reading import SUFFIXES


def extract(
    feature_set: str,
    *,
    audio: str | Path | None = None,
    transcript: str | Path | None = None,
    text: str | None = None,
    participant: str | None = None,
    start: float | None = None,
    end: float | None = None,
    channel: int | None = None,
    segmentation: str | Path | None = None,
    **settings: Any,
) -> pd.Series:
    """One recording's features, by name. A value that cannot be measured is NaN.

    Parameters
    ----------
    feature_set : a name such as "egemaps" or "lexical"
    audio, transcript : paths. `text` may stand in for a transcript.
    participant : the speaker or tier that counts, if there are several
    start, end, channel : the part of the audio to use, in seconds and counting channels from 1
    segmentation : a CSV or RTTM file of who speaks when
    settings : `language`, `tagger`, `retag`, `model` and `device` as in the config; the models `asr` and `aligner`;
        `find_participant`, which is off here; and the set's own options

    Raises `InputError` if the input is faulty or yields nothing. A model stays loaded from one call to the next.
    """
    sound, words, turns = (Path(path).expanduser() if path else None for path in (audio, transcript, segmentation))
    source = Source(sound, start, end, channel, words, text, participant, turns)
    Problems(source.faults()).raise_if_any()
    extractor, names, listener = extractor_for(feature_set, [source], settings)
    result = next(measure_each(feature_set, extractor, [listener.heard(source)]))
    if isinstance(result, str):
        raise Unmeasurable(f"{audio or transcript or 'The input'}: {feature_set} cannot be measured: {result}.")
    return pd.Series(result, names, name=feature_set)


def extract_all(
    feature_set: str, files: Iterable[str | Path], *, participant: str | None = None, **settings: Any
) -> pd.DataFrame:
    """A row for each recording, measured on every core or in batches. The settings are those of `extract`.

    Audio and a transcript with one stem are one recording. One that yields nothing is logged, and is all NaN.
    """
    if isinstance(files, str | Path):
        raise InputError(f"extract_all takes a list of files, and was given only {files}. Put it in a list.")
    paths = [Path(file).expanduser() for file in files]
    return _measure_files(feature_set, paths, participant, settings)[0].set_index("recording")


def write_features(
    feature_set: str, files: Sequence[Path], output: Path | None, participant: str | None, settings: dict[str, Any]
) -> None:
    """Write a row for each recording among `files` to `output`, or print them."""
    check_output(output, ".csv", ".parquet")
    table, provenance = _measure_files(feature_set, files, participant, settings)
    if output is None:
        print(to_csv(table), end="")
    elif output.suffix.lower() == ".csv":
        write_csv(output, table)
    else:
        write_parquet(output, table, feature_set=feature_set, **provenance)


def _measure_files(
    feature_set: str, files: Sequence[Path], participant: str | None, settings: dict[str, Any]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    sources = sources_of_files(files, participant)
    extractor, _, listener = extractor_for(feature_set, sources, settings)
    recordings, problems = [Recording(source) for source in sources], Problems()
    for recording in recordings:
        with problems.collect():
            attempt(lambda each: each.speech, recording)
    problems.raise_if_any()
    recordings = [listener.heard(source, recording) for source, recording in zip(sources, recordings, strict=True)]
    results = dict(zip(recording_names(sources), measure_each(feature_set, extractor, recordings), strict=True))
    table, provenance = feature_file(extractor, results)
    reasons = [f"{name}: {feature_set} cannot be measured: {why}." for name, why in provenance["unmeasured"].items()]
    if reasons and len(reasons) == len(results):
        raise InputError(*reasons)
    for reason in reasons:
        log.warning("%s Its row is empty.", reason)
    return table, provenance


def extractor_for(
    name: str, sources: Collection[Source], settings: dict[str, Any]
) -> tuple[Extractor, pd.Index, Listener]:
    """The extractor, its columns' names, and what listens before it."""
    if name not in FEATURE_SETS:
        raise InputError(f"There is no feature set '{name}'. {suggestion(name, FEATURE_SETS)}")
    given = {key: value for key, value in settings.items() if value is not None}
    return _built(name, json.dumps(FEATURE_SETS[name].suited(sources, given), sort_keys=True, default=str))


@lru_cache(maxsize=8)
def _built(name: str, settings: str) -> tuple[Extractor, pd.Index, Listener]:
    entry, options = FEATURE_SETS[name], json.loads(settings)
    shared = {key: options.pop(key) for key in ("language", "tagger", "retag", "model", "device") if key in options}
    shared.setdefault("model", entry.models.get(shared.get("language", "en")))
    check_parameters(context := Context(**shared, threads=os.cpu_count() or 1))
    models = {task: (options.pop(task, usual[context.language]), None) for task, usual in LISTENING_MODELS.items()}
    finding = options.pop("find_participant", False)
    extractor = build(entry.load(), options, context=context)
    listener = Listener(
        entry.uses(options), context.language, models, finding, device=context.device, threads=context.threads
    )
    return extractor, pd.Index([column.name for column in extractor.columns()]), listener


def sources_of_files(files: Sequence[Path], participant: str | None) -> list[Source]:
    """A source for each file here or in a folder, but one for audio and a transcript that alone share a stem."""
    by_stem: dict[str, list[Path]] = {}
    for file in dict.fromkeys(file for given in files for file in _files_at(given)):
        by_stem.setdefault(file.stem, []).append(file)
    sources = []
    for alike in by_stem.values():
        transcripts = [file for file in alike if file.suffix.lower() in SUFFIXES]
        audio = [file for file in alike if file not in transcripts]
        if len(audio) == len(transcripts) == 1:
            sources.append(Source(audio[0], transcript=transcripts[0], participant=participant))
        elif audio and transcripts:
            raise InputError(f"It is unclear which of {', '.join(map(str, alike))} belong together. Give them apart.")
        else:
            sources += [
                Source(file, participant=participant) if audio else Source(transcript=file, participant=participant)
                for file in alike
            ]
    Problems(fault for source in sources for fault in source.faults()).raise_if_any()
    return sources


def _files_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    sounds, words = files_in(path, AUDIO), files_in(path, set(SUFFIXES))
    if not (sounds or words):
        raise InputError(f"{path}: has no audio or transcripts directly in it. Name the folder that does.")
    return [*sounds.values(), *(file for stem, file in words.items() if stem in sounds or not sounds)]
