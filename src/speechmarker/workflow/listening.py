"""A study's listener, and its recordings as they are once they have been heard."""

import json
from pathlib import Path

from speechmarker.corpus.source import Source
from speechmarker.features.listening import Heard, Listener
from speechmarker.features.registry import LISTENING_MODELS
from speechmarker.fingerprint import content_digest, digest
from speechmarker.models import resolve_revision
from speechmarker.storage import Store, read_parquet
from speechmarker.workflow import paths
from speechmarker.workflow.stages.model import pinned_revision, write_pin
from speechmarker.workflow.study import Study


def listener_of(study: Study) -> Listener:
    """Its models have no revision until `pin_models` gives them one."""
    config = study.config
    models = {task: (study.model(task) or "", None) for task in LISTENING_MODELS}
    settings = config.listening.model_dump()
    return Listener(study.uses, config.corpus.language, models, **settings, device=config.device, threads=study.threads)


def pin_models(listener: Listener, tasks: set[str]) -> None:
    """A hub model keeps the revision that the study first saw, so that every recording is heard by the same one."""
    for task in tasks & LISTENING_MODELS.keys():
        name = listener.models[task][0]
        revision = pinned_revision(task, name)
        if not revision or Path(name).is_dir():
            write_pin(task, name, revision := resolve_revision(name, Store(paths.STORE)))
        listener.models = {**listener.models, task: (name, revision)}


def heard_in(study: Study, shard: int) -> dict[str, Heard]:
    if not study.listens:
        return {}
    table = read_parquet(paths.at(paths.HEARD, shard=shard))[0]
    return {name: Heard(**json.loads(text)) for name, text in zip(table["recording"], table["heard"], strict=True)}


def heard_sources(study: Study, heard: dict[str, Heard]) -> dict[str, Source]:
    sources = study.manifest.sources
    return {name: heard[name].added_to(source) if name in heard else source for name, source in sources.items()}


def export_key(transcript: Path) -> str:
    """The store holds this for a file as we wrote it."""
    return digest("exported", content_digest(transcript))


def unused_corrections(study: Study) -> list[Path]:
    """Transcripts that the user has changed where we wrote them, and that no row names."""
    named = {content_digest(each.transcript) for each in study.manifest.sources.values() if each.transcript}
    store, written = (
        Store(paths.STORE),
        (file for kind in ("TextGrid", "cha") for file in paths.TRANSCRIPTS.glob(f"*.{kind}")),
    )
    return sorted(file for file in written if not store.get(export_key(file)) and content_digest(file) not in named)
