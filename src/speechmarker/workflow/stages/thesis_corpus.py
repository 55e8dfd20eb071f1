"""Scores what the thesis's tables compare on a clinical corpus. The rankers' orders are the study's own."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from speechmarker.errors import InputError
from speechmarker.progress import ProgressLog
from speechmarker.selection.filters import Fisher, Pearson
from speechmarker.selection.mutual_info import MutualInfo
from speechmarker.storage import read_parquet, write_parquet
from speechmarker.thesis.corpora import CORPORA, SET_REPEATS
from speechmarker.thesis.corpus_runs import ALL, CorpusRun
from speechmarker.thesis.experiments import shortened
from speechmarker.workflow import paths
from speechmarker.workflow.analysis_data import AnalysisData
from speechmarker.workflow.ranking import rank_with_store
from speechmarker.workflow.scoring import svm_of
from speechmarker.workflow.study import Study


def run(study: Study) -> None:
    config, data = study.config, AnalysisData(study.root)
    if not data.classes:
        raise InputError("The thesis's tables are about classes, and the target is a number. Remove thesis.corpus.")
    published, sizes, folds = CORPORA[config.thesis.corpus or ""], config.selection.sizes, config.evaluation.folds
    filters = {
        "fisher": Fisher(speaker_means=False),
        "pearson": Pearson(speaker_means=False),
        "mutual_info": MutualInfo(speaker_means=False, random_state=config.seed),
    }
    sets = {name: np.flatnonzero(data.features["feature_set"] == name) for name in study.set_names}
    sets[ALL] = np.arange(len(data.features))
    fits_a_set = len(data.held_out) if published.by_fold else folds * shortened(SET_REPEATS, config.thesis.share())
    n_subsets = len(filters) * len(published.filter_sizes) + len(study.rankers) * len(sizes)
    progress = ProgressLog("The thesis's tables", len(sets) * fits_a_set + n_subsets * len(data.held_out))
    labelled = data.testing.y >= 0
    scoring = CorpusRun(
        *(published, svm_of(config.evaluation), data.cohort, data.testing.rows(labelled), data.held_out.to_numpy()),
        *(folds, config.thesis.share(), config.seed, progress),
    )
    results = [rows for name, columns in sets.items() for rows in scoring.alone(name, columns)]
    training = [partial(data.training_fold, *place) for place in data.held_out.index]
    for name, selector in filters.items():
        results += scoring.filtered(name, np.array([each.order for each in rank_with_store(name, selector, training)]))
    for name in config.thesis.baselines:
        X = read_parquet(paths.at(paths.FEATURES, name=name))[0].set_index("recording").loc[data.used.index].to_numpy()
        cohort, testing = data.folds_of(X, deconfound=True)
        own = replace(scoring, cohort=cohort, testing=testing.rows(labelled))
        results += own.tested("test", name, np.arange(X.shape[1]))
    for name in study.rankers:
        results += scoring.ranked(name, data.orders(name), sizes)
    confusions = {
        ranker.label: scoring.confusion(list(data.orders(ranker.label)[:, : config.selection.headline_size]))
        for ranker in config.selection.rankers
        if labelled.any()
    }
    widths = {name: len(columns) for name, columns in sets.items()}
    write_parquet(study.path(paths.THESIS_CORPUS), pd.concat(results), widths=widths, confusions=confusions)
