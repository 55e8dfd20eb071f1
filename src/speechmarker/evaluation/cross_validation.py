"""Scoring the folds' subsets: on each fold's held-out speakers, and fused on a test split."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from speechmarker.learning.classifiers import FittedSvm, Svm
from speechmarker.selection.base import Progress, no_progress
from speechmarker.selection.fold import Fold


@dataclass(frozen=True)
class Predictions:
    """`scores` is rows × classes, and `labels` the class numbers decided on."""

    scores: np.ndarray
    labels: np.ndarray

    @classmethod
    def from_scores(cls, scores: np.ndarray) -> Self:
        return cls(scores, scores.argmax(axis=1))


def fit(svm: Svm, training: Fold) -> FittedSvm:
    return svm.fit(training.X, training.y, training.speakers())


def cross_validate(
    svm: Svm, cohort: Fold, held_out: np.ndarray, subsets: Sequence[np.ndarray], progress: Progress = no_progress
) -> Predictions:
    """Each row's scores from the folds that held it out, averaged over repeats. `subsets` has one for each fold."""
    totals = np.zeros((len(cohort.y), len(cohort.classes)))
    for rows, subset in zip(held_out, subsets, strict=True):
        chosen = cohort.columns(subset)
        totals[rows] += fit(svm, chosen.rows(~rows)).scores(chosen.X[rows])
        progress(1.0)
    return Predictions.from_scores(totals / held_out.sum(axis=0)[:, None])


def fuse(svm: Svm, cohort: Fold, subsets: Sequence[np.ndarray], test_rows: np.ndarray) -> dict[str, Predictions]:
    """Predictions for `test_rows` from classifiers trained on the whole cohort, by each way of fusing subsets.

    `union` is one classifier on every feature that any fold chose. `soft_vote` averages the scores of one
    classifier for each subset. `majority` counts their labels, and the soft vote breaks a tie.
    """

    @cache
    def scores_of(subset: tuple[int, ...]) -> np.ndarray:
        return fit(svm, cohort.columns(np.array(subset))).scores(test_rows[:, subset])

    each = np.array([scores_of(tuple(sorted(subset))) for subset in subsets])
    mean = each.mean(axis=0)
    votes = np.eye(len(cohort.classes))[each.argmax(axis=2)].mean(axis=0)
    tied = votes == votes.max(axis=1, keepdims=True)
    return {
        "soft_vote": Predictions.from_scores(mean),
        "majority": Predictions(votes, np.where(tied, mean, -np.inf).argmax(axis=1)),
        "union": Predictions.from_scores(scores_of(tuple(np.unique(np.concatenate(subsets))))),
    }
