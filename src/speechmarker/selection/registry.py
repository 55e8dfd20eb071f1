"""Every selection method by its name in the config. Importing this loads none of them."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from speechmarker.selection.base import Selector


class Method(NamedTuple):
    """A `slow` method's folds are shared among several jobs. One that is `prescreened` follows the filter."""

    module_name: str
    class_name: str
    slow: bool = False
    prescreened: bool = True

    @property
    def module(self) -> str:
        return f"speechmarker.selection.{self.module_name}"

    @property
    def neural(self) -> bool:
        return self.module_name.startswith("neural.")

    def load(self) -> "type[Selector]":
        return getattr(import_module(self.module), self.class_name)


METHODS = {
    "random": Method("random_order", "RandomOrder", prescreened=False),
    "fisher": Method("filters", "Fisher"),
    "pearson": Method("filters", "Pearson"),
    "pearson_redundancy": Method("filters", "PearsonRedundancy"),
    "mutual_info": Method("mutual_info", "MutualInfo"),
    "ddr": Method("neural.ddr", "DDR", slow=True),
    "dfr": Method("neural.dfr", "DFR", slow=True),
}
