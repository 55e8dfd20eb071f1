"""Fetches a set's model, and pins its revision so that every shard uses the same one."""

import json

from speechmarker.features.extractor import Context, Extractor
from speechmarker.features.registry import FEATURE_SETS
from speechmarker.files import write_text
from speechmarker.models import resolve_revision
from speechmarker.parameters import build
from speechmarker.storage import Store
from speechmarker.workflow import paths
from speechmarker.workflow.study import Study


def run(study: Study, name: str) -> None:
    extractor = current_extractor(study, name)
    extractor.load()
    pin = {"model": extractor.context.model, "revision": extractor.context.revision}
    write_text(paths.at(paths.MODEL_PIN, name=name), json.dumps(pin))


def current_extractor(study: Study, name: str) -> Extractor:
    model = study.model(name)
    return _extractor(study, name, model and resolve_revision(model, Store(paths.STORE)))


def pinned_extractor(study: Study, name: str) -> Extractor:
    pin = paths.at(paths.MODEL_PIN, name=name)
    return _extractor(study, name, study.model(name) and json.loads(pin.read_text())["revision"])


def _extractor(study: Study, name: str, revision: str | None) -> Extractor:
    config = study.config
    context = Context(
        config.corpus.language, study.model(name), revision, config.device, study.threads, config.tagger, config.retag
    )
    return build(FEATURE_SETS[name].load(), study.sets[name], context=context)
