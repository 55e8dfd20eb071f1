"""The selector that a ranker's entry in the config stands for."""

from typing import Any

from speechmarker.config import Config, Prescreen, Ranker
from speechmarker.errors import Problems
from speechmarker.parameters import build, declared_parameters
from speechmarker.selection.base import Selector
from speechmarker.selection.registry import METHODS
from speechmarker.selection.two_step import TwoStep


def build_selector(config: Config, ranker: Ranker) -> Selector:
    """The ranker after its prescreen. Sizes play no part, so that changing them retrains nothing."""
    problems, steps = Problems(), []
    prescreen = config.selection.prescreen_for(ranker)
    if prescreen:
        with problems.collect("its prescreen"):
            steps.append(_build(config, prescreen, prescreen.keep))
    with problems.collect():
        steps.append(_build(config, ranker, 1))
    problems.raise_if_any()
    return TwoStep(*steps) if prescreen else steps[0]


def _build(config: Config, choice: Prescreen | Ranker, n_features: int) -> Selector:
    selector_class = METHODS[choice.method].load()
    shared: dict[str, Any] = {"device": config.device, "random_state": config.seed}
    defaults = {name: value for name, value in shared.items() if name in declared_parameters(selector_class)}
    return build(selector_class, defaults | choice.options, n_features=n_features, target="auto")
