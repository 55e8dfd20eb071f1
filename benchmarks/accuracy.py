"""Accuracy, stability and time of selection methods under the thesis's protocol.

    python benchmarks/accuracy.py eight DATA auto extra_trees_rfe --seeds 0 1 2
    python benchmarks/accuracy.py clinical DATA

DATA is a folder with `benchmarks/` (scikit-feature's .mat files) and `clinical-tables/` (from UCI). `eight` gives
each benchmark's scores, and pairs each method with the first. `clinical` compares every method on small cohorts, as
the workflow runs it, beside LassoNet and mrmr-selection if they are installed. Finished folds are kept in `--cache`.
"""

import argparse
import json
import time
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from scipy import stats
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.preprocessing import scale
from synthetic import cohort
from threadpoolctl import threadpool_limits
from timing import print_header, print_row

from speechmarker.evaluation.biomarkers import stability
from speechmarker.selection import MutualInfo, TwoStep
from speechmarker.selection.elimination import eliminate
from speechmarker.selection.registry import METHODS
from speechmarker.thesis.experiments import PROTOCOLS
from speechmarker.thesis.open_data import BENCHMARKS, Table, load
from speechmarker.thesis.open_runs import as_fold, judged, published_folds

CLINICAL = ("darwin", "simulated")
EIGHT = [name for name, (*_, checksum) in BENCHMARKS.items() if checksum]
SUITES = {"eight": PROTOCOLS["benchmarks"], "clinical": replace(PROTOCOLS["benchmarks"], sizes=(5, 10, 15, 20, 25))}
FILTERS = {"fisher", "pearson", "mutual_info"}


def load_clinical(folder, name):
    if name == "simulated":
        return Table(*cohort((50, 50), takes=2, d=1_000, n_valid=10, shift=0.9))
    table = pd.read_csv(Path(folder) / f"{name}.csv")
    return Table(table.drop(columns=["ID", "class"]).to_numpy(dtype=float), pd.factorize(table["class"])[0])


def extra_trees_rfe(X, y, groups=None, seed=0):
    """Halves the features at each step, with 100 of scikit-learn's class-balanced trees."""
    forest = ExtraTreesClassifier(100, class_weight="balanced", random_state=seed)
    return eliminate(X.shape[1], lambda left: forest.fit(X[:, left], y).feature_importances_, lambda n: n // 2)


def lassonet(X, y, groups):
    from lassonet import LassoNetClassifier

    model = LassoNetClassifier(random_state=0, torch_seed=0, verbose=0)
    model.path(X, y)
    return np.argsort(-np.asarray(model.feature_importances_), kind="stable")


def mrmr_selection(X, y, groups):
    from mrmr import mrmr_classif

    return np.array(mrmr_classif(pd.DataFrame(X), pd.Series(y), K=min(25, X.shape[1]), n_jobs=1, show_progress=False))


PEERS = {"extra_trees_rfe": extra_trees_rfe, "lassonet": lassonet, "mrmr-selection": mrmr_selection}


def ranker(name, suite, fold):
    """A function from (X, y, groups) to column numbers, best first."""
    if name in PEERS:
        return PEERS[name]
    selector = METHODS[name].load()()
    if suite == "clinical" and "random_state" in selector.get_params():
        # With one seed for every fold, a random choice would look stable.
        selector.set_params(random_state=fold)
    if METHODS[name].module_name == "neural.chung":
        selector.set_params(steps=10_000)
    if suite == "clinical" and METHODS[name].prescreened and name not in FILTERS:
        # Brute force retrains for every pair, so it gets a shorter list.
        selector = TwoStep(MutualInfo(12 if name == "brute_force" else 50), selector)
    return lambda X, y, groups: selector.fit(X, y, groups).ranking_.argsort()


def fold_results(arguments, method, name):
    """For each seed and fold: the two scores, the CPU seconds, and the best ten features."""
    eight = arguments.suite == "eight"
    data = (
        load(name, arguments.data / "benchmarks" / f"{name}.mat")
        if eight
        else load_clinical(arguments.data / "clinical-tables", name)
    )
    results = []
    for seed in arguments.seeds:
        for fold, held_out in enumerate(published_folds(data, seed)):
            kept = arguments.cache / f"{name}-{method}-{seed}-{fold}.json"
            if not kept.exists():
                training = as_fold(data).rows(~held_out)
                rank, started = ranker(method, arguments.suite, fold), time.process_time()
                order = rank(scale(training.X), training.y, training.groups)
                seconds = time.process_time() - started
                scored = judged(SUITES[arguments.suite], as_fold(data), held_out[None], [order])
                scores = scored.groupby("metric", sort=False)["value"].mean()
                kept.write_text(json.dumps([*scores, seconds, *order[:10].tolist()]))
            results.append(json.loads(kept.read_text()))
    return np.array(results), data[0].shape[1]


def eight(arguments):
    results = {method: [fold_results(arguments, method, name)[0] for name in EIGHT] for method in arguments.methods}
    print_header("Data", *results)
    for index, name in enumerate(EIGHT):
        print_row(name, *("{:.3f} / {:.3f}".format(*each[index][:, :2].mean(axis=0)) for each in results.values()))
    scores = {method: np.array(each)[:, :, :2].mean(axis=2) for method, each in results.items()}
    print_row("Mean", *(f"{each.mean():.4f}" for each in scores.values()))
    by_seed = {method: each.reshape(len(EIGHT), -1, 5).mean(axis=(0, 2)) for method, each in scores.items()}
    print_row("By seed", *(", ".join(f"{mean:.3f}" for mean in each) for each in by_seed.values()))
    print_row("CPU s a fold", *(f"{np.array(each)[:, :, 2].mean():.1f}" for each in results.values()))
    first, *others = scores
    for other in others:
        by_set = (scores[first] - scores[other]).mean(axis=1)
        print(f"{first} − {other}: {by_set.mean():+.4f} ± {stats.sem(by_set):.4f}, ahead on {(by_set > 0).sum()} sets")


def clinical(arguments):
    installed = [peer for peer in ("lassonet", "mrmr-selection") if find_spec(peer.partition("-")[0])]
    print_header("Method", *CLINICAL, "Mean", "Stability", "CPU s a fold")
    for method in arguments.methods or [*METHODS, "extra_trees_rfe", *installed]:
        results = [fold_results(arguments, method, name) for name in CLINICAL]
        scores = [each[:, :2].mean() for each, _ in results]
        steadiness = np.mean([stability(each[:, 3:], width) for each, width in results])
        seconds = np.median([each[:, 2] for each, _ in results], axis=1).mean()
        print_row(
            f"`{method}`",
            *(f"{score:.3f}" for score in (*scores, np.mean(scores))),
            f"{steadiness:.2f}",
            f"{seconds:.2g}",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("suite", choices=["eight", "clinical"])
    parser.add_argument("data", type=Path)
    parser.add_argument("methods", nargs="*")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--cache", type=Path, default=Path("results/benchmarks"))
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    with threadpool_limits(1):
        (eight if arguments.suite == "eight" else clinical)(arguments)
