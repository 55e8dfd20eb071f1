"""Fetches a set's model, and pins its revision so that every shard uses the same one."""

import json
from dataclasses import replace

from speechmarker.features.extractor import Context, Extractor
from speechmarker.features.registry import EXTRACTORS
from speechmarker.files import write_text
from speechmarker.models import resolve_revision
from speechmarker.parameters import build
from speechmarker.storage import Store
from speechmarker.workflow import paths
from speechmarker.workflow.study import Study


def run(study: Study, name: str) -> None:
    extractor = current_extractor(study, name)
    # This runs where the network is, which may have no GPU.
    extractor.context = replace(extractor.context, device="cpu")
    extractor.load()
    write_pin(name, extractor.context.model, extractor.context.revision)


def write_pin(name: str, model: str | None, revision: str | None) -> None:
    write_text(paths.at(paths.MODEL_PIN, name=name), json.dumps({"model": model, "revision": revision}))


def pinned_revision(name: str, model: str | None) -> str | None:
    file = paths.at(paths.MODEL_PIN, name=name)
    pin = json.loads(file.read_text()) if file.exists() else {}
    return pin.get("revision") if pin.get("model") == model else None


def current_extractor(study: Study, name: str) -> Extractor:
    model = study.model(name)
    return _extractor(study, name, model and resolve_revision(model, Store(paths.STORE)))


def pinned_extractor(study: Study, name: str) -> Extractor:
    return _extractor(study, name, pinned_revision(name, study.model(name)))


def _extractor(study: Study, name: str, revision: str | None) -> Extractor:
    config = study.config
    context = Context(
        config.corpus.language, study.model(name), revision, config.device, study.threads, config.tagger, config.retag
    )
    return build(EXTRACTORS[name].load(), study.extracted[name], context=context)
