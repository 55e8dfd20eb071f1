"""The stored features, cohort, splits and rankings, read back as arrays for the stages that follow them."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from speechmarker.evaluation.cross_validation import Predictions
from speechmarker.evaluation.intervals import Scorer
from speechmarker.selection.fold import Fold
from speechmarker.storage import read_parquet
from speechmarker.workflow import paths


class AnalysisData:
    """`train` and `test` are the rows analysed. `features` names the columns, by `feature_set` and `feature`."""

    def __init__(self, root: str = paths.MAIN) -> None:
        self.root = root
        everyone, self.about = read_parquet(paths.at(paths.COHORT, root=root))
        self.everyone = everyone.set_index("recording")
        self.used = used = self.everyone[self.everyone["used"]]
        self.train, self.test = (used[used["split"] == split] for split in ("train", "test"))
        self.classes = () if self.about["numeric"] else tuple(sorted(set(self.train["label"])))
        self.positive = self.classes.index(self.about["positive"]) if self.about["positive"] else None
        blocks, described, self.sets = [], [], {}
        # In a fixed order, so that reordering `features` in the config changes no result.
        for name in sorted(self.about["sets"]):
            table, self.sets[name] = read_parquet(paths.at(paths.FEATURES, name=name))
            blocks.append(table.set_index("recording").loc[used.index].to_numpy(dtype=float))
            described += [(name, column, *self.sets[name]["columns"][column]) for column in table.columns[1:]]
        self.features = pd.DataFrame(described, columns=["feature_set", "feature", "description", "unit"])
        self.confounders = self.covariates(self.about["confounders"])
        self.cohort, self.testing = (
            replace(fold, feature_sets=pd.factorize(self.features["feature_set"])[0])
            for fold in self.folds_of(np.hstack(blocks), deconfound=True)
        )

    def folds_of(self, X: np.ndarray, *, deconfound: bool = False) -> tuple[Fold, Fold]:
        """The training and the test rows of a table that has a row for each recording that is used."""
        speakers = pd.factorize(self.used["speaker"], sort=True)[0]
        confounders = self.confounders.to_numpy() if deconfound and self.confounders.size else None
        whole = Fold(X, self.targets(self.used), self.classes, speakers, confounders=confounders)
        is_test = (self.used["split"] == "test").to_numpy()
        return whole.rows(~is_test), whole.rows(is_test)

    @property
    def covariate_names(self) -> list[str]:
        return [name.removeprefix("covariate:") for name in self.used if name.startswith("covariate:")]

    def covariates(self, names: Iterable[str]) -> pd.DataFrame:
        """As numbers: one that is text has a column `name=value` for each value."""
        table = self.used[[f"covariate:{name}" for name in names]].rename(columns=lambda name: name.partition(":")[2])
        return pd.get_dummies(table, prefix_sep="=", dtype=float).astype(float) if table.size else table

    def targets(self, rows: pd.DataFrame) -> np.ndarray:
        """Class numbers, or the numeric target. They mean nothing where `label` is empty."""
        return pd.Index(self.classes).get_indexer(rows["label"]) if self.classes else rows["value"].to_numpy()

    def scorer(self, rows: pd.DataFrame, split: str = "cv") -> Scorer:
        return Scorer(self.targets(rows), rows["speaker"].to_numpy(dtype=str), self.positive, split == "cv")

    @cached_property
    def held_out(self) -> pd.DataFrame:
        """True where a (repeat, fold) holds out a recording."""
        splits = read_parquet(paths.at(paths.SPLITS, root=self.root))[0]
        roles = splits.pivot(index=["repeat", "fold"], columns="recording", values="role")
        return roles[self.train.index] == "held_out"

    def training_fold(self, repeat: int, fold: int, cohort: Fold | None = None) -> Fold:
        rows = ~self.held_out.loc[(repeat, fold)].to_numpy()
        return replace((cohort or self.cohort).rows(rows), seed=repeat * 2**16 + fold).deconfounded()

    def orders(self, method: str) -> np.ndarray:
        """Folds × features: column numbers, best first."""
        rankings = read_parquet(paths.at(paths.RANKINGS, root=self.root, method=method))[0]
        key = ["feature_set", "feature"]
        columns = pd.MultiIndex.from_frame(self.features[key]).get_indexer(pd.MultiIndex.from_frame(rankings[key]))
        return columns.reshape(len(self.held_out), -1)

    def consensus(self, method: str, size: int) -> np.ndarray:
        """The features that most folds put among their best `size`, ties going to the better mean rank."""
        ranks = self.orders(method).argsort(axis=1)
        return np.lexsort((ranks.mean(axis=0), -(ranks < size).sum(axis=0)))[:size]

    def capped(self, sizes: list[int]) -> list[int]:
        return sorted({min(size, len(self.features)) for size in sizes})

    def as_table(self, predictions: Predictions, method: str, size: int, split: str) -> pd.DataFrame:
        rows = self.train if split == "cv" else self.test
        table = pd.DataFrame({"method": method, "n_features": size, "split": split, "recording": rows.index})
        table["speaker"] = rows["speaker"].to_numpy()
        if not self.classes:
            return table.assign(label=rows["value"].to_numpy(), predicted=predictions.labels)
        return table.assign(
            label=rows["label"].replace("", None).to_numpy(),
            predicted=np.array(self.classes)[predictions.labels],
            **{f"score_{label}": scores for label, scores in zip(self.classes, predictions.scores.T, strict=True)},
        )

    def from_table(self, table: pd.DataFrame) -> Predictions:
        if not self.classes:
            return Predictions.from_scores(table[["predicted"]].to_numpy())
        scores = table[[f"score_{label}" for label in self.classes]].to_numpy()
        return Predictions(scores, pd.Index(self.classes).get_indexer(table["predicted"]))
