"""Writes the tables of metrics and biomarkers."""

import pandas as pd

from speechmarker.evaluation.biomarkers import compare_classes, selection_frequency
from speechmarker.storage import read_parquet, write_csv, write_parquet
from speechmarker.workflow import paths
from speechmarker.workflow.analysis_data import AnalysisData
from speechmarker.workflow.study import Study


def run(study: Study) -> None:
    metrics = [read_parquet(paths.at(paths.METHOD_METRICS, method=method))[0] for method in study.methods]
    write_csv(paths.at(paths.METRICS), pd.concat(metrics))

    data = AnalysisData()
    differences = compare_classes(data.cohort, data.positive)
    tables = []
    for ranker in study.config.selection.rankers:
        orders = data.orders(ranker.label)
        chosen = data.features[["feature", "feature_set"]].assign(
            selection_frequency=selection_frequency(orders, data.capped(study.config.selection.sizes)),
            mean_rank=1 + orders.argsort(axis=1).mean(axis=0),
        )
        chosen.insert(0, "method", ranker.label)
        table = pd.concat([chosen, differences, data.features[["unit", "description"]]], axis=1)
        tables.append(table.sort_values(["selection_frequency", "mean_rank"], ascending=[False, True]))
    write_csv(paths.at(paths.BIOMARKERS), pd.concat(tables))
    write_parquet(paths.at(paths.BIOMARKER_TABLE), pd.concat(tables))
