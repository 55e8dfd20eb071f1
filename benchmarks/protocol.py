"""The thesis's benchmark protocol, and the plain methods that set the bar.

Five stratified folds. In each, the training part is standardised and ranked; then 1-NN and a linear SVM are scored
by balanced accuracy on the best 10, 20, …, 100 features, and the scores averaged.
"""

import warnings
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from scipy.spatial.distance import cdist
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from speechmarker.selection.elimination import eliminate

SIZES = range(10, 101, 10)
BENCHMARKS = ("ALLAML", "Prostate-GE", "leukemia", "GLIOMA", "colon", "lymphoma", "madelon", "Isolet")


def load_benchmark(folder, name):
    contents = loadmat(Path(folder) / f"{name}.mat")
    return contents["X"].astype(float), np.unique(contents["Y"].ravel(), return_inverse=True)[1], None


def standardised_folds(X, y, groups, seed):
    """For each fold: (X, y, groups) to train on, and (X, y) to score."""
    splitter = (StratifiedKFold if groups is None else StratifiedGroupKFold)(5, shuffle=True, random_state=seed)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        splits = list(splitter.split(X, y, groups))
    for train, test in splits:
        scaled = StandardScaler().fit(X[train]).transform(X)
        yield (scaled[train], y[train], None if groups is None else groups[train]), (scaled[test], y[test])


def score_order(order, training, testing, sizes=SIZES):
    """The mean over sizes for 1-NN, and for the linear SVM."""
    (X, y, _), (X_test, y_test) = training, testing
    scores = []
    for size in sizes:
        train, test = X[:, order[:size]], X_test[:, order[:size]]
        nearest = y[cdist(test, train).argmin(axis=1)]
        by_svm = SVC(kernel="precomputed").fit(train @ train.T, y).predict(test @ train.T)
        scores.append([balanced_accuracy(y_test, predicted) for predicted in (nearest, by_svm)])
    return np.mean(scores, axis=0)


def balanced_accuracy(truth, predicted):
    return np.mean([(predicted[truth == label] == label).mean() for label in np.unique(truth)])


def extra_trees_rfe(X, y, groups=None, seed=0):
    """Halves the features at each step, with 100 of scikit-learn's class-balanced trees."""
    forest = ExtraTreesClassifier(100, class_weight="balanced", random_state=seed)
    return eliminate(X.shape[1], lambda left: forest.fit(X[:, left], y).feature_importances_, lambda n: n // 2)
