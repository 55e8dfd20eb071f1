"""A quick filter followed by a thorough ranker."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, field

import numpy as np

from speechmarker.parameters import Count
from speechmarker.selection.base import Progress, Selector, selector
from speechmarker.selection.fold import Fold, Ranking


@selector
class TwoStep(Selector):
    """`prescreen` keeps its `n_features` columns, and `ranker` orders those.

    `scores_` and `ranking_` cover the original columns. Those screened out come last, in the filter's
    order. `n_features` defaults to the ranker's.
    """

    prescreen: Selector = field()
    ranker: Selector = field()
    _: KW_ONLY
    n_features: Count | None = None  # type: ignore[assignment]

    def check_size(self, n_rows: int, n_columns: int) -> None:
        self.prescreen.check_size(n_rows, n_columns)
        self.ranker.check_size(n_rows, min(n_columns, self.prescreen._n_kept()))

    def estimated_seconds(self, n_rows: int, n_columns: int, n_folds: int = 1) -> float:
        widths = (self.prescreen, n_columns), (self.ranker, min(n_columns, self.prescreen._n_kept()))
        return sum(step.estimated_seconds(n_rows, width, n_folds) for step, width in widths)

    def gains_from_batches(self) -> bool:
        return self.prescreen.gains_from_batches() or self.ranker.gains_from_batches()

    def _rank_all(self, folds: Sequence[Fold], progress: Progress) -> list[Ranking]:
        keep = self.prescreen._n_kept()
        orders = [ranking.order for ranking in self.prescreen.rank_folds(folds)]
        kept = [np.sort(order[:keep]) for order in orders]
        screened = [fold.columns(columns) for fold, columns in zip(folds, kept, strict=True)]
        rankings = self.ranker.rank_folds(screened, progress)
        return [
            ranking.widened(columns, order[keep:])
            for ranking, columns, order in zip(rankings, kept, orders, strict=True)
        ]

    def _target_kind(self) -> str:
        stated = (self.target, self.ranker._target_kind(), self.prescreen._target_kind())
        return next((kind for kind in stated if kind != "auto"), "auto")

    def _n_kept(self) -> int:
        return self.n_features or min(self.ranker._n_kept(), self.prescreen._n_kept())
