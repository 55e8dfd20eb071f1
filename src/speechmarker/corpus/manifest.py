"""The manifest: a row for each recording, checked as far as can be without opening one."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from speechmarker.config import Corpus
from speechmarker.corpus.identity import identify
from speechmarker.corpus.labels import label_key, positive_class, unify_spellings
from speechmarker.corpus.numbers import MISSING, readings
from speechmarker.corpus.roles import Columns, check_columns, read_columns
from speechmarker.corpus.source import Source
from speechmarker.errors import InputError, Problems, some_of, suggestion

MOST_CLASSES = 50
NUMERIC_LABEL = "(all)"
_SPLITS = {"": "train", "train": "train", "training": "train", "test": "test", "testing": "test"}
_NOT_EXCLUDED = (MISSING - {"missing", "?"}) | {"0", "false", "n", "no"}


@dataclass(frozen=True)
class Manifest:
    """Rows are indexed and sorted by recording, so that the order of the user's file changes nothing.

    Attributes
    ----------
    rows : `speaker`, `label`, `split`, `task`, `transcriber`, `exclude` (each may be empty) and `position`
    covariates : numbers where a column holds them, else text
    sources : those of the recordings that are not excluded
    values : the target, if it is a number. `label` then only says whether a row has one.
    """

    columns: Columns
    rows: pd.DataFrame
    covariates: pd.DataFrame
    sources: dict[str, Source]
    positive: str | None
    values: pd.Series | None = None

    @cached_property
    def included(self) -> pd.DataFrame:
        return self.rows[self.rows["exclude"] == ""]

    def place(self, recording: str) -> str:
        return self.columns.sheet.place(self.rows.at[recording, "position"])


def read_manifest(corpus: Corpus, problems: Problems, *, labels_optional: bool = False) -> Manifest:
    """Notes what is wrong in `problems`, and raises `InputError` only if it cannot go on.

    With `labels_optional`, a training row that lacks the target is excluded, and is no fault.
    """
    columns = read_columns(corpus.recordings if corpus.has_recordings else corpus.table, corpus)
    check_columns(columns, corpus, problems)
    reasons = ["" if label_key(reason) in _NOT_EXCLUDED else reason for reason in columns.text("exclude")]
    chosen, labels = _chosen(columns, corpus, problems), unify_spellings(columns.text("target"))
    included = [not reason and wanted for reason, wanted in zip(reasons, chosen, strict=True)]
    values = _numeric_target(columns, corpus, labels, problems)
    if values is not None:
        labels = ["" if np.isnan(value) else NUMERIC_LABEL for value in values]
    sources = _sources(columns, included, corpus, problems) if corpus.has_recordings else [Source()] * len(included)
    recordings, speakers = identify(columns, sources, included, corpus, problems)
    index = pd.Index(recordings, name="recording")
    rows = pd.DataFrame(
        {
            "speaker": speakers,
            "label": labels,
            "split": _splits(columns, included, problems),
            "task": unify_spellings(columns.text("task")),
            "transcriber": unify_spellings(columns.text("transcriber")),
            "exclude": reasons,
            "position": range(len(index)),
        },
        index=index,
    )[chosen].sort_index()
    if labels_optional:
        lacking = (rows["label"] == "") & (rows["split"] == "train") & (rows["exclude"] == "")
        rows.loc[lacking, "exclude"] = f"it has no {corpus.target}"
    covariates = {name: _covariate(columns, column, problems) for name, column in columns.covariates.items()}
    used = rows[rows["exclude"] == ""]
    positive = None
    if "target" in columns.roles:
        _check_labels(columns, used, problems)
    if "target" in columns.roles and values is None:
        with problems.collect(str(columns.sheet.path)):
            positive = positive_class(sorted(set(used["label"]) - {""}), corpus.positive)
    by_recording = {recording: sources[position] for recording, position in used["position"].items()}
    described = pd.DataFrame(covariates, index=range(len(index))).iloc[rows["position"]].set_axis(rows.index)
    numbers = None if values is None else pd.Series(values[rows["position"]], rows.index)
    return Manifest(columns, rows, described, by_recording, positive, numbers)


def _chosen(columns: Columns, corpus: Corpus, problems: Problems) -> list[bool]:
    sheet = columns.sheet
    chosen = np.ones(len(sheet.row_numbers), dtype=bool)
    for name, wanted in corpus.only.items():
        if column := sheet.find(corpus.columns.get(name, name)):
            cells = sheet.text(column)
            keys = [label_key(cell) for cell in cells]
            chosen &= np.isin(keys, [label_key(value) for value in wanted])
            problems.extend(
                f"{sheet.path}: no row has the {column} '{value}', which is in `only`. {suggestion(value, set(cells))}"
                for value in wanted
                if label_key(value) not in keys
            )
    return chosen.tolist()


def _numeric_target(columns: Columns, corpus: Corpus, labels: list[str], problems: Problems) -> np.ndarray | None:
    if "target" not in columns.roles or corpus.target_type == "classes":
        return None
    if corpus.target_type == "auto" and not _mostly_numbers(labels, more_than=10):
        return None
    values = np.zeros(len(labels))
    with problems.collect():
        values = columns.sheet.numbers(columns.roles["target"])
        if np.isinf(values).any() or len(set(labels) - {""}) < 2:
            raise InputError(f"{columns.sheet.path}: {corpus.target} must be finite numbers that are not all the same.")
    return values


def check_class_sizes(rows: pd.DataFrame, n_folds: int, place: str) -> None:
    """Every class must have a training speaker to hold out in each fold."""
    labelled = rows[rows["label"] != ""]
    classes = sorted(set(labelled["label"]))
    if classes == [NUMERIC_LABEL]:
        if (count := labelled.loc[labelled["split"] == "train", "speaker"].nunique()) < 2 * n_folds:
            raise InputError(f"{place}: has {count} training speaker(s), under two a fold. Lower evaluation.folds.")
        return
    if len(classes) > MOST_CLASSES:
        raise InputError(f"{place}: the target has {len(classes)} different values. Name a column of classes.")
    if len(classes) < 2:
        raise InputError(f"{place}: the target needs two or more classes, and has {some_of(classes) or 'none'}.")
    speakers = labelled[labelled["split"] == "train"].groupby("label")["speaker"].nunique()
    if len(classes) > 4 and all(map(readings, classes)) and (speakers < n_folds).mean() > 0.5:
        raise InputError(
            f"{place}: the target has {len(classes)} different numbers, most with too few speakers to be a class. "
            "If it is a measure, set corpus.target_type to numeric."
        )
    Problems(
        f"{place}: the class '{label}' has {count} training speaker(s), fewer than the {n_folds} folds. "
        "Correct its spelling, merge or exclude it, or lower evaluation.folds."
        for label, count in speakers.reindex(classes, fill_value=0).items()
        if count < n_folds
    ).raise_if_any()


def check_sites(rows: pd.DataFrame, sites: pd.Series, place: str) -> None:
    """Each site must be able to be held out."""
    rows = rows[rows["split"] == "train"].assign(site=sites)
    problems, by_speaker = Problems(), rows.groupby("speaker")["site"].nunique()
    if rows["site"].isna().any():
        problems.append(f"{place}: {some_of(rows.index[rows['site'].isna()])} have no {sites.name}. Fill it in.")
    if (by_speaker > 1).any():
        problems.append(
            f"{place}: {some_of(by_speaker.index[by_speaker > 1])} are at several sites, and so would be both trained "
            "and tested on. Give each speaker one."
        )
    problems.extend(
        f"{place}: the class '{label}' is at only one site, so it cannot be learnt without that one. "
        "Remove evaluation.site."
        for label, count in rows.groupby("label")["site"].nunique().items()
        if count < 2
    )
    problems.raise_if_any()


def _check_labels(columns: Columns, used: pd.DataFrame, problems: Problems) -> None:
    sheet = columns.sheet
    problems.extend(
        f"{sheet.place(position)}: has no {columns.roles['target']}. Fill it in, give a reason under 'exclude', "
        "or put 'test' under 'split' to have it predicted."
        for position in sorted(used.loc[(used["label"] == "") & (used["split"] == "train"), "position"])
    )
    training, testing = (set(used.loc[used["split"] == split, "speaker"]) for split in ("train", "test"))
    problems.extend(
        f"{sheet.path}: the speaker '{speaker}' is in both train and test, which would flatter the test score. "
        "Put all their rows on one side."
        for speaker in sorted(training & testing - {""})
    )


def _splits(columns: Columns, included: list[bool], problems: Problems) -> list[str]:
    given = [split.casefold() for split in columns.text("split")]
    # Beside rows marked `test`, a blank means `train`. Beside rows marked `train`, it could mean either.
    unclear = {""} if any(split.startswith("train") for split in given) else set()
    for index, split in enumerate(given):
        if included[index] and (split not in _SPLITS or split in unclear):
            problems.append(f"{columns.sheet.place(index)}: split is '{split}'. Make it 'train' or 'test'.")
    return [_SPLITS.get(split, "train") for split in given]


def _covariate(columns: Columns, column: str, problems: Problems) -> np.ndarray | list[str | None]:
    try:
        numbers = columns.sheet.numbers(column)
        return np.where(np.isinf(numbers), np.nan, numbers)
    except InputError as error:
        values = unify_spellings(columns.sheet.text(column))
        # One cell such as "90+" would otherwise turn every age into a category of its own.
        if _mostly_numbers(values, more_than=4):
            problems.append(f"{error} Correct it, as the rest of the column is numbers.")
        return [value or None for value in values]


def _mostly_numbers(cells: list[str], more_than: int) -> bool:
    distinct = set(cells) - {""}
    n_numbers = sum(bool(readings(cell)) for cell in distinct)
    return n_numbers > more_than and n_numbers >= 0.8 * len(distinct)


def _sources(columns: Columns, included: list[bool], corpus: Corpus, problems: Problems) -> list[Source]:
    sheet = columns.sheet
    if not columns.roles.keys() & {"audio", "transcript", "text"}:
        problems.append(
            f"{sheet.path}: has no 'audio', 'transcript' or 'text' column. Add one, or say which it is under "
            f"corpus.columns. The columns are: {some_of(sheet.cells)}."
        )
    numbers = {role: np.full(len(included), np.nan) for role in ("start", "end", "channel")}
    for role in numbers.keys() & columns.roles.keys():
        with problems.collect():
            numbers[role] = sheet.numbers(columns.roles[role])
    cells = zip(*map(columns.text, ("audio", "transcript", "text", "participant", "segmentation")), strict=True)
    sources, folder = [], corpus.root.expanduser() if corpus.root else sheet.path.parent
    for index, (audio, transcript, text, participant, segmentation) in enumerate(cells):
        start, end, channel = (None if np.isnan(each[index]) else float(each[index]) for each in numbers.values())
        source = Source(
            audio=_file(folder, audio),
            start=start,
            end=end,
            channel=None if channel is None else int(channel) if channel.is_integer() else 0,
            transcript=_file(folder, transcript),
            text=text or None,
            participant=participant or corpus.participant,
            segmentation=_file(folder, segmentation),
        )
        sources.append(source)
        if included[index]:
            problems.extend(f"{sheet.place(index)}: {fault}" for fault in source.faults())
    files = [file for source in sources for file in source.files]
    if len(files) > 1 and not any(file.exists() for file in files):
        problems.insert(0, f"{sheet.path}: none of its files is under {folder}/. Set corpus.root to their folder.")
    return sources


def _file(folder: Path, cell: str) -> Path | None:
    if cell.casefold() in MISSING:
        return None
    return folder / os.path.expanduser(cell.replace("\\", "/").replace("\0", ""))  # noqa: PTH111
