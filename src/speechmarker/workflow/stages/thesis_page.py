"""Gathers every experiment into the thesis's tables, figures and page."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from speechmarker.evaluation.biomarkers import selection_counts
from speechmarker.storage import read_parquet
from speechmarker.thesis.corpora import CORPORA
from speechmarker.thesis.corpus_exhibits import NEEDS, CorpusResults, corpus_exhibits
from speechmarker.thesis.exhibit import Exhibit, joined, title_of
from speechmarker.thesis.experiments import STEPS, shortfall
from speechmarker.thesis.open_exhibits import chung_exhibits, open_exhibits
from speechmarker.thesis.page import Missing, write_exhibits
from speechmarker.workflow import paths
from speechmarker.workflow.analysis_data import AnalysisData
from speechmarker.workflow.study import Study
from speechmarker.workflow.thesis_plan import data_receipt, has_own_chung, possible_experiments


def run(study: Study) -> None:
    missing = [Missing(*each) for each in data_receipt()["missing"].items()]
    write_exhibits(Path(paths.THESIS), _exhibits(study, missing), missing)


def _exhibits(study: Study, missing: list[Missing]) -> Iterator[Exhibit]:
    """Adds to `missing` what cannot be built."""
    outcomes = {
        (each.dataset, each.name): read_parquet(
            paths.at(paths.THESIS_EXPERIMENT, dataset=each.dataset, experiment=each.name)
        )
        for each in possible_experiments(study)
    }
    yield from open_exhibits(outcomes)
    chung = {dataset: outcome for (dataset, name), outcome in outcomes.items() if name == "chung"}
    if has_own_chung(study):
        chung["this study"] = read_parquet(paths.at(paths.THESIS_CHUNG))
        if reason := chung["this study"][1].get("missing"):
            missing.append(Missing("Chung's tables on this study", reason))
            del chung["this study"]
    yield from chung_exhibits(chung)
    for name, published in CORPORA.items():
        if name != study.config.thesis.corpus:
            titles = ", ".join(map(title_of, sorted(published.exhibits.values())))
            missing.append(Missing(f"{name}: {titles}", f"The corpus needs its owners' permission. {published.apply}"))
            continue
        built = list(corpus_exhibits(_corpus_results(study, name)))
        lacking = {kind: each for kind, each in published.exhibits.items() if each not in [one.name for one in built]}
        missing += [Missing(title_of(each), f"It needs {NEEDS[kind]}.") for kind, each in lacking.items()]
        yield from built


def _corpus_results(study: Study, name: str) -> CorpusResults:
    config, published = study.config, CORPORA[name]
    outcomes = [read_parquet(each.path(paths.THESIS_CORPUS)) for each in study.draws]
    draws = [AnalysisData(each.root) for each in study.draws]
    data, sizes = draws[0], config.selection.sizes
    orders = [each.orders(study.methods[0]) for each in draws]
    features = data.features[["feature_set", "feature"]].assign(
        subsets=sum(selection_counts(each, sizes) for each in orders), out_of=sum(map(len, orders)) * len(sizes)
    )
    notes = {
        ranker.label: shortfall(ranker.options.get("steps", full), full, "steps")
        for ranker in config.selection.rankers
        for full in [STEPS.get(ranker.method, 0)]
    }
    cut_short = [
        shortfall(config.evaluation.folds, published.folds, "folds"),
        shortfall(config.evaluation.repeats, published.repeats, "repeats"),
        shortfall(len(draws), published.draws, "test splits"),
    ]
    return CorpusResults(
        name=name,
        scores=pd.concat(scores.assign(draw=draw) for draw, (scores, _) in enumerate(outcomes)),
        **outcomes[0][1],
        everyone=data.everyone.assign(split="train") if config.evaluation.test_share else data.everyone,
        training=data.cohort,
        features=features,
        notes=notes,
        splits_note=joined(cut_short),
        share=config.thesis.share(),
        seed=config.seed,
    )
