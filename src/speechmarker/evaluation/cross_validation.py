"""Scoring the folds' subsets: on each fold's held-out speakers, and fused on a test split."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from speechmarker.learning.classifiers import FittedNeighbour, FittedSvm, Learner, Svm
from speechmarker.learning.preprocessing import Deconfounder
from speechmarker.selection.base import Progress, no_progress
from speechmarker.selection.fold import Fold


@dataclass(frozen=True)
class Predictions:
    """`scores` is rows × classes, and `labels` the class numbers decided on. For a number, both are the estimates."""

    scores: np.ndarray
    labels: np.ndarray

    @classmethod
    def from_scores(cls, scores: np.ndarray) -> Self:
        return cls(scores, scores[:, 0] if scores.shape[1] == 1 else scores.argmax(axis=1))

    def rows(self, kept: np.ndarray) -> Self:
        return type(self)(self.scores[kept], self.labels[kept])


@dataclass(frozen=True)
class Classifier:
    """All that is fitted after selection."""

    deconfounder: Deconfounder | None
    machine: FittedSvm | FittedNeighbour

    @classmethod
    def fit(cls, learner: Learner, training: Fold) -> Self:
        X, confounders = training.X, training.confounders
        if confounders is None:
            return cls(None, learner.fit(X, training.y, training.speakers()))
        deconfounder = Deconfounder.fit(X, confounders)
        return cls(deconfounder, learner.fit(deconfounder.transform(X, confounders), training.y, training.speakers()))

    def scores(self, X: np.ndarray, confounders: np.ndarray | None = None) -> np.ndarray:
        if self.deconfounder and confounders is not None:
            X = self.deconfounder.transform(X, confounders)
        return self.machine.scores(X)


def fold_scores(
    learner: Learner,
    cohort: Fold,
    held_out: np.ndarray,
    subsets: Sequence[np.ndarray],
    progress: Progress = no_progress,
) -> list[np.ndarray]:
    """For each fold, the scores of the rows that it holds out. `subsets` has one for each fold."""
    scores = []
    for rows, subset in zip(held_out, subsets, strict=True):
        chosen = cohort.columns(subset)
        unseen = chosen.rows(rows)
        scores.append(Classifier.fit(learner, chosen.rows(~rows)).scores(unseen.X, unseen.confounders))
        progress(1.0)
    return scores


def averaged(held_out: np.ndarray, scores: Sequence[np.ndarray]) -> Predictions:
    """Each row's scores averaged over the repeats, and only then its label."""
    totals = np.zeros((held_out.shape[1], scores[0].shape[1]))
    for rows, each in zip(held_out, scores, strict=True):
        totals[rows] += each
    return Predictions.from_scores(totals / held_out.sum(axis=0)[:, None])


def cross_validate(
    svm: Svm, cohort: Fold, held_out: np.ndarray, subsets: Sequence[np.ndarray], progress: Progress = no_progress
) -> Predictions:
    return averaged(held_out, fold_scores(svm, cohort, held_out, subsets, progress))


def scores_on_test(svm: Svm, cohort: Fold, subsets: Sequence[np.ndarray], test: Fold) -> np.ndarray:
    """Subsets × test rows × classes, from a classifier for each subset that is trained on the whole cohort."""

    @cache
    def scores_of(subset: tuple[int, ...]) -> np.ndarray:
        return Classifier.fit(svm, cohort.columns(np.array(subset))).scores(test.X[:, subset], test.confounders)

    return np.array([scores_of(tuple(sorted(subset))) for subset in subsets])


def fuse(svm: Svm, cohort: Fold, subsets: Sequence[np.ndarray], test: Fold) -> dict[str, Predictions]:
    """Predictions for `test` by each way of fusing subsets.

    `union` is one classifier on every feature that any fold chose. `soft_vote` averages the scores of one
    classifier for each subset. `majority` counts their labels, and the soft vote breaks a tie; a number has none.
    """
    *each, union = scores_on_test(svm, cohort, [*subsets, np.unique(np.concatenate(subsets))], test)
    mean = np.mean(each, axis=0)
    fused = {"soft_vote": Predictions.from_scores(mean), "union": Predictions.from_scores(union)}
    if not cohort.numeric:
        votes = np.eye(len(cohort.classes))[np.argmax(each, axis=2)].mean(axis=0)
        tied = votes == votes.max(axis=1, keepdims=True)
        fused["majority"] = Predictions(votes, np.where(tied, mean, -np.inf).argmax(axis=1))
    return fused
