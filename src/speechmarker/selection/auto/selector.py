"""The default ranker: it chooses between two ways of ranking, from the training rows alone."""

from dataclasses import KW_ONLY

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.metrics import pairwise_distances_argmin
from sklearn.svm import SVC

from speechmarker.learning.preprocessing import group_means
from speechmarker.parameters import ClassWeight, Seed
from speechmarker.selection.auto.committee import MOST_PAIRED_ROWS, committee_order
from speechmarker.selection.auto.discriminant import discriminant_order
from speechmarker.selection.base import Selector, selector, unchecked_fits
from speechmarker.selection.fold import Fold, Ranking

# With fewer speakers, inner validation cannot tell the two apart, and choosing would only add noise.
_FEWEST_SPEAKERS_TO_CHOOSE = 200
_VALIDATED_SIZES = (5, 10, 20, 40, 80)


@selector
class AutoSelector(Selector):
    """Recursive elimination by a committee of trees, kernel ridge regression and nearest neighbours.

    With 200 speakers or more, forward selection for a linear discriminant takes its place if that does better in
    inner folds by over a standard error. It needs no filter before it, and its order does not depend on `n_features`.

    Parameters
    ----------
    speaker_means : given `groups`, learn from each speaker's mean, so that identity is not mistaken for the target
    """

    _: KW_ONLY
    speaker_means: bool = True
    class_weight: ClassWeight = "balanced"
    random_state: Seed = 0

    def _fold_seconds(self, n_rows: int, n_columns: int) -> float:
        return 0.5 + 2e-7 * n_rows * n_columns + 3e-3 * n_rows

    def _rank(self, fold: Fold) -> Ranking:
        fold, random = fold.speaker_means() if self.speaker_means else fold, self._random(fold)
        with unchecked_fits():
            if fold.speakers().max() + 1 >= _FEWEST_SPEAKERS_TO_CHOOSE and self._discriminant_wins(fold, random):
                return Ranking.from_order(discriminant_order(fold))
            return Ranking.from_order(committee_order(fold, self.class_weight, random))

    def _discriminant_wins(self, fold: Fold, random: np.random.RandomState) -> bool:
        fold = fold.rows(fold.sample(MOST_PAIRED_ROWS, random))
        weights, advantage = fold.row_weights(self.class_weight), np.zeros(len(fold.y))
        for train, held_out in fold.inner_splits(3, random):
            training = fold.rows(train)
            orders = discriminant_order(training), committee_order(training, self.class_weight, random, effort=0.4)
            challenger, holder = (_merit(fold, weights, train, held_out, order) for order in orders)
            advantage[held_out] = challenger - holder
        by_speaker = group_means(advantage * weights, fold.speakers())
        return by_speaker.mean() > by_speaker.std() / np.sqrt(len(by_speaker))


def _merit(fold: Fold, weights: np.ndarray, train: np.ndarray, held_out: np.ndarray, order: np.ndarray) -> np.ndarray:
    """How well each held-out row is predicted, by a linear model and by its nearest neighbour, over several sizes."""
    targets, merit = fold.targets(), np.zeros(len(held_out))
    for size in {min(size, len(order)) for size in _VALIDATED_SIZES}:
        known, unknown = (fold.X[np.ix_(rows, order[:size])] for rows in (train, held_out))
        nearest = targets[train][pairwise_distances_argmin(unknown, known)]
        if fold.numeric:
            linear = Ridge(10.0).fit(known, targets[train, 0], weights[train]).predict(unknown)
            # One neighbour's error has twice the variance of the noise.
            merit -= (linear - targets[held_out, 0]) ** 2 + (nearest - targets[held_out])[:, 0] ** 2 / 2
        else:
            linear = (
                SVC(kernel="precomputed", C=0.1)
                .fit(known @ known.T, fold.y[train], weights[train])
                .predict(unknown @ known.T)
            )
            merit += (linear == fold.y[held_out]) + (nearest * targets[held_out]).sum(axis=1)
    return merit
