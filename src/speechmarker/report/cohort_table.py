"""The table that describes the cohort."""

import pandas as pd

from speechmarker.report.formats import number


def cohort_table(cohort: pd.DataFrame, target: str) -> pd.DataFrame:
    """A column for each class (and split, if there is a test split), as text."""
    covariates = [name for name in cohort if name.startswith("covariate:")]
    has_test = (cohort["split"] == "test").any()
    columns = {}
    for (split, label), everyone in cohort.groupby([cohort["split"] == "test", "label"]):
        rows = everyone[everyone["used"]]
        column = {
            "Speakers": f"{rows['speaker'].nunique():,}",
            "Recordings": f"{len(rows):,}",
            "Recordings left out": f"{len(everyone) - len(rows):,}",
        }
        if cohort["seconds"].notna().any():
            column["Minutes of audio"] = f"{rows['seconds'].sum() / 60:,.1f}"
        if cohort["value"].notna().any() and label:
            column[target] = _by_speaker(rows.groupby("speaker")["value"], is_measure=True)
        for origin in sorted(cohort["origin"].dropna().unique()):
            column[f"Transcripts: {origin}"] = f"{(rows['origin'] == origin).sum():,}"
        for name in covariates:
            is_measure = pd.api.types.is_numeric_dtype(cohort[name]) and cohort[name].nunique() > 2
            column[name.removeprefix("covariate:")] = _by_speaker(rows.groupby("speaker")[name], is_measure)
        columns[(label or "no label") + (f" ({'test' if split else 'train'})" if has_test else "")] = column
    return pd.DataFrame(columns).fillna("–").rename_axis("").reset_index()


def _by_speaker(values: pd.api.typing.SeriesGroupBy, is_measure: bool) -> str:
    if is_measure:
        means = values.mean()
        return f"{number(means.mean())} ± {number(means.std())}"
    counts = values.first().value_counts().sort_index()
    if len(counts) > 8:
        return f"{len(counts)} different values"
    return ", ".join(f"{value if isinstance(value, str) else number(value)}: {n}" for value, n in counts.items())
