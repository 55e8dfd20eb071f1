"""Ranks the features in a batch of training folds."""

from functools import partial

import numpy as np
import pandas as pd

from speechmarker.selection.fold import Ranking, thinned
from speechmarker.storage import write_parquet
from speechmarker.workflow import paths
from speechmarker.workflow.analysis_data import AnalysisData
from speechmarker.workflow.ranking import rank_with_store
from speechmarker.workflow.selectors import build_selector
from speechmarker.workflow.study import Study


def run(study: Study, method: str, batch: str, batches: str) -> None:
    data = AnalysisData(study.root)
    places = list(data.held_out.index[int(batch) :: int(batches)])
    rankings = rank_with_store(
        f"{method}, batch {int(batch) + 1} of {batches}",
        build_selector(study.config, study.rankers[method]),
        [partial(data.training_fold, *place) for place in places],
    )
    tables = [_ordered(data, repeat, fold, ranking) for (repeat, fold), ranking in zip(places, rankings, strict=True)]
    path = study.path(paths.RANKING_BATCH, method=method, batch=batch, batches=batches)
    write_parquet(path, pd.concat(tables), curves=[thinned(ranking.curves) for ranking in rankings])


def _ordered(data: AnalysisData, repeat: int, fold: int, ranking: Ranking) -> pd.DataFrame:
    order = ranking.order
    names = data.features.iloc[order]
    return pd.DataFrame(
        {
            "repeat": repeat,
            "fold": fold,
            "rank": np.arange(1, len(order) + 1),
            "feature_set": names["feature_set"],
            "feature": names["feature"],
            "score": ranking.scores[order],
        }
    )
