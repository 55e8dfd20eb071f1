"""Scores what should not predict the target, on the same rows and folds and with the same classifier."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from speechmarker.features.registry import CONTROLS
from speechmarker.selection.filters import Fisher
from speechmarker.storage import read_parquet
from speechmarker.workflow import paths
from speechmarker.workflow.analysis_data import AnalysisData
from speechmarker.workflow.scoring import Result, headline_of, results_of, write_results
from speechmarker.workflow.study import Study

_MOST_FEATURES = 15


def run(study: Study) -> None:
    data = AnalysisData(study.root)
    write_results(study, data, CONTROLS, _results(study, data))


def _results(study: Study, data: AnalysisData) -> Iterator[Result]:
    tables = {"covariates": data.covariates(data.covariate_names)}
    if study.has_audio_controls:
        measured = read_parquet(paths.at(paths.FEATURES, name=CONTROLS))[0].set_index("recording").loc[data.used.index]
        tables |= {
            name: own.T for name, own in measured.T.groupby(measured.columns.str.partition(":").get_level_values(0))
        }
    tables = {name: _informative(table, data) for name, table in tables.items()}
    for name, table in tables.items():
        if table.size:
            # Once confounders are removed from the features, what matters is what a control adds beyond them.
            cohort, testing = data.folds_of(table.to_numpy(), deconfound=name != "covariates")
            rankings = Fisher().rank_folds(
                [data.training_fold(repeat, fold, cohort) for repeat, fold in data.held_out.index]
            )
            subsets = [ranking.order[:_MOST_FEATURES] for ranking in rankings]
            yield from results_of(study, data, f"control_{name}", subsets, (cohort, testing))
    if (covariates := tables["covariates"]).size:
        method, size = headline_of(study, data)
        speech = np.empty((len(data.used), len(data.features)))
        is_test = (data.used["split"] == "test").to_numpy()
        speech[~is_test], speech[is_test] = data.cohort.X, data.testing.X
        added = len(data.features) + np.arange(covariates.shape[1])
        subsets = [np.r_[order[:size], added] for order in data.orders(method)]
        yield from results_of(
            study, data, "speech_and_covariates", subsets, data.folds_of(np.hstack([speech, covariates]))
        )


def _informative(table: pd.DataFrame, data: AnalysisData) -> pd.DataFrame:
    """Without the columns that are constant or mostly unknown. Whether they are known is then a column itself."""
    training = table.loc[data.train.index]
    kept = table.loc[:, (training.nunique() > 1) & (training.notna().mean() >= 0.5)]
    unknown = table.isna().all(axis=1)
    return (
        kept.assign(unknown=unknown.astype(float)) if table.size and unknown[data.train.index].nunique() > 1 else kept
    )
