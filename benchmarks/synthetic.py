"""Problems whose valid features are known. In each, they are the first columns."""

import numpy as np


def xor(n=1024, seed=0):
    """Four classes, each two Gaussians at opposite corners of a cube. Three of ten features are valid."""
    random = np.random.default_rng(seed)
    y = np.arange(n) % 4
    corners = np.array([[1, 1, 1], [1, 1, -1], [1, -1, 1], [1, -1, -1]])
    X = random.standard_normal((n, 10))
    X[:, :3] = X[:, :3] * 0.5**0.5 + corners[y] * random.choice([-1, 1], (n, 1))
    return X, y, 3


def orange_skin(n=1024, seed=0):
    """The positive class is a shell round the negative one. Four of ten features are valid."""
    random = np.random.default_rng(seed)
    y = np.arange(n) % 2
    X = random.standard_normal((n, 10))
    candidates = random.standard_normal((40 * n, 4))
    radius_squared = (candidates**2).sum(axis=1)
    X[y == 1, :4] = candidates[(radius_squared >= 9) & (radius_squared <= 16)][: y.sum()]
    return X, y, 4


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
