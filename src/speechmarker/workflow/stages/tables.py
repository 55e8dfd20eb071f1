"""Writes the tables: scores, biomarkers, and how far to trust them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from speechmarker.errors import InputError
from speechmarker.evaluation.biomarkers import associations, near_duplicates, selection_frequency, stability
from speechmarker.evaluation.cross_validation import Predictions, cross_validate
from speechmarker.evaluation.subgroups import subgroups
from speechmarker.features.registry import FEATURE_SETS
from speechmarker.report.cohort_table import cohort_table
from speechmarker.storage import read_parquet, write_csv, write_latex, write_parquet
from speechmarker.workflow import paths
from speechmarker.workflow.analysis_data import AnalysisData
from speechmarker.workflow.scoring import METRIC_COLUMNS, headline_of, svm_of
from speechmarker.workflow.study import Study

_BIOMARKERS_IN_LATEX = 20
_MOST_CLUSTERED = 2_000
_ESTIMATE = METRIC_COLUMNS[-4:]


def run(study: Study) -> None:
    data = AnalysisData(study.root)
    method, size = headline_of(study, data)
    metrics, everything = (
        pd.concat(table for name in study.scored if len(table := read_parquet(study.path(pattern, method=name))[0]))
        for pattern in (paths.METHOD_METRICS, paths.PREDICTIONS)
    )
    everything = everything[everything["split"] == "cv"]
    at_headline = everything[(everything["n_features"] == size) | ~everything["method"].isin(study.rankers)]
    predictions = {name: data.from_table(rows) for name, rows in at_headline.groupby("method", sort=False)}
    probabilities = _probabilities(study, data, method, size)
    if probabilities is not None:
        calibration = data.scorer(data.train).calibration(probabilities)
        rows = [(method, size, "cv", name, *estimate) for name, estimate in calibration.items()]
        metrics = pd.concat([metrics, pd.DataFrame(rows, columns=METRIC_COLUMNS)])
    sizes = data.capped(study.config.selection.sizes)
    steadiness = [
        (name, each, stability(orders[:, :each], len(data.features)))
        for name in study.rankers
        for orders in [data.orders(name)]
        for each in sizes
    ]
    tables = {
        "metrics": metrics,
        "biomarkers": _biomarkers(study, data, sizes),
        "comparisons": pd.DataFrame(
            _comparisons(data, predictions, method), columns=["method", "against", *_ESTIMATE, "p_value"]
        ),
        "subgroups": pd.DataFrame(
            _subgroups(data, predictions[method]), columns=["by", "group", "speakers", "recordings", *_ESTIMATE]
        ),
        "stability": pd.DataFrame(steadiness, columns=["method", "n_features", "stability"]),
        "cohort": cohort_table(data.everyone, study.config.corpus.target),
    }
    for_a_paper = {
        "metrics": metrics[metrics["metric"] == data.scorer(data.train).main_metric].drop(columns="metric"),
        "biomarkers": tables["biomarkers"]
        .head(_BIOMARKERS_IN_LATEX)
        .filter(regex="^(feature|selection_frequency|mean(?!_rank)|effect_(?!class)|q_value)"),
    }
    for name, table in tables.items():
        write_csv(study.path(paths.TABLE, table=name, suffix="csv"), table)
        write_latex(study.path(paths.TABLE, table=name, suffix="tex"), for_a_paper.get(name, table))
        extra = {"probabilities": probabilities.tolist()} if name == "metrics" and probabilities is not None else {}
        write_parquet(study.path(paths.WORK_TABLE, table=name), table, **extra)


def _probabilities(study: Study, data: AnalysisData, method: str, size: int) -> np.ndarray | None:
    """The headline's held-out probabilities, unless the target is a number or there are too few speakers."""
    svm = replace(svm_of(study.config.evaluation), calibrate=True)
    subsets = list(data.orders(method)[:, :size])
    try:
        return cross_validate(svm, data.cohort, data.held_out.to_numpy(), subsets).scores if data.classes else None
    except InputError:
        return None


def _biomarkers(study: Study, data: AnalysisData, sizes: list[int]) -> pd.DataFrame:
    differences, tables = associations(data.cohort, data.positive), []
    embeddings = [name for name, entry in FEATURE_SETS.items() if entry.models]
    described = data.features[["unit", "description"]].assign(
        interpretable=~data.features["feature_set"].isin(embeddings)
    )
    for ranker in study.config.selection.rankers:
        orders = data.orders(ranker.label)
        ranks, frequency = orders.argsort(axis=1), selection_frequency(orders, sizes)
        best_first = np.lexsort((ranks.mean(axis=0), -frequency))
        leaders = near_duplicates(data.cohort, best_first[: min(_MOST_CLUSTERED, (frequency > 0).sum())])
        # A cluster is in a subset if its best member is.
        best_ranks = pd.DataFrame(ranks.T).groupby(leaders).transform("min").to_numpy().T
        chosen = data.features[["feature", "feature_set"]].assign(
            selection_frequency=frequency,
            mean_rank=1 + ranks.mean(axis=0),
            cluster=(data.features["feature_set"] + ":" + data.features["feature"]).to_numpy()[leaders],
            cluster_frequency=np.mean([(best_ranks < size).mean(axis=0) for size in sizes], axis=0),
        )
        chosen.insert(0, "method", ranker.label)
        tables.append(pd.concat([chosen, differences, described], axis=1).iloc[best_first])
    return pd.concat(tables)


def _comparisons(data: AnalysisData, predictions: dict[str, Predictions], headline: str) -> Iterator[tuple]:
    scorer = data.scorer(data.train)
    pairs = [(headline, other) for other in predictions if other not in (headline, "speech_and_covariates")]
    if "speech_and_covariates" in predictions:
        pairs.append(("speech_and_covariates", "control_covariates"))
    for first, second in pairs:
        estimate, p_value = scorer.difference(predictions[first], predictions[second])
        yield first, second, scorer.main_metric, *estimate, p_value


def _subgroups(data: AnalysisData, predictions: Predictions) -> Iterator[tuple]:
    columns = {name: data.train[f"covariate:{name}"] for name in data.covariate_names} | {"task": data.train["task"]}
    for by, values in columns.items():
        for group, rows in subgroups(values):
            members, scorer = data.train[rows], data.scorer(data.train[rows])
            # With a class absent, or only a speaker or two, there is only accuracy or error to give.
            whole = members["label"].nunique() >= len(data.classes) and members["speaker"].nunique() > 3
            metric = scorer.main_metric if whole else "accuracy" if data.classes else "rmse"
            estimate = scorer.score(predictions.rows(rows))[metric]
            yield by, group, members["speaker"].nunique(), len(members), metric, *estimate
