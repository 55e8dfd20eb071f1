"""Draws the figures and writes the report."""

import pandas as pd

from speechmarker.files import atomic, write_text
from speechmarker.report.figures import draw_all
from speechmarker.report.findings import Findings
from speechmarker.report.page import render_page
from speechmarker.storage import read_parquet
from speechmarker.workflow import paths
from speechmarker.workflow.study import Study


def run(study: Study) -> None:
    cohort, about = read_parquet(paths.at(paths.COHORT))
    findings = Findings(
        config=study.config,
        cohort=cohort,
        positive=about["positive"],
        quality=pd.DataFrame(about["quality"]),
        sets={name: read_parquet(paths.at(paths.FEATURES, name=name))[1] for name in about["sets"]},
        metrics=pd.concat(read_parquet(paths.at(paths.METHOD_METRICS, method=method))[0] for method in study.methods),
        predictions=read_parquet(paths.at(paths.PREDICTIONS, method=study.methods[0]))[0],
        biomarkers=read_parquet(paths.at(paths.BIOMARKER_TABLE))[0],
    )
    images = draw_all(findings)
    for (figure, suffix), image in images.items():
        with atomic(paths.at(paths.FIGURE, figure=figure, suffix=suffix)) as partial:
            partial.write_bytes(image)
    write_text(paths.at(paths.REPORT), render_page(findings, images))
