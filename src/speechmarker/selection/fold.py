"""What a selector learns from, and what it gives back."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from speechmarker.errors import InputError
from speechmarker.learning.preprocessing import Deconfounder, Standardiser, group_means
from speechmarker.learning.splits import speaker_folds


@dataclass(frozen=True)
class Fold:
    """The training part of one fold. Held-out rows never enter it.

    Attributes
    ----------
    X : rows × features; nulls are NaN
    y : class numbers from 0, or the numeric target
    classes : the label of each class number; empty for a numeric target
    groups : each row's speaker, if known
    seed : sets this fold's random draws apart from other folds'
    feature_sets : the set that each column belongs to, if known
    confounders : rows × the variables whose effect is to be taken out of the features, if any
    """

    X: np.ndarray
    y: np.ndarray
    classes: tuple = ()
    groups: np.ndarray | None = None
    seed: int | None = None
    feature_sets: np.ndarray | None = None
    confounders: np.ndarray | None = None

    @property
    def numeric(self) -> bool:
        return not self.classes

    def columns(self, kept: np.ndarray) -> Self:
        sets = None if self.feature_sets is None else self.feature_sets[kept]
        return replace(self, X=self.X[:, kept], feature_sets=sets)

    def rows(self, kept: np.ndarray) -> Self:
        groups = None if self.groups is None else self.groups[kept]
        confounders = None if self.confounders is None else self.confounders[kept]
        return replace(self, X=self.X[kept], y=self.y[kept], groups=groups, confounders=confounders)

    def deconfounded(self) -> Self:
        if self.confounders is None:
            return self
        adjusted = Deconfounder.fit(self.X, self.confounders).transform(self.X, self.confounders)
        return replace(self, X=adjusted, confounders=None)

    def sample(self, most: int, random: np.random.RandomState) -> np.ndarray:
        """At most `most` row numbers, spread evenly over the classes so that a rare one is kept whole."""
        shuffled = random.permutation(len(self.y))
        place_in_class = pd.Series(shuffled).groupby(self.strata()[shuffled]).cumcount().to_numpy()
        return np.sort(shuffled[np.argsort(place_in_class, kind="stable")[:most]])

    def speakers(self) -> np.ndarray:
        """Each row's speaker, numbered from 0. Without `groups`, every row is its own."""
        return np.arange(len(self.y)) if self.groups is None else np.unique(self.groups, return_inverse=True)[1]

    def strata(self) -> np.ndarray:
        return np.zeros(len(self.y)) if self.numeric else self.y

    def inner_splits(self, n_folds: int, random: np.random.RandomState) -> list[tuple[np.ndarray, np.ndarray]]:
        """(training rows, held-out rows) by speaker, leaving out any split that has only one class to learn."""
        folds = speaker_folds(self.strata(), self.speakers(), n_folds, np.random.default_rng(random.randint(2**31)))
        splits = [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in np.unique(folds)]
        return [(train, held_out) for train, held_out in splits if len(np.unique(self.y[train])) > 1]

    def speaker_means(self) -> Self:
        """One row for each speaker, or for each label of a speaker whose label changes."""
        if self.groups is None:
            return self
        units = self.speakers()
        if not self.numeric:
            units = units * len(self.classes) + self.y
        first_rows = np.unique(units, return_index=True)[1]
        y = group_means(self.y, units) if self.numeric else self.y[first_rows]
        confounders = None if self.confounders is None else group_means(self.confounders, units)
        return replace(self, X=group_means(self.X, units), y=y, groups=self.groups[first_rows], confounders=confounders)

    def one_row_per_speaker(self) -> Self:
        """For tests, where nobody may count twice. A speaker whose label changes counts under their commonest."""
        if self.numeric:
            return self.speaker_means()
        speaker = self.speakers()
        counts = np.zeros((speaker.max() + 1, len(self.classes)))
        np.add.at(counts, (speaker, self.y), 1)
        # Ties go to each class in turn, or a study of everyone before and after would be left with one.
        counts[np.arange(len(counts)), np.arange(len(counts)) % len(self.classes)] += 0.5
        return self.rows(self.y == counts.argmax(axis=1)[speaker]).speaker_means()

    def targets(self) -> np.ndarray:
        """Rows × outputs: one-hot classes, or the standardised number."""
        if self.numeric:
            return ((self.y - self.y.mean()) / (self.y.std() or 1.0))[:, None]
        return np.eye(len(self.classes))[self.y]

    def row_weights(self, class_weight: str | dict | None) -> np.ndarray:
        """A weight for each row, with mean 1."""
        if self.numeric or class_weight is None:
            return np.ones(len(self.y))
        if isinstance(class_weight, dict):
            by_text = {str(label): weight for label, weight in class_weight.items()}
            per_class = [class_weight.get(label, by_text.get(str(label))) for label in self.classes]
            if not all(isinstance(weight, int | float) and weight > 0 for weight in per_class):
                raise InputError(f"class_weight needs a positive number for each of {list(self.classes)}.")
            weights = np.array(per_class, dtype=float)[self.y]
        else:
            weights = 1.0 / np.bincount(self.y)[self.y]
        return weights / weights.mean()


class Standardised(NamedTuple):
    """A fold with its nulls filled and its columns scaled. Those `dropped` were constant or mostly null."""

    fold: Fold
    kept: np.ndarray
    dropped: np.ndarray

    @classmethod
    def of(cls, fold: Fold) -> Self:
        standardiser = Standardiser.fit(fold.X, for_new_rows=False)
        scaled, usable = replace(fold, X=standardiser.transform(fold.X)), standardiser.usable
        return cls(scaled if usable.all() else scaled.columns(usable), np.flatnonzero(usable), np.flatnonzero(~usable))


@dataclass(frozen=True)
class Ranking:
    """A score for each feature (higher is better), and any curves recorded while training."""

    scores: np.ndarray
    curves: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def order(self) -> np.ndarray:
        """Column numbers, best first."""
        return np.argsort(-self.scores, kind="stable")

    @classmethod
    def from_order(cls, best_first: np.ndarray) -> Self:
        scores = np.empty(len(best_first))
        scores[best_first] = np.arange(len(best_first), 0, -1) / len(best_first)
        return cls(scores)

    def widened(self, kept: np.ndarray, others_best_first: np.ndarray) -> Self:
        """This ranking of the columns `kept`, followed by the columns that it never saw."""
        scores = np.empty(len(kept) + len(others_best_first))
        scores[kept] = self.scores
        lowest = self.scores.min(initial=0.0)
        steps = np.arange(1, len(others_best_first) + 1) / len(scores)
        scores[others_best_first] = lowest - max(1.0, abs(lowest)) * steps
        return replace(self, scores=scores)


def thinned(curves: dict[str, np.ndarray]) -> dict[str, list[float]]:
    """Each curve as at most a hundred means, which is enough to draw."""
    return {
        name: [round(float(part.mean()), 5) for part in np.array_split(curve, min(100, len(curve)))]
        for name, curve in curves.items()
    }
