"""Importance read from a network's weights or its inputs, as Chung compares them.

`weights` is a list of matrices, inputs × outputs, from the first layer to the last.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from functools import reduce
from typing import Annotated

import numpy as np

from speechmarker.errors import InputError
from speechmarker.parameters import Range
from speechmarker.selection.base import selector
from speechmarker.selection.filters import Filter
from speechmarker.selection.fold import Fold, Ranking

Degrees = Annotated[float, Range(0, 90, includes_low=False)]


def _shares(matrix: np.ndarray, totals: np.ndarray) -> np.ndarray:
    return matrix / np.where(totals == 0, np.inf, totals)


def garson(weights: Sequence[np.ndarray]) -> np.ndarray:
    """Inputs × outputs: Σⱼ (wᵢⱼ / Σₚ wₚⱼ) wⱼₖ, normalised over inputs (Garson 1991). Signs cancel."""
    chained = reduce(np.matmul, [*(_shares(layer, layer.sum(axis=0)) for layer in weights[:-1]), weights[-1]])
    return _shares(chained, chained.sum(axis=0))


def milne(weights: Sequence[np.ndarray]) -> np.ndarray:
    """Inputs × outputs: Garson's measure with absolute values in the denominators (Milne 1995)."""
    layers = [*(_shares(layer, np.abs(layer).sum(axis=0)) for layer in weights[:-1]), weights[-1]]
    return _shares(reduce(np.matmul, layers), reduce(np.matmul, map(np.abs, layers)).sum(axis=0))


def gedeon(weights: Sequence[np.ndarray]) -> np.ndarray:
    """Inputs × outputs: the product over layers of |wᵢⱼ| / Σₚ |wₚⱼ| (Gedeon 1997)."""
    return reduce(np.matmul, [_shares(np.abs(layer), np.abs(layer).sum(axis=0)) for layer in weights])


def angle_measures(vectors: np.ndarray, threshold: float = 15.0) -> tuple[np.ndarray, np.ndarray]:
    """For each row: its mean angle to the others in degrees, and how many of those are under `threshold`.

    Each row is scaled to 0–1 and moved down by a half. Angles are folded into 0–90°.
    """
    lowest = vectors.min(axis=1, keepdims=True)
    centred = _shares(vectors - lowest, np.ptp(vectors, axis=1, keepdims=True)) - 0.5
    unit = centred / np.linalg.norm(centred, axis=1, keepdims=True)
    means, counts = [], []
    for first in range(0, len(unit), 1_024):
        angles = np.degrees(np.arccos(np.abs(unit[first : first + 1_024] @ unit.T).clip(max=1)))
        np.fill_diagonal(angles[:, first:], 0)
        means.append(angles.sum(axis=1) / (len(unit) - 1))
        counts.append((angles < threshold).sum(axis=1) - 1)
    return np.concatenate(means), np.concatenate(counts)


def fewest_near(vectors: np.ndarray, threshold: float) -> np.ndarray:
    """Higher for rows with fewer angles under `threshold`. The mean angle breaks ties."""
    means, counts = angle_measures(vectors, threshold)
    return means / 100 - counts


def agreement(scores: np.ndarray, yardstick: np.ndarray, *, ends: int = 3) -> float:
    """The share of the top and bottom `ends` features by `scores` that `yardstick` puts at the same end."""
    if len(scores) != len(yardstick) or len(scores) < 2 * ends:
        raise InputError(f"agreement needs two equally long lists of at least {2 * ends} scores.")
    ours, theirs = (np.argsort(-np.asarray(each), kind="stable") for each in (scores, yardstick))
    return (len(set(ours[:ends]) & set(theirs[:ends])) + len(set(ours[-ends:]) & set(theirs[-ends:]))) / (2 * ends)


@selector
class PatternAngleMean(Filter):
    """Chung's C: a feature's mean angle to the others, over the samples. It never looks at the target."""

    def _score(self, fold: Fold) -> Ranking:
        return Ranking(angle_measures(fold.X.T)[0])


@selector
class PatternAngleCount(Filter):
    """Chung's I: fewest other features within `threshold` degrees, over the samples. It never looks at the target."""

    _: KW_ONLY
    threshold: Degrees = 15.0

    def _score(self, fold: Fold) -> Ranking:
        return Ranking(fewest_near(fold.X.T, self.threshold))
