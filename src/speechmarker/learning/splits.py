"""Stratified folds that never put a speaker on both sides."""

import numpy as np

from speechmarker.learning.preprocessing import group_means


def speaker_folds(strata: np.ndarray, speakers: np.ndarray, n_folds: int, random: np.random.Generator) -> np.ndarray:
    """The fold, from 0, in which each row is held out.

    Speakers are dealt to the folds in turn, one stratum after another, so that folds differ by at most
    one speaker in each stratum and overall. A speaker with several labels counts under the rarest.
    """
    speaker_of_row = np.unique(speakers, return_inverse=True)[1]
    stratum_of_row = np.unique(strata, return_inverse=True)[1]
    belongs = np.zeros((speaker_of_row.max() + 1, stratum_of_row.max() + 1), dtype=bool)
    belongs[speaker_of_row, stratum_of_row] = True
    stratum = np.where(belongs, belongs.sum(axis=0), np.inf).argmin(axis=1)
    dealt = np.lexsort((random.random(len(stratum)), stratum))
    fold_of_speaker = np.empty(len(dealt), dtype=np.intp)
    fold_of_speaker[dealt] = np.arange(len(dealt)) % n_folds
    return fold_of_speaker[speaker_of_row]


def held_out_masks(y: np.ndarray, speakers: np.ndarray, n_folds: int, n_repeats: int, seed: int) -> np.ndarray:
    """Shape (repeats × folds, rows). More repeats leave the earlier ones as they were.

    If `y` holds floats, it is stratified in bands of one speaker for each fold.
    """
    strata = _strata(y, speakers, n_folds)
    repeats = [
        speaker_folds(strata, speakers, n_folds, np.random.default_rng([seed, repeat])) for repeat in range(n_repeats)
    ]
    return np.concatenate([folds == np.arange(n_folds)[:, None] for folds in repeats])


def drawn_for_test(y: np.ndarray, speakers: np.ndarray, share: float, seed: int, draw: int) -> np.ndarray:
    """True for the rows of a `share` of the speakers, taken evenly from the classes or from along a number."""
    n_speakers = len(np.unique(speakers))
    n_test = max(1, round(share * n_speakers))
    strata = _strata(y, speakers, max(1, n_speakers // n_test))
    places = speaker_folds(strata, speakers, n_speakers, np.random.default_rng([seed, draw, 1]))
    return np.isin(places, ((np.arange(n_test) + 0.5) * n_speakers / n_test).astype(int))


def _strata(y: np.ndarray, speakers: np.ndarray, speakers_a_band: int) -> np.ndarray:
    if y.dtype.kind != "f":
        return y
    speaker = np.unique(speakers, return_inverse=True)[1]
    return (group_means(y, speaker).argsort(kind="stable").argsort() // speakers_a_band)[speaker]
