"""A user's own table of features, checked for columns that would give the answer away."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from speechmarker.config import Corpus
from speechmarker.corpus.identity import identify
from speechmarker.corpus.manifest import Manifest
from speechmarker.corpus.roles import Columns, read_columns
from speechmarker.corpus.source import Source
from speechmarker.errors import InputError, Problems, some_of, suggestion

_IDENTIFIER = re.compile(
    r"(^|_)(id|idx)$|^(index|row|no|nr|(subject|patient|participant|record|case)(_(no|nr|num|number))?)$"
)
_CLINICAL = re.compile(r"(^|_)(mmse|moca|updrs|cdr|cdrsb|adas|hoehn|diagnosis|dx|label)(_|\d|$)")
_NOT_A_FEATURE = "Add it to corpus.ignore or corpus.covariates"


def read_feature_table(corpus: Corpus, manifest: Manifest, reserved: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each recording in the study, all null if the table lacks it. Infinities are left in."""
    assert corpus.table
    columns = read_columns(corpus.table, corpus) if corpus.has_recordings else manifest.columns
    sheet, problems = columns.sheet, Problems()
    positions = _joined(columns, manifest, corpus) if corpus.has_recordings else manifest.included["position"]
    for key, names in (("ignore", corpus.ignore), ("confirmed_features", corpus.confirmed_features)):
        problems.extend(
            f"{sheet.path}: has no column '{name}', which is in corpus.{key}. {suggestion(name, sheet.cells)}"
            for name in names
            if not (sheet.find(name) or manifest.columns.sheet.find(name))
        )
    rows = manifest.included.loc[positions.index]
    confirmed = set(map(sheet.find, corpus.confirmed_features))
    target = rows["label"].where(rows["label"] != "") if manifest.values is None else manifest.values[rows.index]
    labels, speakers = pd.factorize(target)[0], pd.factorize(rows["speaker"])[0]
    features = {}
    taken = {sheet.find(corpus.columns.get(name, name)) for name in reserved}
    candidates = [name for name in columns.others if name not in taken]
    for name in candidates:
        try:
            values = sheet.numbers(name)
        except InputError as error:
            cure = (
                ""
                if "corpus.decimal" in str(error)
                else f" Correct it, or if the column is no feature: {_NOT_A_FEATURE.lower()}."
            )
            problems.append(f"{error}{cure}")
            continue
        features[name] = values[positions]
        if name not in confirmed and (reason := _suspicion(name, values, features[name], labels, speakers)):
            problems.append(
                f"{sheet.path}: the column '{name}' {reason}. {_NOT_A_FEATURE}; or, if it really is a feature, "
                "to corpus.confirmed_features."
            )
    if not candidates:
        problems.append(f"{sheet.path}: has no columns of features. Add some.")
    problems.raise_if_any()
    table = pd.DataFrame(np.column_stack(list(features.values())), index=positions.index, columns=list(features))
    _check_copied_rows(table, rows["speaker"], positions, columns)
    return table.reindex(manifest.included.index)


def _joined(columns: Columns, manifest: Manifest, corpus: Corpus) -> pd.Series:
    """For each of the manifest's recordings that the table has, its position there."""
    sheet = columns.sheet
    if "recording" not in columns.roles:
        raise InputError(f"{sheet.path}: needs a 'recording' column, to be joined to {manifest.columns.sheet.path}.")
    names = columns.text("recording")
    if "speaker" in columns.roles:
        problems = Problems()
        names = identify(columns, [Source()] * len(names), [True] * len(names), corpus, problems)[0]
        problems.raise_if_any()
    positions = pd.Series(range(len(names)), index=pd.Index(names, name="recording"))
    if positions.index.has_duplicates:
        repeated = some_of(positions.index[positions.index.duplicated()].unique())
        raise InputError(f"{sheet.path}: has several rows for the recordings {repeated}. Keep one of each.")
    shared = manifest.included.index.intersection(positions.index)
    if shared.empty:
        raise InputError(
            f"{sheet.path}: none of its recordings ({some_of(names, 3)}) is in the manifest, which has "
            f"{some_of(manifest.rows.index, 3)}. Name them alike."
        )
    return positions[shared]


def _suspicion(name: str, whole: np.ndarray, used: np.ndarray, labels: np.ndarray, speakers: np.ndarray) -> str:
    words = re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=ID|Id)", "_", name)).strip("_").casefold()
    if _CLINICAL.search(words):
        return "looks like a clinical score, which would give the diagnosis away"
    if not np.isfinite(whole).any() or (whole[np.isfinite(whole)] % 1).any():
        return ""
    if _IDENTIFIER.search(words) or (len(whole) > 5 and (np.diff(whole) == 1).all()):
        return "looks like an identifier or a row number, which often follows the class"
    for codes, what in ((labels, "the target"), (speakers, "the speaker")):
        known = np.isfinite(used) & (codes >= 0)
        n_codes = len(np.unique(codes[known]))
        n_pairs = len(np.unique(used[known] + 1j * codes[known]))
        if known.sum() >= 2 * n_codes > 2 and len(np.unique(used[known])) == n_codes == n_pairs:
            return f"is only {what} under other names"
    return ""


def _check_copied_rows(table: pd.DataFrame, speakers: pd.Series, positions: pd.Series, columns: Columns) -> None:
    values = table.to_numpy()
    # Rows of counts can be equal by chance. Rows with several fractions cannot.
    detailed = np.flatnonzero((np.where(np.isfinite(values), values, 0) % 1 != 0).sum(axis=1) >= 5)
    first_with: dict[bytes, int] = {}
    problems = Problems()
    for row in detailed.tolist():
        first = first_with.setdefault(values[row].tobytes(), row)
        if speakers.iloc[first] != speakers.iloc[row]:
            problems.append(
                f"{columns.sheet.place(positions.iloc[row])}: has the same features as row "
                f"{columns.sheet.row_numbers[positions.iloc[first]]} under another speaker, so it could be both "
                "trained and tested on. Correct the speaker, or exclude one."
            )
    problems.raise_if_any()
