"""The scikit-learn transformer that every selection method is."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Literal, Self, dataclass_transform

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from speechmarker.errors import InputError
from speechmarker.parameters import Count, Positive, check_parameters
from speechmarker.progress import spoken_duration
from speechmarker.selection.fold import Fold, Ranking, Standardised

Progress = Callable[[float], None]
"""Told how many folds' worth of work has been done since it was last called."""


def no_progress(folds_done: float) -> None:
    pass


def unchecked_fits() -> AbstractContextManager[None]:
    """For thousands of small fits, where scikit-learn's checks would take longer than the fitting."""
    return config_context(assume_finite=True, skip_parameter_validation=True)


@dataclass_transform(field_specifiers=(field,))
def selector[T](cls: type[T]) -> type[T]:
    """Turns a class's annotated fields into its scikit-learn parameters."""
    return dataclass(eq=False, repr=False)(cls)


@selector
class Selector(SelectorMixin, BaseEstimator):
    """Ranks every feature and keeps the best `n_features`, or all if there are fewer.

    Nulls are filled with the median and columns are standardised before ranking. Constant and mostly
    null columns rank last.

    Parameters
    ----------
    n_features : how many columns `transform` keeps
    target : what `y` is. "auto" takes it for a number if it has fractions, or if it is more than ten
        different whole numbers of which some occur only once or twice.
    class_weight : "balanced" makes the classes count equally, null leaves the rows as they are, and a mapping gives
        each class's weight
    max_hours : a fit that is expected to take longer is refused before it starts

    Attributes
    ----------
    scores_ : one for each column; higher is better
    ranking_ : one for each column; 1 is best
    loss_curves_ : for methods that train, each curve by name
    """

    n_features: Count = 10
    _: KW_ONLY
    target: Literal["auto", "classes", "numeric"] = "auto"
    max_hours: Positive = 24.0

    def fit(self, X: Any, y: Any, groups: Any = None, feature_sets: Any = None) -> Self:
        """Rank the columns of `X`. `groups` gives each row's speaker, and `feature_sets` each column's set."""
        check_parameters(self)
        categorical = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
        try:
            X, y = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan", ensure_min_samples=2)
        except ValueError as error:
            raise InputError(str(error)) from None
        kind = self._target_kind()
        fold = _as_fold(X, y, groups, "classes" if categorical and kind == "auto" else kind)
        if feature_sets is not None:
            if np.shape(feature_sets) != X.shape[1:]:
                raise InputError(f"feature_sets must name a set for each of the {X.shape[1]} columns.")
            fold = replace(fold, feature_sets=np.asarray(feature_sets))
        self._keep(self.rank_folds([fold])[0])
        return self

    def rank_folds(self, folds: Sequence[Fold], progress: Progress = no_progress) -> list[Ranking]:
        """Rank the features of many folds, together where the method can. No fold affects another."""
        return self.rank_standardised(list(map(Standardised.of, folds)), progress)

    def rank_standardised(self, folds: Sequence[Standardised], progress: Progress = no_progress) -> list[Ranking]:
        check_parameters(self)
        with_choice = [each.fold for each in folds if len(each.kept) > 1]
        for shape in {fold.X.shape for fold in with_choice}:
            self.check_size(*shape)
        rankings = iter(self._rank_all(with_choice, progress) if with_choice else [])
        return [
            (next(rankings) if len(kept) > 1 else Ranking(np.ones(len(kept)))).widened(kept, dropped)
            for _, kept, dropped in folds
        ]

    def check_size(self, n_rows: int, n_columns: int) -> None:
        """Raise `InputError` if the parameters cannot work on a table of this size, or would take too long."""
        if (seconds := self.estimated_seconds(n_rows, n_columns)) > 3_600 * self.max_hours:
            raise InputError(
                f"{type(self).__name__} would take about {spoken_duration(seconds)} on {n_rows:,} rows and "
                f"{n_columns:,} features. Screen the features with a filter first, or raise max_hours to go ahead."
            )

    def estimated_seconds(self, n_rows: int, n_columns: int, n_folds: int = 1) -> float:
        """The time to rank the folds, to within a few times. It is 0 for methods that are always quick."""
        return n_folds * self._fold_seconds(n_rows, n_columns)

    def _fold_seconds(self, n_rows: int, n_columns: int) -> float:
        return 0.0

    def gains_from_batches(self) -> bool:
        """Whether `rank_folds` is faster on many folds at once than on one after another."""
        return False

    def _rank_all(self, folds: Sequence[Fold], progress: Progress) -> list[Ranking]:
        rankings = []
        for fold in folds:
            rankings.append(self._rank(fold))
            progress(1.0)
        return rankings

    def _rank(self, fold: Fold) -> Ranking:
        """Rank the columns of one standardised fold."""
        raise NotImplementedError

    def _random(self, fold: Fold) -> np.random.RandomState:
        random = check_random_state(getattr(self, "random_state", 0))
        return random if fold.seed is None else np.random.RandomState([random.randint(2**31), fold.seed])

    def _keep(self, ranking: Ranking) -> None:
        self.scores_ = ranking.scores
        self.ranking_ = np.argsort(ranking.order) + 1
        self.loss_curves_ = ranking.curves

    def _target_kind(self) -> str:
        return self.target

    def _n_kept(self) -> int:
        return self.n_features

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.ranking_ <= self._n_kept()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _as_fold(X: np.ndarray, y: np.ndarray, groups: Any, target: str) -> Fold:
    if groups is not None:
        groups = np.asarray(groups)
        if groups.shape != y.shape or pd.isna(groups).any():
            raise InputError(f"groups must name a speaker for each of the {len(y)} rows.")
        groups = np.unique(groups, return_inverse=True)[1]
    if pd.isna(y).any():
        raise InputError("y has missing values. Leave those rows out.")
    y = pd.Series(y).infer_objects().to_numpy()
    classes, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
    if len(classes) < 2:
        raise InputError("y has only one class or value, so there is nothing to select for.")
    is_number = y.dtype.kind in "fiu"
    if target == "numeric" and not is_number:
        raise InputError("target='numeric' needs numbers in y.")
    if target == "numeric" or (
        target == "auto" and is_number and ((classes % 1).any() or (len(classes) > 10 and counts.min() < 3))
    ):
        return Fold(X, y.astype(float), groups=groups)
    return Fold(X, codes, tuple(classes.tolist()), groups)
