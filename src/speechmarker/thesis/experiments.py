"""What is run on the open data: a job for each experiment. Importing this loads no method."""

from dataclasses import dataclass, field
from typing import Any

from speechmarker.thesis.open_data import BENCHMARKS
from speechmarker.thesis.problems import PROBLEMS

Options = dict[str, Any]

# The thesis gives no number for the first two, so they have ours.
STEPS = {"dfs": 10_000, "dropout_fr": 10_000, "fir": 15_000, "ddr": 25_000, "dfr": 10_000}
N_FOLDS = 5
_ADDED = ("auto", "random")
_CLASSICAL = (
    *("fisher", "pearson", "pearson_redundancy", "mutual_info", "mrmr", "forward", "backward", "svm_rfe"),
    *("lasso", "elastic_net", "group_lasso", "sparse_group_lasso", "random_forest"),
)


@dataclass(frozen=True)
class Protocol:
    """`judges` names a classifier and a metric for each score. Each method takes those `options` that it has."""

    sizes: tuple[int, ...]
    judges: dict[str, tuple[str, str]]
    options: Options


_BY_RBF = {"accuracy": ("rbf", "accuracy")}
PROTOCOLS = {
    "synthetic": Protocol((5,), _BY_RBF, {"hidden": (32, 32), "s": 5, "p": 2, "step": 1}),
    "mnist": Protocol((50,), _BY_RBF, {"hidden": (32, 32), "s": 50, "p": 20}),
    "benchmarks": Protocol(
        tuple(range(10, 101, 10)),
        {"nearest_neighbour": ("nearest", "balanced_accuracy"), "linear_svm": ("linear", "balanced_accuracy")},
        {"hidden": (128, 32), "s": 100, "p": 20},
    ),
}


@dataclass(frozen=True)
class Run:
    label: str
    method: str
    options: Options = field(default_factory=dict)


@dataclass(frozen=True)
class Experiment:
    """With `seeds`, it ranks the whole table that many times, and scores nothing."""

    part: str
    dataset: str
    name: str
    runs: tuple[Run, ...] = ()
    seeds: int = 0

    @property
    def names(self) -> list[str]:
        return [self.part, *(run.method for run in self.runs)]

    @property
    def neural(self) -> bool:
        return any(run.method in STEPS for run in self.runs)


def _each_alone(part: str, dataset: str, others: tuple[str, ...]) -> list[Experiment]:
    neural = [Experiment(part, dataset, method, (Run(method, method),)) for method in STEPS]
    return [*neural, Experiment(part, dataset, "others", tuple(Run(method, method) for method in others))]


_ALL = [
    *(each for name in PROBLEMS for each in _each_alone("synthetic", name, (*_CLASSICAL, *_ADDED))),
    Experiment("synthetic", "XOR", "seeds", (Run("ddr", "ddr"),), seeds=20),
    Experiment("mnist", "MNIST", "ddr", (Run("ddr", "ddr"),)),
    *(
        Experiment("mnist", "MNIST", f"dfr_{n}", (Run(f"dfr, {n} hidden", "dfr", {"selector_hidden": (32,) * n}),))
        for n in range(3)
    ),
    Experiment("mnist", "MNIST", "others", tuple(Run(method, method) for method in _ADDED)),
    *(each for name in BENCHMARKS for each in _each_alone("benchmarks", name, _ADDED)),
    *(Experiment("chung", name, "chung") for name in ("orange-skin", "Oxford")),
]
EXPERIMENTS = {(each.dataset, each.name): each for each in _ALL}


def shortened(full: int, share: float, least: int = 1) -> int:
    return min(full, max(least, round(full * share)))


def shortfall(used: int, full: int, what: str) -> str:
    """The mark that a table carries for something that was cut short."""
    return f"{used:,} of {full:,} {what}" if used < full else ""
