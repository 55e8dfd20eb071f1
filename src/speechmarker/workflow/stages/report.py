"""Draws the figures and writes the report."""

import numpy as np
import pandas as pd

from speechmarker.files import write_bytes, write_text
from speechmarker.report.figures import draw_all
from speechmarker.report.findings import Findings, OtherHeadline, Permutations
from speechmarker.report.page import render_page
from speechmarker.storage import read_parquet
from speechmarker.workflow import paths
from speechmarker.workflow.analysis_data import AnalysisData
from speechmarker.workflow.scoring import headline_of, headline_score
from speechmarker.workflow.study import Study


def run(study: Study) -> None:
    findings = _findings(study, AnalysisData(study.root))
    images = draw_all(findings)
    for figure, by_suffix in images.items():
        for suffix, image in by_suffix.items():
            write_bytes(study.path(paths.FIGURES) / f"{figure}.{suffix}", image)
    write_text(study.path(paths.REPORT), render_page(findings, images))


def _findings(study: Study, data: AnalysisData) -> Findings:
    method, size = headline_of(study, data)
    tables = {name: read_parquet(study.path(paths.WORK_TABLE, table=name)) for name in paths.TABLES}
    probabilities = tables["metrics"][1].get("probabilities")
    predictions = read_parquet(study.path(paths.PREDICTIONS, method=method))[0]
    curves = {name: read_parquet(study.path(paths.RANKINGS, method=name))[1]["curves"] for name in study.rankers}
    permutations = None
    if study.config.evaluation.permutations:
        shuffles, about = read_parquet(study.path(paths.PERMUTATIONS))
        permutations = Permutations(**about, shuffled=shuffles["shuffled"].to_numpy()) if about else None
    names = pd.MultiIndex.from_frame(data.features[["feature_set", "feature"]])
    return Findings(
        config=study.config,
        cohort=data.everyone,
        classes=list(data.classes),
        positive=data.about["positive"],
        quality=pd.DataFrame(data.about["quality"]),
        sets=data.sets,
        tables={name: table for name, (table, _) in tables.items()},
        values=pd.DataFrame(data.cohort.X, data.train.index, names),
        consensus=data.consensus(method, size),
        predictions=predictions[(predictions["method"] == method) & (predictions["n_features"] == size)],
        probabilities=probabilities and np.array(probabilities),
        permutations=permutations,
        curves={name: folds for name, folds in curves.items() if all(folds)},
        n_folds=len(data.held_out),
        beside=_other_headline(study, name) if (name := study.config.report.beside) else None,
    )


def _other_headline(main: Study, name: str) -> OtherHeadline:
    study = main.analyses[paths.ANALYSIS.format(name)]
    data = AnalysisData(study.root)
    return OtherHeadline(name, *headline_of(study, data), *headline_score(study, data))
