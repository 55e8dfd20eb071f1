"""In how many of five folds each method keeps every valid feature of XOR and orange skin among its best five.

python benchmarks/recovery.py [METHOD ...]
"""

import sys

import torch
from protocol import standardised_folds
from synthetic import orange_skin, xor
from timing import print_header, print_row

from speechmarker.selection.registry import METHODS

PUBLISHED_SETTINGS = {"hidden": (32, 32), "s": 5, "p": 2}
DEFAULT = [
    "auto",
    "ddr",
    "dfr",
    "fir",
    "dfs",
    "dropout_fr",
    "backward",
    "random_forest",
    "fisher",
    "mutual_info",
    "lasso",
]


def folds_recovered(name, problem):
    X, y, n_valid = problem()
    selector = METHODS[name].load()(5)
    selector.set_params(**{key: value for key, value in PUBLISHED_SETTINGS.items() if key in selector.get_params()})
    folds = standardised_folds(X, y, None, seed=0)
    return sum(selector.fit(*training).get_support()[:n_valid].all() for training, _ in folds)


if __name__ == "__main__":
    torch.set_num_threads(1)
    print_header("Method", "XOR", "Orange skin")
    for name in sys.argv[1:] or DEFAULT:
        print_row(name, *(folds_recovered(name, problem) for problem in (xor, orange_skin)))
