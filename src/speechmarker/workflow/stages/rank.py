"""Ranks the features in a batch of training folds."""

import hashlib

import numpy as np
import pandas as pd

from speechmarker.fingerprint import code_digest, digest
from speechmarker.progress import ProgressLog, log
from speechmarker.selection.base import Selector
from speechmarker.selection.fold import Fold, Ranking
from speechmarker.storage import Store, write_parquet
from speechmarker.workflow import paths
from speechmarker.workflow.analysis_data import AnalysisData
from speechmarker.workflow.selectors import build_selector
from speechmarker.workflow.study import Study

# Folds are copied out of the cohort's table this many bytes at a time.
_BYTES_AT_ONCE = 2**30


def run(study: Study, method: str, batch: str, batches: str) -> None:
    data, store = AnalysisData(study.root), Store(paths.STORE)
    selector = build_selector(study.config, study.rankers[method])
    places = list(data.held_out.index[int(batch) :: int(batches)])
    recipe = _recipe(selector)
    keys = {place: digest(recipe, _content(data.training_fold(*place))) for place in places}
    done = {place: Ranking(stored.pop("scores"), stored) for place, key in keys.items() if (stored := store.get(key))}
    waiting = [place for place in places if place not in done]

    task = f"{method}, batch {int(batch) + 1} of {batches}"
    progress = ProgressLog(task, len(waiting))
    at_once = max(1, _BYTES_AT_ONCE // data.cohort.X.nbytes) if selector.gains_from_batches() else 1
    for first in range(0, len(waiting), at_once):
        chunk = waiting[first : first + at_once]
        rankings = selector.rank_folds([data.training_fold(*place) for place in chunk], progress)
        for place, ranking in zip(chunk, rankings, strict=True):
            done[place] = ranking
            store.put(keys[place], scores=ranking.scores, **ranking.curves)
    log.info("%s: ranked %d, reused %d", task, len(waiting), len(places) - len(waiting))

    tables = [_ordered(data, repeat, fold, done[repeat, fold]) for repeat, fold in places]
    curves = [{name: _thinned(curve) for name, curve in done[place].curves.items()} for place in places]
    path = study.path(paths.RANKING_BATCH, method=method, batch=batch, batches=batches)
    write_parquet(path, pd.concat(tables), curves=curves)


def _thinned(curve: np.ndarray) -> list[float]:
    return [round(float(part.mean()), 5) for part in np.array_split(curve, min(100, len(curve)))]


def _recipe(selector: Selector) -> str:
    settings = selector.get_params()
    steps = [selector, *(value for value in settings.values() if isinstance(value, Selector))]
    plain = {name: value for name, value in settings.items() if not isinstance(value, Selector)}
    return digest(plain, [(type(step).__name__, code_digest(type(step).__module__)) for step in steps])


def _content(fold: Fold) -> str:
    arrays = (np.ascontiguousarray(array) for array in (fold.X, fold.y, fold.speakers(), fold.feature_sets))
    return digest(fold.X.shape, fold.classes, fold.seed, [hashlib.sha256(array.data).hexdigest() for array in arrays])


def _ordered(data: AnalysisData, repeat: int, fold: int, ranking: Ranking) -> pd.DataFrame:
    order = ranking.order
    names = data.features.iloc[order]
    return pd.DataFrame(
        {
            "repeat": repeat,
            "fold": fold,
            "rank": np.arange(1, len(order) + 1),
            "feature_set": names["feature_set"],
            "feature": names["feature"],
            "score": ranking.scores[order],
        }
    )
