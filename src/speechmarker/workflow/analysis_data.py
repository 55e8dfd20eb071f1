"""The stored features, cohort, splits and rankings, read back as arrays for the stages that follow them."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from speechmarker.selection.fold import Fold
from speechmarker.storage import read_parquet
from speechmarker.workflow import paths


class AnalysisData:
    """`train` and `test` are the rows analysed. `features` names the columns, by `feature_set` and `feature`."""

    def __init__(self) -> None:
        cohort, about = read_parquet(paths.at(paths.COHORT))
        used = cohort[cohort["used"]].set_index("recording")
        self.train, self.test = (used[used["split"] == split] for split in ("train", "test"))
        self.classes = tuple(sorted(set(self.train["label"])))
        self.positive = self.classes.index(about["positive"]) if about["positive"] else None
        blocks, described = [], []
        # In a fixed order, so that reordering `features` in the config changes no result.
        for name in sorted(about["sets"]):
            table, provenance = read_parquet(paths.at(paths.FEATURES, name=name))
            blocks.append(table.set_index("recording").loc[used.index].to_numpy(dtype=float))
            described += [(name, column, *provenance["columns"][column]) for column in table.columns[1:]]
        self.features = pd.DataFrame(described, columns=["feature_set", "feature", "description", "unit"])
        X, is_test = np.hstack(blocks), (used["split"] == "test").to_numpy()
        self.test_rows = X[is_test]
        speakers = pd.factorize(self.train["speaker"], sort=True)[0]
        sets = pd.factorize(self.features["feature_set"])[0]
        self.cohort = Fold(X[~is_test], self.class_numbers(self.train), self.classes, speakers, feature_sets=sets)

    def class_numbers(self, rows: pd.DataFrame) -> np.ndarray:
        """-1 where there is no label."""
        return pd.Index(self.classes).get_indexer(rows["label"])

    @cached_property
    def held_out(self) -> pd.DataFrame:
        """True where a (repeat, fold) holds out a recording."""
        splits = read_parquet(paths.at(paths.SPLITS))[0]
        roles = splits.pivot(index=["repeat", "fold"], columns="recording", values="role")
        return roles[self.train.index] == "held_out"

    def training_fold(self, repeat: int, fold: int) -> Fold:
        rows = ~self.held_out.loc[(repeat, fold)].to_numpy()
        return replace(self.cohort.rows(rows), seed=repeat * 2**16 + fold)

    def orders(self, method: str) -> np.ndarray:
        """Folds × features: column numbers, best first."""
        rankings = read_parquet(paths.at(paths.RANKINGS, method=method))[0]
        key = ["feature_set", "feature"]
        columns = pd.MultiIndex.from_frame(self.features[key]).get_indexer(pd.MultiIndex.from_frame(rankings[key]))
        return columns.reshape(len(self.held_out), -1)

    def capped(self, sizes: list[int]) -> list[int]:
        return sorted({min(size, len(self.features)) for size in sizes})
