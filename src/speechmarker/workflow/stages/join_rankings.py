"""Joins a method's batches of folds into its rankings file."""

import pandas as pd

from speechmarker.storage import read_parquet, write_parquet
from speechmarker.workflow import paths
from speechmarker.workflow.study import Study


def run(study: Study, method: str, batches: str) -> None:
    files = [
        study.path(paths.RANKING_BATCH, method=method, batch=batch, batches=batches) for batch in range(int(batches))
    ]
    parts = [read_parquet(file) for file in files]
    rankings = pd.concat([table for table, _ in parts]).sort_values(["repeat", "fold", "rank"])
    ranker = study.rankers[method]
    prescreen = study.config.selection.prescreen_for(ranker)
    write_parquet(
        study.path(paths.RANKINGS, method=method),
        rankings,
        ranker=ranker.model_dump(),
        prescreen=prescreen and prescreen.model_dump(),
        seed=study.config.seed,
        curves=[curves for _, about in parts for curves in about["curves"]],
    )
