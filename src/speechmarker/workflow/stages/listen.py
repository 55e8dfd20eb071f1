"""Finds the participant, transcribes and aligns, for those recordings of one shard that need it."""

import json
from dataclasses import asdict
from pathlib import Path
from urllib.parse import quote

import pandas as pd

from speechmarker.features.listening import Heard
from speechmarker.features.recording import Recording
from speechmarker.files import write_text
from speechmarker.fingerprint import code_digest, digest
from speechmarker.progress import ProgressLog, log
from speechmarker.storage import Store, write_parquet
from speechmarker.transcripts.reading import parse_transcript
from speechmarker.transcripts.writing import as_chat
from speechmarker.workflow import paths
from speechmarker.workflow.listening import export_key, listener_of, pin_models
from speechmarker.workflow.study import Study


def run(study: Study, shard: str) -> None:
    listener, store, sources = listener_of(study), Store(paths.STORE), study.manifest.sources
    recordings = {name: Recording(sources[name]) for name in study.shards[int(shard)]}
    tasks = {name: needed for name, recording in recordings.items() if (needed := listener.tasks(recording))}
    pin_models(listener, {task for needed in tasks.values() for task in needed})
    code, results, n_new = code_digest(type(listener).__module__), {}, 0
    progress = ProgressLog(title := f"listening, shard {int(shard) + 1} of {len(study.shards)}", len(tasks))
    for name, needed in tasks.items():
        recording, models = recordings[name], [listener.models.get(task) for task in needed]
        key = digest(code, listener.language, needed, models, recording.audio_key(store), recording.text_key(store))
        if stored := store.get(key):
            results[name] = str(stored["json"])
        else:
            results[name], n_new = json.dumps(asdict(listener.listen(sources[name]))), n_new + 1
            store.put(key, json=results[name])
        if text := Heard(**json.loads(results[name])).text:
            _export(name, text, listener.language, sources[name].audio or Path(), store)
        progress()
    log.info("%s: heard %d, reused %d", title, n_new, len(tasks) - n_new)
    table = pd.DataFrame(list(results.items()), columns=["recording", "heard"], dtype="str")
    write_parquet(paths.at(paths.HEARD, shard=shard), table)


def _export(recording: str, textgrid: str, language: str, audio: Path, store: Store) -> None:
    """A file that the user has changed since it was written is theirs, and is left alone."""
    stem = "".join(each if each.isalnum() or each in " _-@#" else quote(each, safe="") for each in recording)
    for suffix, text in (("TextGrid", textgrid), ("cha", as_chat(parse_transcript(textgrid), language, audio.stem))):
        path = paths.TRANSCRIPTS / f"{stem}.{suffix}"
        if not path.exists() or store.get(export_key(path)):
            write_text(path, text)
            store.put(export_key(path), ours=True)
