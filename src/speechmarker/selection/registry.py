"""Every selection method by its name in the config. Importing this loads none of them."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from speechmarker.selection.base import Selector


class Method(NamedTuple):
    """A `slow` method's folds are shared among several jobs. One that is `prescreened` follows the filter.

    A `quick` one can be repeated for each shuffle of a permutation test.
    """

    module_name: str
    class_name: str
    slow: bool = False
    prescreened: bool = True
    quick: bool = False

    @property
    def module(self) -> str:
        return f"speechmarker.selection.{self.module_name}"

    @property
    def neural(self) -> bool:
        return self.module_name.startswith("neural.")

    def load(self) -> "type[Selector]":
        return getattr(import_module(self.module), self.class_name)


METHODS = {
    "auto": Method("auto.selector", "AutoSelector", prescreened=False),
    "random": Method("random_order", "RandomOrder", prescreened=False),
    "fisher": Method("filters", "Fisher", quick=True),
    "pearson": Method("filters", "Pearson", quick=True),
    "pearson_redundancy": Method("filters", "PearsonRedundancy"),
    "mutual_info": Method("mutual_info", "MutualInfo", quick=True),
    "mrmr": Method("mrmr", "MRMR"),
    "forward": Method("sequential", "SequentialForward", slow=True),
    "backward": Method("sequential", "SequentialBackward", slow=True),
    "svm_rfe": Method("elimination", "SVMRFE"),
    "lasso": Method("sparse_models", "Lasso", quick=True),
    "elastic_net": Method("sparse_models", "ElasticNet", quick=True),
    "group_lasso": Method("sparse_models", "GroupLasso"),
    "sparse_group_lasso": Method("sparse_models", "SparseGroupLasso"),
    "random_forest": Method("forest", "RandomForest"),
    "dfs": Method("neural.gated", "DFS", slow=True),
    "dropout_fr": Method("neural.gated", "DropoutFR", slow=True),
    "fir": Method("neural.fir", "FIR", slow=True),
    "ddr": Method("neural.ddr", "DDR", slow=True),
    "dfr": Method("neural.dfr", "DFR", slow=True),
    "brute_force": Method("neural.chung", "BruteForce", slow=True),
    "garson": Method("neural.chung", "Garson", slow=True),
    "milne": Method("neural.chung", "Milne", slow=True),
    "gedeon": Method("neural.chung", "Gedeon", slow=True),
    "weight_angle_count": Method("neural.chung", "WeightAngleCount", slow=True),
    "weight_angle_mean": Method("neural.chung", "WeightAngleMean", slow=True),
    "pattern_angle_count": Method("weight_measures", "PatternAngleCount"),
    "pattern_angle_mean": Method("weight_measures", "PatternAngleMean"),
}
