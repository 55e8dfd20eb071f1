"""A finished study's results, and the views of them that the page and the figures share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from speechmarker.config import Config
from speechmarker.features.registry import FEATURE_SETS

BASELINE_TITLES = {"all_features": "all features", "random": "random subset"}


@dataclass
class Findings:
    """`predictions` are the headline method's, and `sets` holds each feature file's metadata."""

    config: Config
    cohort: pd.DataFrame
    positive: str | None
    quality: pd.DataFrame
    sets: dict[str, dict[str, Any]]
    metrics: pd.DataFrame
    predictions: pd.DataFrame
    biomarkers: pd.DataFrame

    @cached_property
    def classes(self) -> list[str]:
        return sorted(set(self.cohort.loc[self.cohort["used"], "label"]) - {""})

    @property
    def n_features(self) -> int:
        return sum(len(about["columns"]) for about in self.sets.values())

    @property
    def rankers(self) -> list[str]:
        return [ranker.label for ranker in self.config.selection.rankers]

    @property
    def headline_size(self) -> int:
        return min(self.config.selection.headline_size or 1, self.n_features)

    @property
    def scored_splits(self) -> list[str]:
        return list(self.metrics["split"].unique())

    def balanced_accuracy(self, split: str) -> pd.DataFrame:
        return self.metrics[(self.metrics["split"] == split) & (self.metrics["metric"] == "balanced_accuracy")]

    def at_headline(self, method: str, split: str) -> pd.DataFrame:
        """A method's metrics at the headline size, indexed by metric."""
        rows = self.metrics[(self.metrics["method"] == method) & (self.metrics["split"] == split)]
        return (rows if method == "all_features" else rows[rows["n_features"] == self.headline_size]).set_index(
            "metric"
        )

    def confusion(self, split: str) -> pd.DataFrame:
        """The headline's counts of recordings: true classes down, predicted across."""
        rows = self.predictions
        rows = rows[
            (rows["method"] == self.rankers[0]) & (rows["n_features"] == self.headline_size) & (rows["split"] == split)
        ]
        return pd.crosstab(rows["label"], rows["predicted"]).reindex(
            index=self.classes, columns=self.classes, fill_value=0
        )

    def top_features(self, method: str, count: int) -> pd.DataFrame:
        rows = self.biomarkers
        return rows[(rows["method"] == method) & (rows["selection_frequency"] > 0)].head(count)

    def clearest_interpretable(self, per_set: int) -> pd.DataFrame:
        rows = self.biomarkers[(self.biomarkers["method"] == self.rankers[0]) & (self.biomarkers["q_value"] < 0.05)]
        interpretable = [name for name, entry in FEATURE_SETS.items() if entry.interpretable]
        rows = rows[rows["feature_set"].isin(interpretable)].sort_values("p_value")
        return rows.groupby("feature_set").head(per_set).sort_values("feature_set", kind="stable")


def method_title(method: str) -> str:
    name, _, fusion = method.partition("+")
    return BASELINE_TITLES.get(name, name) + (f", {fusion}" if fusion else "")
