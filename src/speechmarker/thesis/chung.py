"""Chung's comparison: each measure's order of the features, and how far it agrees with brute force."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from speechmarker.errors import InputError
from speechmarker.progress import ProgressLog
from speechmarker.selection.fold import Fold, Standardised
from speechmarker.selection.neural import chung
from speechmarker.selection.neural.backend import Backend
from speechmarker.selection.weight_measures import PatternAngleCount, PatternAngleMean, agreement
from speechmarker.thesis.experiments import shortened, shortfall

FEWEST_FEATURES, MOST_FEATURES = 6, 30
_OF_WEIGHTS = {
    "G": chung.Garson,
    "M": chung.Milne,
    "Q": chung.Gedeon,
    "W": chung.WeightAngleCount,
    "U": chung.WeightAngleMean,
}


def _networks(share: float, seed: int) -> tuple[chung.BruteForce, chung.PlainNetworkRanker]:
    brute_force, plain = (
        kind(steps=shortened(kind.steps, share), class_weight=None, device="cpu", random_state=seed, max_hours=1e6)
        for kind in (chung.BruteForce, chung.PlainNetworkRanker)
    )
    assert isinstance(brute_force, chung.BruteForce)
    return brute_force, plain


def estimated_seconds(shape: tuple[int, int], share: float) -> float:
    return sum(each.estimated_seconds(*shape) for each in _networks(share, 0))


def compare(
    task: str, fold: Fold, names: Sequence[str], share: float, seed: int
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A row for each measure, with its `agreement` and its features from the best down; and the notes."""
    fold, kept, _ = Standardised.of(fold)
    names = [names[column] for column in kept]
    if not FEWEST_FEATURES <= len(names) <= MOST_FEATURES:
        raise InputError(
            f"Chung's tables need {FEWEST_FEATURES} to {MOST_FEATURES} features that vary, and there are "
            f"{len(names):,}. List some under thesis.chung."
        )
    (brute_force, plain), progress = _networks(share, seed), ProgressLog(task, 2)
    scores = {"B": brute_force.rank_folds([fold], progress)[0].scores}
    # One network serves every measure of its weights.
    with (backend := Backend.named("cpu")).training():
        trainer = plain.trainer([fold], backend)
        assert isinstance(trainer, chung.PlainTrainer)
        trainer.train(progress)
        [(weights, error)] = trainer.best_networks()
    scores |= {letter: kind().measure(weights, error) for letter, kind in _OF_WEIGHTS.items()}
    for letter, kind in (("I", PatternAngleCount), ("C", PatternAngleMean)):
        scores[letter] = kind(speaker_means=False).rank_folds([fold])[0].scores
    rows = [
        (letter, agreement(each, scores["B"]), *np.array(names)[np.argsort(-each, kind="stable")])
        for letter, each in scores.items()
    ]
    columns = ["measure", "agreement", *(f"rank {place + 1}" for place in range(len(names)))]
    return pd.DataFrame(rows, columns=columns), {"note": shortfall(plain.steps, type(plain).steps, "epochs")}
