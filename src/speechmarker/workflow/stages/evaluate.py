"""Scores one method's subsets with the classifier, at every size."""

import numpy as np

from speechmarker.progress import ProgressLog
from speechmarker.workflow.analysis_data import AnalysisData
from speechmarker.workflow.scoring import results_of, write_results
from speechmarker.workflow.study import Study


def run(study: Study, method: str) -> None:
    data = AnalysisData(study.root)
    if method == "all_features":
        orders, sizes = np.tile(np.arange(len(data.features)), (len(data.held_out), 1)), [len(data.features)]
    else:
        orders, sizes = data.orders(method), data.capped(study.config.selection.sizes)
    progress = ProgressLog(f"Scoring {method}", len(sizes) * len(orders))
    by_size = (results_of(study, data, method, list(orders[:, :size]), progress=progress) for size in sizes)
    write_results(study, data, method, (result for results in by_size for result in results))
