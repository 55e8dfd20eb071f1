"""Whether selection and classification together do better than they do with labels dealt to speakers at random."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from speechmarker.evaluation.cross_validation import cross_validate
from speechmarker.evaluation.intervals import Scorer
from speechmarker.learning.classifiers import Svm
from speechmarker.selection.base import Progress, Selector, no_progress
from speechmarker.selection.fold import Fold, Standardised

# Once this many shuffles have done as well, the p-value is known to be large (Besag and Clifford 1991).
_ENOUGH_AS_GOOD = 20


class PermutationTest(NamedTuple):
    observed: float
    shuffled: list[float]
    p_value: float


def permutation_test(
    selector: Selector,
    size: int,
    svm: Svm,
    cohort: Fold,
    fold_of_row: np.ndarray,
    n_permutations: int,
    seed: int = 0,
    progress: Progress = no_progress,
    threads: int = 1,
) -> PermutationTest | None:
    """Each speaker is one row, their mean. Every shuffle repeats the selection in every fold.

    There is no test if, with each speaker under one label, some training fold lacks a class.

    Labels are shuffled within folds. That keeps the folds as balanced as they are for the true labels, without which
    shuffled scores would fall below chance and flatter the true one.
    """
    speakers = replace(cohort, groups=cohort.speakers()).one_row_per_speaker()
    folds = fold_of_row[np.unique(cohort.speakers(), return_index=True)[1]]
    held_out = folds == np.unique(folds)[:, None]
    training = [Standardised.of(replace(speakers.rows(~rows), groups=None).deconfounded()) for rows in held_out]
    if any(len(np.unique(fold.y)) < max(2, len(fold.classes)) for fold, _, _ in training):
        return None

    def score(y: np.ndarray) -> float:
        rankings = selector.rank_standardised(
            [each._replace(fold=replace(each.fold, y=y[~rows])) for each, rows in zip(training, held_out, strict=True)]
        )
        subsets = [ranking.order[:size] for ranking in rankings]
        predictions = cross_validate(replace(svm, calibrate=False), replace(speakers, y=y), held_out, subsets)
        scorer = Scorer(y, speakers.speakers())
        return float(scorer.values(predictions)[scorer.main_metric])

    def shuffle() -> np.ndarray:
        y = speakers.y.copy()
        for rows in held_out:
            y[rows] = random.permutation(y[rows])
        return y

    observed, shuffled, random, n_as_good = score(speakers.y), list[float](), np.random.default_rng(seed), 0
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        for result in pool.map(score, (shuffle() for _ in range(n_permutations)), buffersize=threads):
            shuffled.append(result)
            progress(1.0)
            n_as_good += result >= observed - 1e-12
            if n_as_good == _ENOUGH_AS_GOOD:
                return PermutationTest(observed, shuffled, n_as_good / len(shuffled))
    return PermutationTest(observed, shuffled, (n_as_good + 1) / (len(shuffled) + 1))
