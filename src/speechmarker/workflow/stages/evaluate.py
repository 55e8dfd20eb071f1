"""Scores one method's subsets with the classifier, at every size."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from speechmarker.evaluation.cross_validation import Predictions, cross_validate, fuse
from speechmarker.evaluation.intervals import score_with_intervals
from speechmarker.learning.classifiers import Svm
from speechmarker.progress import ProgressLog
from speechmarker.storage import write_parquet
from speechmarker.workflow import paths
from speechmarker.workflow.analysis_data import AnalysisData
from speechmarker.workflow.study import Study

METRIC_COLUMNS = ["method", "n_features", "split", "metric", "value", "ci_low", "ci_high"]


def run(study: Study, method: str) -> None:
    data = AnalysisData()
    tables, metrics = [], []
    for name, size, split, predictions in _predictions(study, data, method):
        rows = data.train if split == "cv" else data.test
        tables.append(
            pd.DataFrame({"method": name, "n_features": size, "split": split, "recording": rows.index}).assign(
                speaker=rows["speaker"].to_numpy(),
                label=rows["label"].replace("", None).to_numpy(),
                predicted=np.array(data.classes)[predictions.labels],
                **{f"score_{label}": scores for label, scores in zip(data.classes, predictions.scores.T, strict=True)},
            )
        )
        y = data.class_numbers(rows)
        if (known := y >= 0).any():
            estimates = score_with_intervals(
                y[known],
                Predictions(predictions.scores[known], predictions.labels[known]),
                rows["speaker"].to_numpy(dtype=str)[known],
                positive=data.positive,
                cross_validated=split == "cv",
            )
            metrics += [(name, size, split, metric, *estimate) for metric, estimate in estimates.items()]
    write_parquet(paths.at(paths.PREDICTIONS, method=method), pd.concat(tables), **study.config.evaluation.model_dump())
    write_parquet(paths.at(paths.METHOD_METRICS, method=method), pd.DataFrame(metrics, columns=METRIC_COLUMNS))


def _predictions(study: Study, data: AnalysisData, method: str) -> Iterator[tuple[str, int, str, Predictions]]:
    settings, held_out = study.config.evaluation, data.held_out.to_numpy()
    svm = Svm(
        kernel="linear" if settings.classifier == "linear_svm" else "rbf",
        cost=settings.cost,
        balanced=settings.class_weight == "balanced",
        calibrate=settings.calibrate,
    )
    selects = method != "all_features"
    orders = data.orders(method) if selects else np.tile(np.arange(len(data.features)), (len(held_out), 1))
    sizes = data.capped(study.config.selection.sizes) if selects else [len(data.features)]
    progress = ProgressLog(f"Scoring {method}", len(sizes) * len(held_out))
    for size in sizes:
        subsets = list(orders[:, :size])
        yield method, size, "cv", cross_validate(svm, data.cohort, held_out, subsets, progress)
        if len(data.test):
            fused = fuse(svm, data.cohort, subsets, data.test_rows)
            yield method, size, "test", fused.pop("soft_vote")
            if selects:
                yield from ((f"{method}+{fusion}", size, "test", each) for fusion, each in fused.items())
