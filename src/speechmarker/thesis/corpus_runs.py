"""The thesis's comparisons on one corpus, or on one draw of its test speakers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from speechmarker.evaluation.cross_validation import Predictions, averaged, fold_scores, fuse, scores_on_test
from speechmarker.learning.classifiers import Svm
from speechmarker.learning.splits import held_out_masks
from speechmarker.selection.base import Progress, no_progress
from speechmarker.selection.fold import Fold
from speechmarker.thesis import corpora
from speechmarker.thesis.experiments import shortened
from speechmarker.thesis.scoring import METRICS, by_fold, ensembles, metrics_of, repeat_scores

ALL = "all features"


@dataclass
class CorpusRun:
    """`testing` holds the labelled test rows. Each method yields tables with a row for each value to be averaged."""

    published: corpora.PublishedCorpus
    svm: Svm
    cohort: Fold
    testing: Fold
    held_out: np.ndarray
    n_folds: int
    share: float = 1.0
    seed: int = 0
    progress: Progress = no_progress

    def alone(self, name: str, columns: np.ndarray) -> Iterator[pd.DataFrame]:
        """One set, or all together, with no selection."""
        if self.published.by_fold:
            yield _rows("sets", "cv", name, self._cross_validated([columns] * len(self.held_out)))
        else:
            repeats = self._repeats(columns, shortened(corpora.SET_REPEATS, self.share))
            yield _rows("sets", "cv", name, metrics_of(self.cohort.y, map(Predictions.from_scores, repeats)))
            if name == ALL:
                yield from self._ensembles(repeats[: corpora.ENSEMBLE_REPEATS])
        yield from self.tested("sets" if self.published.by_fold else "test", name, columns)

    def tested(self, kind: str, name: str, columns: np.ndarray) -> Iterator[pd.DataFrame]:
        if len(self.testing.y):
            yield _rows(kind, "test", name, self._each_on_test([columns]))

    def filtered(self, name: str, orders: np.ndarray) -> Iterator[pd.DataFrame]:
        for size in self.published.filter_sizes:
            yield _rows("filters", "cv", name, self._cross_validated(list(orders[:, :size])), size)

    def ranked(self, name: str, orders: np.ndarray, sizes: Sequence[int]) -> Iterator[pd.DataFrame]:
        for size in sizes:
            subsets = list(orders[:, :size])
            yield _rows("rankers", "cv", name, self._cross_validated(subsets), 0 if self.published.by_fold else size)
            if not len(self.testing.y):
                continue
            fused = fuse(self.svm, self.cohort, subsets, self.testing)
            results: Mapping[str, pd.DataFrame] = {name: metrics_of(self.testing.y, [fused["soft_vote"]])}
            if self.published.by_fold:
                results = {name: self._each_on_test(subsets)} | {
                    f"{name}, {way.replace('_', ' ')}": metrics_of(self.testing.y, [fused[way]])
                    for way in ("union", "majority", "soft_vote")
                }
            yield from (_rows("test", "test", label, metrics) for label, metrics in results.items())

    def confusion(self, subsets: Sequence[np.ndarray]) -> list[list[int]]:
        """Of the soft vote on the test split: true classes down, and predicted across."""
        one_hot = np.eye(len(self.cohort.classes), dtype=int)
        predicted = fuse(self.svm, self.cohort, subsets, self.testing)["soft_vote"].labels
        return (one_hot[self.testing.y].T @ one_hot[predicted]).tolist()

    def _cross_validated(self, subsets: Sequence[np.ndarray]) -> pd.DataFrame:
        scores = fold_scores(self.svm, self.cohort, self.held_out, subsets, self.progress)
        if self.published.by_fold:
            return by_fold(self.cohort.y, self.held_out, scores)
        return metrics_of(self.cohort.y, [averaged(self.held_out, scores)])

    def _each_on_test(self, subsets: Sequence[np.ndarray]) -> pd.DataFrame:
        scores = scores_on_test(self.svm, self.cohort, subsets, self.testing)
        return metrics_of(self.testing.y, map(Predictions.from_scores, scores))

    def _repeats(self, columns: np.ndarray, count: int) -> np.ndarray:
        held_out = held_out_masks(self.cohort.y, self.cohort.speakers(), self.n_folds, count, self.seed)
        scores = fold_scores(self.svm, self.cohort, held_out, [columns] * len(held_out), self.progress)
        return repeat_scores(held_out, scores, self.n_folds)

    def _ensembles(self, repeats: np.ndarray) -> Iterator[pd.DataFrame]:
        yield _rows("spread", "cv", ALL, metrics_of(self.cohort.y, map(Predictions.from_scores, repeats)), 1)
        for size in corpora.ENSEMBLE_SIZES:
            drawn = ensembles(self.cohort.y, repeats, min(size, len(repeats)), corpora.ENSEMBLE_DRAWS, self.seed)
            yield _rows("ensembles", "cv", ALL, drawn, size)


def _rows(kind: str, split: str, method: str, metrics: pd.DataFrame, size: int = 0) -> pd.DataFrame:
    return metrics[METRICS].melt(var_name="metric").assign(kind=kind, split=split, method=method, size=size)
