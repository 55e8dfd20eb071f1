"""Trains the model that `speechmarker predict` uses: the headline's commonest features, on all the training rows."""

from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from speechmarker import saved_model as saved
from speechmarker.config import TABLE
from speechmarker.errors import InputError
from speechmarker.evaluation.cross_validation import Classifier
from speechmarker.learning.preprocessing import Standardiser
from speechmarker.selection.fold import Fold
from speechmarker.workflow import paths
from speechmarker.workflow.analysis_data import AnalysisData
from speechmarker.workflow.listening import listener_of
from speechmarker.workflow.scoring import headline_of, headline_score, svm_of
from speechmarker.workflow.stages.model import pinned_revision
from speechmarker.workflow.study import Study


def run(study: Study) -> None:
    config, data = study.config, AnalysisData(study.root)
    method, size = headline_of(study, data)
    subset = data.consensus(method, size)
    cohort, svm = data.cohort.columns(subset), svm_of(config.evaluation)
    try:
        classifier = Classifier.fit(replace(svm, calibrate=True), cohort)
    except InputError:  # too few speakers to calibrate
        classifier = Classifier.fit(svm, cohort)
    features = _described(data.features.iloc[subset], cohort)
    listener = listener_of(study)
    saved.SavedModel(
        speechmarker=version("speechmarker"),
        target=config.corpus.target,
        classes=list(data.classes),
        language=config.corpus.language,
        participant=config.corpus.participant,
        tagger=config.tagger,
        retag=config.retag,
        listening=saved.Listening(
            uses=study.uses,
            models={
                task: (_anywhere(name), pinned_revision(task, name)) for task, (name, _) in listener.models.items()
            },
            **config.listening.model_dump(),
        ),
        sets={
            name: saved.Extraction(
                options=about["options"],
                model=about["model"] and _anywhere(about["model"]),
                revision=about.get("revision"),
                code=about["code"],
            )
            for name, about in data.sets.items()
            if name != TABLE and any(each.feature_set == name for each in features)
        },
        features=features,
        confounders=list(data.confounders),
        calibrated=svm.calibrate,
        machine=saved.Machine.of(classifier),
        training=_training(study, data, saved.distances(cohort.X, features)),
    ).save(study.path(paths.MODEL))


def _anywhere(model: str) -> str:
    return str(Path(model).resolve()) if Path(model).is_dir() else model


def _described(named: pd.DataFrame, cohort: Fold) -> list[saved.Feature]:
    scaling, speakers = Standardiser.fit(cohort.X), cohort.one_row_per_speaker()
    means = pd.DataFrame(speakers.X).groupby(speakers.y).mean().reindex(range(len(cohort.classes))).T.to_numpy()
    return [
        saved.Feature(
            feature_set=feature_set, name=name, description=about, unit=unit, mean=mean, spread=spread, means=list(own)
        )
        for (feature_set, name, about, unit), mean, spread, own in zip(
            named.to_numpy(), scaling.mean, scaling.spread, means, strict=True
        )
    ]


def _training(study: Study, data: AnalysisData, distances: np.ndarray) -> saved.Training:
    rows, (metric, score) = data.train, headline_score(study, data)
    return saved.Training(
        n_speakers=rows["speaker"].nunique(),
        distance=distances.max(),
        seconds=(rows["seconds"].min(), rows["seconds"].max()) if rows["seconds"].notna().any() else None,
        sample_rates=sorted(rows["sample_rate"].dropna().unique()),
        origins=sorted(rows["origin"].dropna().unique()),
        score=f"{metric.replace('_', ' ')} {score['value']:.2f} ({score['ci_low']:.2f} to {score['ci_high']:.2f})",
    )
