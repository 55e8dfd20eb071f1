"""Ranking many folds, training only on those that the store lacks."""

import hashlib
from collections.abc import Callable, Sequence
from itertools import batched

import numpy as np

from speechmarker.fingerprint import code_digest, digest
from speechmarker.progress import ProgressLog, log
from speechmarker.selection.base import Selector
from speechmarker.selection.fold import Fold, Ranking
from speechmarker.storage import Store
from speechmarker.workflow import paths

# Folds are copied out of the cohort's table this many bytes at a time.
_BYTES_AT_ONCE = 2**30


def rank_with_store(task: str, selector: Selector, folds: Sequence[Callable[[], Fold]]) -> list[Ranking]:
    """Each fold is made when it is needed, since hundreds of them would not fit in memory."""
    store, recipe = Store(paths.STORE), _recipe(selector)
    keys = [digest(recipe, _content(make())) for make in folds]
    done = {key: Ranking(stored.pop("scores"), stored) for key in keys if (stored := store.get(key))}
    waiting = [(key, make) for key, make in zip(keys, folds, strict=True) if key not in done]
    progress = ProgressLog(task, len(waiting))
    at_once = max(1, _BYTES_AT_ONCE // folds[0]().X.nbytes) if waiting and selector.gains_from_batches() else 1
    for chunk in batched(waiting, at_once, strict=False):
        for (key, _), ranking in zip(chunk, selector.rank_folds([make() for _, make in chunk], progress), strict=True):
            done[key] = ranking
            store.put(key, scores=ranking.scores, **ranking.curves)
    log.info("%s: ranked %d, reused %d", task, len(waiting), len(keys) - len(waiting))
    return [done[key] for key in keys]


def _recipe(selector: Selector) -> str:
    settings = selector.get_params()
    steps = [selector, *(value for value in settings.values() if isinstance(value, Selector))]
    plain = {name: value for name, value in settings.items() if not isinstance(value, Selector)}
    return digest(plain, [(type(step).__name__, code_digest(type(step).__module__)) for step in steps])


def _content(fold: Fold) -> str:
    parts = (part for part in (fold.X, fold.y, fold.speakers(), fold.feature_sets) if part is not None)
    digests = [hashlib.sha256(np.ascontiguousarray(part).data).hexdigest() for part in parts]
    return digest(fold.X.shape, fold.classes, fold.seed, digests)
