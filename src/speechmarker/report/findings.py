"""A finished study's results, and the views of them that the page and the figures share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from speechmarker.config import Config

_TITLES = {
    "all_features": "all features",
    "random": "random subset",
    "control_covariates": "the covariates alone",
    "control_metadata": "the recordings' format and level alone",
    "control_non_speech": "the sound of the room alone",
    "control_interviewer": "the interviewer's voice alone",
    "control_length": "the recordings' length alone",
    "speech_and_covariates": "speech and covariates together",
}
_METRIC_TITLES = {"f1": "F1", "auc": "AUC", "rmse": "RMSE", "mae": "MAE", "brier": "Brier score"}
SPLIT_TITLES = {"cv": "Cross-validation", "test": "Test split"}


class Permutations(NamedTuple):
    ranker: str
    observed: float
    p_value: float
    shuffled: np.ndarray


class OtherHeadline(NamedTuple):
    analysis: str
    method: str
    size: int
    metric: str
    score: pd.Series


@dataclass
class Findings:
    """Everything that the report shows.

    Attributes
    ----------
    cohort : a row for each recording, used or not
    classes : none for a numeric target
    sets : each feature file's metadata
    values : the training recordings' features, with columns by set and name
    consensus : the columns that the headline's folds chose most
    predictions : the headline's, at its size
    probabilities : its calibrated ones, for the training recordings
    curves : for each ranker that trains, each fold's loss curves
    """

    config: Config
    cohort: pd.DataFrame
    classes: list[str]
    positive: str | None
    quality: pd.DataFrame
    sets: dict[str, dict[str, Any]]
    tables: dict[str, pd.DataFrame]
    values: pd.DataFrame
    consensus: np.ndarray
    predictions: pd.DataFrame
    probabilities: np.ndarray | None
    permutations: Permutations | None
    curves: dict[str, list[dict[str, list[float]]]]
    n_folds: int
    beside: OtherHeadline | None = None

    @property
    def metric(self) -> str:
        return "balanced_accuracy" if self.classes else "correlation"

    @property
    def chance(self) -> float:
        return 1 / len(self.classes) if self.classes else 0.0

    @property
    def n_features(self) -> int:
        return self.values.shape[1]

    @property
    def rankers(self) -> list[str]:
        return [ranker.label for ranker in self.config.selection.rankers]

    @property
    def headline_size(self) -> int:
        return len(self.consensus)

    @property
    def scored_splits(self) -> list[str]:
        return list(self.tables["metrics"]["split"].unique())

    @cached_property
    def training(self) -> pd.DataFrame:
        return self.cohort.loc[self.values.index]

    def by_size(self, split: str) -> pd.DataFrame:
        """The main metric of the rankers and the baselines."""
        rows = self.tables["metrics"].query("split == @split and metric == @self.metric")
        return rows[~rows["method"].str.match("control_|speech_and_")]

    def at_headline(self, method: str, split: str = "cv") -> pd.DataFrame:
        """A method's metrics at the headline size or its only one, indexed by metric."""
        rows = self.tables["metrics"].query("method == @method and split == @split")
        sized = rows["n_features"].nunique() > 1
        return (rows[rows["n_features"] == self.headline_size] if sized else rows).set_index("metric")

    def score(self, method: str, split: str = "cv") -> pd.Series:
        return self.at_headline(method, split).loc[self.metric]

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """Of the headline, by what it is set against."""
        rows = self.tables["comparisons"]
        return rows[rows["method"] == self.rankers[0]].set_index("against")

    @property
    def added_to_covariates(self) -> list[dict[Any, Any]]:
        return self.tables["comparisons"].query("method == 'speech_and_covariates'").to_dict("records")

    @property
    def controls(self) -> list[str]:
        return [name for name in self.comparisons.index if name.startswith("control_")]

    @property
    def alarms(self) -> list[str]:
        """The controls that are clearly above chance, and that the headline is not clearly above."""
        return [
            name
            for name in self.controls
            if name != "control_length"
            and self.score(name)["ci_low"] > self.chance
            and self.comparisons.at[name, "ci_low"] <= 0
        ]

    def stability(self, method: str) -> float:
        return (
            self.tables["stability"].set_index(["method", "n_features"]).at[(method, self.headline_size), "stability"]
        )

    def scored(self, split: str) -> pd.DataFrame:
        return self.predictions[self.predictions["split"] == split].dropna(subset="label")

    def worst_predictions(self) -> pd.DataFrame:
        """The misclassified recordings, or a number's largest errors, the worst first."""
        rows = self.predictions.dropna(subset="label")
        if not self.classes:
            return rows.assign(miss=(rows["predicted"] - rows["label"]).abs()).nlargest(20, "miss")
        scores = rows[[f"score_{label}" for label in self.classes]].to_numpy()
        own = scores[np.arange(len(rows)), pd.Index(self.classes).get_indexer(rows["label"])]
        return (
            rows.assign(miss=scores.max(axis=1) - own).query("label != predicted").sort_values("miss", ascending=False)
        )

    def markers(self, method: str) -> pd.DataFrame:
        rows = self.tables["biomarkers"]
        return rows[rows["method"] == method]

    def top_clusters(self, method: str, count: int, *, interpretable: bool = False) -> pd.DataFrame:
        """A row for each cluster's best feature, with the rest of it under `alike`."""
        rows = self.markers(method).query("selection_frequency > 0")
        rows = rows[rows["interpretable"]] if interpretable else rows
        alike = rows.groupby("cluster")["feature"].agg(lambda names: list(names)[1:])
        leaders = rows.drop_duplicates("cluster").join(alike.rename("alike"), on="cluster")
        return leaders.sort_values("cluster_frequency", ascending=False, kind="stable").head(count)

    def clearest_interpretable(self, count: int) -> pd.DataFrame:
        """Those that pass the test, selected or not, with every set getting its turn."""
        rows = self.markers(self.rankers[0]).query("q_value < 0.05 and interpretable").sort_values("p_value")
        turns = rows.assign(turn=rows.groupby("feature_set").cumcount()).sort_values("turn", kind="stable")
        return turns.head(count).sort_values(["feature_set", "p_value"])


def method_title(method: str) -> str:
    name, _, fusion = method.partition("+")
    return _TITLES.get(name, name) + (f", {fusion}" if fusion else "")


def metric_title(metric: str) -> str:
    return _METRIC_TITLES.get(metric, metric.replace("_", " ").capitalize())
