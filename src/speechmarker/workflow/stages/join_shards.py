"""Joins a set's shards into its feature file."""

import pandas as pd

from speechmarker.storage import read_parquet, write_parquet
from speechmarker.workflow import paths
from speechmarker.workflow.study import Study


def run(study: Study, name: str, n_shards: str) -> None:
    shards = [read_parquet(paths.at(paths.SHARD, name=name, shard=shard)) for shard in range(int(n_shards))]
    table = pd.concat([rows for rows, _ in shards]).sort_values("recording")
    unmeasured = {recording: why for _, about in shards for recording, why in about["unmeasured"].items()}
    provenance = shards[0][1] | {"unmeasured": dict(sorted(unmeasured.items()))}
    write_parquet(paths.at(paths.FEATURES, name=name), table, **provenance)
