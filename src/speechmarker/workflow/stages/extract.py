"""Measures one feature set on one shard of the recordings."""

from dataclasses import asdict

from speechmarker.audio.decode import SAMPLE_RATE
from speechmarker.features.measuring import measure_with_store
from speechmarker.fingerprint import code_digest, library_versions
from speechmarker.storage import Store, write_parquet
from speechmarker.workflow import paths
from speechmarker.workflow.stages.model import pinned_extractor
from speechmarker.workflow.study import Study


def run(study: Study, name: str, shard: str) -> None:
    extractor = pinned_extractor(study, name)
    sources = {recording: study.manifest.sources[recording] for recording in study.shards[int(shard)]}
    task = f"{name}, shard {int(shard) + 1} of {len(study.shards)}"
    table, reasons = measure_with_store(task, extractor, sources, Store(paths.STORE))
    options, module = asdict(extractor), type(extractor).__module__
    context = options.pop("context")
    write_parquet(
        paths.at(paths.SHARD, name=name, shard=shard),
        table.reset_index(),
        feature_set=name,
        options=options,
        **{key: context[key] for key in ("language", "model", "revision")},
        sample_rate=SAMPLE_RATE,
        code=code_digest(module),
        libraries=library_versions(module),
        columns={column.name: [column.description, column.unit] for column in extractor.columns()},
        unmeasured=reasons,
    )
