"""Which recordings a study leaves out and why, and when so many are lost that it has to stop."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from speechmarker.corpus.manifest import Manifest, check_class_sizes
from speechmarker.errors import InputError, Problems
from speechmarker.features.inspection import Inspection

LEFT_OUT = "left out of every method"
MOST_LOST_SHARE = 0.2
# How far from chance towards a perfect score the transcripts' origin alone may get.
MOST_ORIGIN_GAIN = 0.3
_REASONS_SHOWN = 20


class Finding(NamedTuple):
    recording: str
    problem: str
    action: str
    feature_set: str = ""


def first_findings(manifest: Manifest, inspections: Mapping[str, Inspection], problems: Problems) -> list[Finding]:
    """What can be told before any feature is measured."""
    rows = manifest.included
    findings = []
    first_with_sound: dict[str, str] = {}
    for name, inspection in inspections.items():
        problems.extend(f"{manifest.place(name)}: {error}" for error in inspection.errors)
        findings += [Finding(name, *note) for note in inspection.notes]
        original = first_with_sound.setdefault(inspection.sound, name) if inspection.sound else name
        if original == name:
            continue
        if rows.at[original, "speaker"] != rows.at[name, "speaker"]:
            problems.append(
                f"{manifest.place(name)}: '{name}' is the same audio as '{original}' under another speaker, so it "
                "could be both trained and tested on. Correct the speaker or the file, or exclude one."
            )
        elif rows.at[original, "label"] != rows.at[name, "label"]:
            problems.append(
                f"{manifest.place(name)}: '{name}' is the same audio as '{original}' under another label. "
                "Correct the label or the file, or exclude one."
            )
        else:
            findings.append(Finding(name, f"the same audio as {original}", LEFT_OUT))
    labelled = rows[rows["label"] != ""]
    changing = labelled.index[labelled.groupby("speaker")["label"].transform("nunique") > 1]
    return findings + [
        Finding(name, "its speaker has more than one label", "kept, in the speaker's fold") for name in changing
    ]


def transcript_origins(manifest: Manifest, found: Mapping[str, str | None]) -> pd.Series:
    """What the manifest's `transcriber` says, or else what the transcripts do."""
    stated = manifest.included["transcriber"]
    return stated.where(stated != "", pd.Series(found, dtype="str").reindex(stated.index))


def check_origins(manifest: Manifest, origins: pd.Series) -> None:
    """Refuses a study in which who made a transcript tells the class, both strongly and beyond doubt."""
    rows = manifest.included.assign(origin=origins)
    rows = rows[rows["origin"].notna() & (rows["label"] != "")]
    if rows["origin"].nunique() < 2:
        return
    from scipy.stats import chi2_contingency

    if manifest.values is not None:
        rows["label"] = (manifest.values[rows.index].rank(pct=True) > 0.5).map({True: "high", False: "low"})
    # Each speaker counts once, shared among their recordings.
    speakers = pd.crosstab(
        rows["origin"], rows["label"], 1 / rows.groupby("speaker")["label"].transform("size"), aggfunc="sum"
    )
    speakers, chance = speakers.fillna(0), 1 / len(speakers.columns)
    accuracy = (speakers / speakers.sum()).max(axis=1).sum() * chance
    if (
        accuracy > chance + MOST_ORIGIN_GAIN * (1 - chance)
        and chi2_contingency(speakers, correction=False).pvalue < 0.01
    ):
        counts = pd.crosstab(rows["origin"], rows["label"]).to_string()
        raise InputError(
            f"{manifest.columns.sheet.path}: who made a transcript predicts the target with a balanced accuracy of "
            f"{accuracy:.0%}, so the classifier would learn the transcriber. Transcribe or correct every class alike, "
            f"or use only sets that need no transcript.\n{counts}"
        )


def left_out(findings: list[Finding]) -> list[str]:
    return sorted({finding.recording for finding in findings if finding.action == LEFT_OUT})


def check_losses(manifest: Manifest, findings: list[Finding], n_folds: int) -> None:
    """Recordings do not fail at random, so the rest of a class that lost many no longer stands for it."""
    rows, problems = manifest.included, Problems()
    place = str(manifest.columns.sheet.path)
    lost = pd.Series(rows.index.isin(left_out(findings)), rows.index)
    reasons = {each.recording: each.problem for each in findings if each.action == LEFT_OUT}
    for label, losses in lost[rows["label"] != ""].groupby(rows["label"]):
        if losses.mean() > MOST_LOST_SHARE:
            listed = "".join(f"\n    {name}: {reasons[name]}" for name in losses.index[losses][:_REASONS_SHOWN])
            problems.append(
                f"{place}: {losses.sum()} of the {len(losses)} recordings of the class '{label}' cannot be used, "
                "which is over a fifth. Mend them, drop the set that they lack, or give each a reason under "
                f"'exclude'.{listed}"
            )
    problems.raise_if_any()
    check_class_sizes(rows[~lost], n_folds, f"{place}, without the recordings that cannot be used")


def quality_table(manifest: Manifest, findings: list[Finding]) -> pd.DataFrame:
    excluded = manifest.rows["exclude"][manifest.rows["exclude"] != ""]
    stated = [Finding(name, f"excluded in the manifest: {reason}", LEFT_OUT) for name, reason in excluded.items()]
    table = pd.DataFrame([*stated, *findings], columns=Finding._fields, dtype="str")
    # One row for a problem, however many sets met it.
    table = table.groupby(["recording", "problem", "action"], as_index=False)["feature_set"].agg(" ".join)
    table = table.join(manifest.rows[["speaker", "label"]], on="recording")
    return table[["recording", "speaker", "label", "problem", "feature_set", "action"]]
