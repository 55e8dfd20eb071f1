"""Each selector beside a library's version of it, and the networks beside a plain loop, on one thread each."""

import time
import warnings
from importlib.util import find_spec

import numpy as np
import pandas as pd
import torch
from accuracy import extra_trees_rfe, mrmr_selection
from plain_loop import PlainDDR, PlainDFR, PlainGated
from sklearn import feature_selection
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.svm import SVC
from synthetic import shifted
from threadpoolctl import threadpool_limits
from timing import best_of_turns, print_header, print_row, ratio

from speechmarker.selection import DDR, DFR, DFS, FIR, DropoutFR, Garson
from speechmarker.selection.registry import METHODS

SHAPES, NARROW_SHAPES = ((60, 50), (300, 3_000)), ((60, 8), (200, 25))


def logistic(mix):
    return lambda X, y: LogisticRegression(alpha=len(y) / 10, l1_ratio=mix, solver="saga", max_iter=5_000).fit(X, y)


def sequential(direction, n_kept):
    search = feature_selection.SequentialFeatureSelector
    return search(SVC(gamma="auto"), n_features_to_select=n_kept, direction=direction).fit


# For each method: what it is set beside, that peer, and our options for the same work.
PEERS = {
    "auto": ("extra-trees RFE", extra_trees_rfe, {}),
    "fisher": ("`f_classif`", feature_selection.f_classif, {}),
    "pearson": ("`r_regression`", feature_selection.r_regression, {}),
    "pearson_redundancy": ("pandas's correlations alone", lambda X, y: pd.DataFrame(X).corr(), {}),
    "mutual_info": ("`mutual_info_classif`", feature_selection.mutual_info_classif, {}),
    "mrmr": ("mrmr-selection", lambda X, y: mrmr_selection(X, y, None), {"criterion": "quotient", "depth": 25}),
    "forward": ("`SequentialFeatureSelector`", sequential("forward", 5), {"n_features": 5, "depth": 5}),
    "backward": ("`SequentialFeatureSelector`", sequential("backward", 1), {}),
    "svm_rfe": ("`RFE`", feature_selection.RFE(SVC(kernel="linear"), n_features_to_select=1, step=5).fit, {"step": 5}),
    "lasso": ("`LogisticRegression`", logistic(1), {}),
    "elastic_net": ("`LogisticRegression`", logistic(0.5), {}),
    "group_lasso": ("the plain lasso of that", logistic(1), {}),
    "sparse_group_lasso": ("the plain lasso of that", logistic(1), {}),
    "random_forest": ("`RandomForestClassifier`", RandomForestClassifier().fit, {}),
    "pattern_angle_mean": (
        "`cosine_similarity`",
        lambda X, y: np.arccos(cosine_similarity(X.T).clip(-1, 1)).mean(1),
        {},
    ),
}
# Chung's other measures train the network that `Garson` does.
NETWORKS = {
    "DDR 50-128-32-2": (50, DDR()),
    "DDR 1500-512-128-32-2": (1_500, DDR(hidden=(512, 128, 32))),
    "DFR 50-128-32-2": (50, DFR()),
    "DFR 1500-512-128-32-2, s = 500": (1_500, DFR(hidden=(512, 128, 32), s=500, p=100)),
    "DFR 7129-128-32-2, s = 100": (7_129, DFR(s=100, p=20)),
    "FIR 50-128-32-2, beside DFR's loop": (50, FIR()),
    "FIR 7129-128-32-2, beside DFR's loop": (7_129, FIR(s=100, p=20)),
    "DFS 50-128-32-2": (50, DFS()),
    "DFS 1500-128-32-2": (1_500, DFS()),
    "DropoutFR 50-128-32-2": (50, DropoutFR()),
    "DropoutFR 1500-128-32-2": (1_500, DropoutFR()),
    "Chung's 10-6-12-24-48-24-12-6": (10, Garson()),
}


def plain_loop_for(selector, X, y):
    """A loop whose `round` is two steps."""
    if isinstance(selector, DDR):
        return PlainDDR(X, y, selector.hidden)
    if isinstance(selector, DFR | FIR):
        return PlainDFR(X, y, selector.hidden, *selector.mask_sizes(X.shape[1]))
    return PlainGated(X, y, selector.hidden, isinstance(selector, DropoutFR))


def networks():
    print_header("Network", "Plain loop, ms a step", "Ours", "Ratio")
    torch.set_num_threads(1)
    for name, (d, selector) in NETWORKS.items():
        (X, y, _), rounds = shifted(97, d), 400 if d < 100 else 20 if isinstance(selector, DDR) else 100
        plain, n_plain = plain_loop_for(selector, X, y), max(1, rounds // 20)
        ours = selector.set_params(steps=2 * rounds, device="cpu")
        rivals = [
            lambda loop=plain, n=n_plain: [loop.round() for _ in range(n)],
            lambda fit=ours.fit, X=X, y=y: fit(X, y),
        ]
        with threadpool_limits(1):
            theirs, own = np.divide(best_of_turns(rivals, turns=2), [2 * n_plain, 2 * rounds])
        print_row(name, f"{1e3 * theirs:.3g}", f"{1e3 * own:.3g}", ratio(theirs, own))


def selectors():
    print_header("Method", "Beside", "Small: ours, s", "Ratio", "Large: ours, s", "Ratio")
    warnings.simplefilter("ignore")
    for name, (title, peer, options) in PEERS.items():
        if name == "mrmr" and not find_spec("mrmr"):
            continue
        cells, ours = [], METHODS[name].load()(**options)
        for number, shape in enumerate(NARROW_SHAPES if METHODS[name].slow else SHAPES):
            X, y, _ = shifted(*shape, seed=7)
            X = (X - X.mean(axis=0)) / X.std(axis=0)
            with threadpool_limits(1):
                # The small table has also loaded everything, so the large needs only one turn.
                theirs, own = (
                    min(cpu_seconds(fit, X, y) for _ in range(1 if number else 3)) for fit in (peer, ours.fit)
                )
            cells += [f"{own:.2g}", ratio(theirs, own)]
        print_row(f"`{name}`", title, *cells)


def cpu_seconds(fit, X, y):
    started = time.process_time()
    fit(X, y)
    return time.process_time() - started


def recovery():
    """At full length, to show that the fast core still finds planted features."""
    print_header("Network", "Planted", "Of those, in the top ranks (twice as many), by seed")
    torch.set_num_threads(1)
    for name in ("DDR 50-128-32-2", "DFR 1500-512-128-32-2, s = 500", "DFR 7129-128-32-2, s = 100"):
        d, selector = NETWORKS[name]
        n_valid, found = 5 if d < 100 else 20, []
        for seed in range(3 if d < 100 else 1):
            X, y, _ = shifted(97, d, n_valid, seed=seed)
            ranking = selector.set_params(steps=type(selector).steps, device="cpu").fit(X, y).ranking_
            found.append(int((ranking[:n_valid] <= 2 * n_valid).sum()))
        print_row(name, n_valid, ", ".join(map(str, found)))
