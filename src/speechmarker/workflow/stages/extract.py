"""Measures one feature set on one shard of the recordings."""

from speechmarker.features.measuring import measure_with_store
from speechmarker.storage import Store, write_parquet
from speechmarker.workflow import paths
from speechmarker.workflow.listening import heard_in, heard_sources
from speechmarker.workflow.stages.model import pinned_extractor
from speechmarker.workflow.study import Study


def run(study: Study, name: str, shard: str) -> None:
    extractor = pinned_extractor(study, name)
    everything = heard_sources(study, heard_in(study, int(shard)))
    sources = {recording: everything[recording] for recording in study.shards[int(shard)]}
    task = f"{name}, shard {int(shard) + 1} of {len(study.shards)}"
    table, provenance = measure_with_store(task, extractor, sources, Store(paths.STORE))
    write_parquet(paths.at(paths.SHARD, name=name, shard=shard), table, feature_set=name, **provenance)
