"""Training steps against the plain loop, and the other selectors against scikit-learn, on one thread each.

    python benchmarks/speed.py [networks] [selectors] [recovery]

`recovery` trains at full length, to show that the fast core still finds planted features.
"""

import sys

import numpy as np
import torch
from plain_loop import PlainDDR, PlainDFR
from sklearn import feature_selection
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from synthetic import shifted
from threadpoolctl import threadpool_limits
from timing import best_of_turns, print_header, print_row

from speechmarker.selection import DDR, DFR, SVMRFE, Lasso, MutualInfo, SequentialForward
from speechmarker.selection.fold import Fold
from speechmarker.selection.neural.backend import Backend

NETWORKS = {
    "DDR 50-128-32-2": (50, DDR()),
    "DFR 1500-512-128-32-2, s = 500": (1_500, DFR(hidden=(512, 128, 32), s=500, p=100)),
    "DFR 7129-128-32-2, s = 100": (7_129, DFR(s=100, p=20)),
}


def plain_loop_for(selector, X, y):
    if isinstance(selector, DDR):
        return PlainDDR(X, y, selector.hidden)
    return PlainDFR(X, y, selector.hidden, selector.s, selector.p)


def step_times(selector, X, y, rounds):
    """Seconds for a step of one fold: the plain loop's, and ours."""
    plain, n_plain = plain_loop_for(selector, X, y), max(1, rounds // 20)
    folds, backend = [Fold(X, y, (0, 1))], Backend.named("cpu")

    def ours():
        with backend.training():
            trainer = selector.set_params(steps=2 * rounds).trainer(folds, backend)
            trainer.train(lambda _: None)
            trainer.rankings()

    seconds = best_of_turns([lambda: [plain.round() for _ in range(n_plain)], ours])
    return seconds[0] / (2 * n_plain), seconds[1] / (2 * rounds)


def networks():
    print_header("Network", "Plain loop, ms a step", "Ours", "Ratio")
    for name, (d, selector) in NETWORKS.items():
        X, y, _ = shifted(97, d)
        plain, ours = step_times(selector, X, y, 400 if d < 100 else 100)
        print_row(name, f"{1e3 * plain:.3g}", f"{1e3 * ours:.3g}", f"{plain / ours:.1f}×")


def recovery():
    print_header("Network", "Planted", "Of those, in the top 10 (or twice the number planted), by seed")
    for name, (d, selector) in NETWORKS.items():
        n_valid, found = 5 if d < 100 else 20, []
        for seed in range(3 if d < 100 else 1):
            X, y, _ = shifted(97, d, n_valid, seed=seed)
            ranking = selector.set_params(steps=type(selector)().steps, device="cpu").fit(X, y).ranking_
            found.append(int((ranking[:n_valid] <= 2 * n_valid).sum()))
        print_row(name, n_valid, ", ".join(map(str, found)))


def selectors():
    print_header("Method", "Table", "scikit-learn, s", "Ours", "Ratio", "Agreement")
    X, y, _ = shifted(200, 4_000, 20)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    lasso = LogisticRegression(C=1 / (0.1 * len(y)), l1_ratio=1, solver="saga", max_iter=5_000)
    forward = feature_selection.SequentialFeatureSelector(SVC(gamma="auto"), n_features_to_select=5)
    cases = [
        ("Mutual information", X, lambda X: feature_selection.mutual_info_classif(X, y, random_state=0), MutualInfo()),
        ("Lasso", X, lambda X: np.abs(lasso.fit(X, y).coef_[0]), Lasso()),
        (
            "SVM-RFE, one a step",
            X[:, :1_000],
            lambda X: -feature_selection.RFE(SVC(kernel="linear"), n_features_to_select=1).fit(X, y).ranking_,
            SVMRFE(step=1),
        ),
        ("Forward, five deep", X[:, 15:65], lambda X: forward.fit(X, y).support_, SequentialForward(5, depth=5)),
    ]
    for name, table, theirs, ours in cases:
        print_row(name, "{} × {:,}".format(*table.shape), *compare(theirs, ours, table, y))


def compare(theirs, ours, X, y):
    results = []
    seconds = best_of_turns([lambda: results.append(theirs(X)), lambda: ours.fit(X, y)], turns=1)
    if isinstance(ours, MutualInfo):
        agreement = f"values within {np.abs(results[0] - ours.scores_).max():.0e}"
    else:
        top = np.argsort(-results[0].astype(float))[: ours.n_features]
        agreement = f"{ours.get_support()[top].sum()} of the top {ours.n_features}"
    return f"{seconds[0]:.3g}", f"{seconds[1]:.2g}", f"{seconds[0] / seconds[1]:.1f}×", agreement


if __name__ == "__main__":
    torch.set_num_threads(1)
    with threadpool_limits(1):
        for part in sys.argv[1:] or ["networks", "selectors"]:
            {"networks": networks, "selectors": selectors, "recovery": recovery}[part]()
