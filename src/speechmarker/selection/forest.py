"""Random forest importance."""

from dataclasses import KW_ONLY

from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from speechmarker.parameters import ClassWeight, Count, Seed
from speechmarker.selection.base import Selector, selector
from speechmarker.selection.fold import Fold, Ranking


@selector
class RandomForest(Selector):
    """The mean decrease in impurity in scikit-learn's random forest, with its defaults."""

    _: KW_ONLY
    trees: Count = 100
    class_weight: ClassWeight = "balanced"
    random_state: Seed = 0

    def _rank(self, fold: Fold) -> Ranking:
        kind = RandomForestRegressor if fold.numeric else RandomForestClassifier
        weights = None if fold.numeric or self.class_weight is None else fold.row_weights(self.class_weight)
        forest = kind(self.trees, random_state=self._random(fold)).fit(fold.X, fold.y, weights)
        return Ranking(forest.feature_importances_)
