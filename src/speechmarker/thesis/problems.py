"""The two generated problems. Their valid features are the first columns."""

import numpy as np


def xor(n: int = 1024, seed: int = 0) -> tuple[np.ndarray, np.ndarray, int]:
    """Four classes, each two Gaussians at opposite corners of a cube. Three of ten features are valid."""
    random = np.random.default_rng(seed)
    y = np.arange(n) % 4
    corners = np.array([[1, 1, 1], [1, 1, -1], [1, -1, 1], [1, -1, -1]])
    X = random.standard_normal((n, 10))
    X[:, :3] = X[:, :3] * 0.5**0.5 + corners[y] * random.choice([-1, 1], (n, 1))
    return X, y, 3


def orange_skin(n: int = 1024, seed: int = 0) -> tuple[np.ndarray, np.ndarray, int]:
    """The positive class is a shell round the negative one. Four of ten features are valid."""
    random = np.random.default_rng(seed)
    y = np.arange(n) % 2
    X = random.standard_normal((n, 10))
    candidates = random.standard_normal((40 * n, 4))
    radius_squared = (candidates**2).sum(axis=1)
    X[y == 1, :4] = candidates[(radius_squared >= 9) & (radius_squared <= 16)][: y.sum()]
    return X, y, 4


PROBLEMS = {"XOR": xor, "orange-skin": orange_skin}
