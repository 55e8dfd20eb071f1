"""What the stages that score share: the study's classifier, and the files of predictions and metrics."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from speechmarker.config import Evaluation
from speechmarker.evaluation.cross_validation import Predictions, cross_validate, fuse
from speechmarker.learning.classifiers import Svm
from speechmarker.selection.base import Progress, no_progress
from speechmarker.selection.fold import Fold
from speechmarker.storage import read_parquet, write_parquet
from speechmarker.workflow import paths
from speechmarker.workflow.analysis_data import AnalysisData
from speechmarker.workflow.study import Study

METRIC_COLUMNS = ["method", "n_features", "split", "metric", "value", "ci_low", "ci_high"]


class Result(NamedTuple):
    method: str
    n_features: int
    split: str
    predictions: Predictions


def svm_of(settings: Evaluation) -> Svm:
    balanced = settings.class_weight == "balanced"
    return Svm("linear" if settings.classifier == "linear_svm" else "rbf", settings.cost, balanced, settings.calibrate)


def headline_of(study: Study, data: AnalysisData) -> tuple[str, int]:
    """The method and size that were fixed in advance."""
    return study.methods[0], min(study.config.selection.headline_size or 1, len(data.features))


def headline_score(study: Study, data: AnalysisData) -> tuple[str, pd.Series]:
    """The main metric's name, and its cross-validated row of the table of metrics."""
    metric, metrics = (
        data.scorer(data.train).main_metric,
        read_parquet(study.path(paths.WORK_TABLE, table="metrics"))[0],
    )
    return metric, metrics.set_index(METRIC_COLUMNS[:4]).sort_index().loc[*headline_of(study, data), "cv", metric]


def results_of(
    study: Study,
    data: AnalysisData,
    method: str,
    subsets: Sequence[np.ndarray],
    table: tuple[Fold, Fold] | None = None,
    progress: Progress = no_progress,
) -> Iterator[Result]:
    """Cross-validated, then on any test split. `table` stands in for the study's training and test features."""
    svm, size = svm_of(study.config.evaluation), len(subsets[0])
    cohort, testing = table or (data.cohort, data.testing)
    yield Result(method, size, "cv", cross_validate(svm, cohort, data.held_out.to_numpy(), subsets, progress))
    if len(testing.y):
        fused = fuse(svm, cohort, subsets, testing)
        yield Result(method, size, "test", fused.pop("soft_vote"))
        if method in study.rankers:
            yield from (Result(f"{method}+{fusion}", size, "test", each) for fusion, each in fused.items())


def write_results(study: Study, data: AnalysisData, name: str, results: Iterable[Result]) -> None:
    tables, metrics = [], []
    for method, size, split, predictions in results:
        tables.append(data.as_table(predictions, method, size, split))
        rows = data.train if split == "cv" else data.test
        if (known := (rows["label"] != "").to_numpy()).any():
            scorer, scored = data.scorer(rows[known], split), predictions.rows(known)
            by_speaker = {f"speaker_{metric}": each for metric, each in scorer.score_by_speaker(scored).items()}
            estimates = scorer.score(scored) | by_speaker
            metrics += [(method, size, split, metric, *estimate) for metric, estimate in estimates.items()]
    predicted = pd.concat(tables) if tables else pd.DataFrame(columns=METRIC_COLUMNS[:3])
    write_parquet(study.path(paths.PREDICTIONS, method=name), predicted, **study.config.evaluation.model_dump())
    write_parquet(study.path(paths.METHOD_METRICS, method=name), pd.DataFrame(metrics, columns=METRIC_COLUMNS))
