"""Problems whose valid features are known. In each, they are the first columns."""

import numpy as np


def shifted(n=97, d=50, n_valid=5, shift=1.0, seed=0):
    """Two classes whose means differ by `shift` in the valid features."""
    y = np.arange(n) % 2
    X = np.random.default_rng(seed).standard_normal((n, d))
    X[:, :n_valid] += shift * y[:, None]
    return X, y, n_valid


def cohort(class_sizes=(30, 30), takes=3, d=200, n_valid=0, shift=1.0, within=0.5, seed=0):
    """Speakers with several recordings each, more alike than those of different speakers."""
    random = np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(class_sizes)), class_sizes)
    means = random.standard_normal((len(labels), d))
    means[:, :n_valid] += shift * labels[:, None]
    speakers = np.repeat(np.arange(len(labels)), takes)
    return means[speakers] + within * random.standard_normal((len(speakers), d)), labels[speakers], speakers
