"""Chung's comparison on the study's own features."""

import pandas as pd

from speechmarker.errors import InputError, Problems, suggestion
from speechmarker.storage import write_parquet
from speechmarker.thesis.chung import compare
from speechmarker.workflow import paths
from speechmarker.workflow.analysis_data import AnalysisData
from speechmarker.workflow.study import Study


def run(study: Study) -> None:
    data, config = AnalysisData(study.root), study.config
    names, wanted = data.features["feature"], config.thesis.chung
    Problems(
        f"thesis.chung: there is no feature '{name}'. {suggestion(name, names)}" for name in set(wanted) - set(names)
    ).raise_if_any()
    chosen = names.isin(wanted or names).to_numpy()
    fold = data.cohort.deconfounded().columns(chosen)
    try:
        results, about = compare("Chung's tables", fold, list(names[chosen]), config.thesis.share("chung"), config.seed)
    except InputError as error:
        if wanted:
            raise
        results, about = pd.DataFrame({"measure": []}), {"missing": str(error)}
    write_parquet(paths.at(paths.THESIS_CHUNG), results, **about)
