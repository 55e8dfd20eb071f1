"""The baseline that any selection method has to beat."""

from dataclasses import KW_ONLY

from speechmarker.parameters import Seed
from speechmarker.selection.base import Selector, selector
from speechmarker.selection.fold import Fold, Ranking


@selector
class RandomOrder(Selector):
    """Ranks the features at random."""

    _: KW_ONLY
    random_state: Seed = 0

    def _rank(self, fold: Fold) -> Ranking:
        return Ranking.from_order(self._random(fold).permutation(fold.X.shape[1]))
