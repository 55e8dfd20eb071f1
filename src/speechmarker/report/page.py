"""The report as one HTML file that opens offline."""

import base64
from collections.abc import Mapping
from importlib.metadata import version

import jinja2
import pandas as pd

from speechmarker.report.figures import SPLIT_TITLES
from speechmarker.report.findings import Findings, method_title

_METRIC_TITLES = {"f1": "F1", "auc": "AUC"}


def render_page(findings: Findings, images: Mapping[tuple[str, str], bytes]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": lambda share: f"{share:.0%}",
        "number": _number,
        "count": lambda count: f"{count:,}",
        "q_value": lambda q: "–" if pd.isna(q) else "< 0.001" if q < 0.001 else f"{q:.2g}",
        "method_title": method_title,
        "metric_title": lambda metric: _METRIC_TITLES.get(metric, metric.replace("_", " ").capitalize()),
    }
    return environment.get_template("page.html.jinja").render(
        findings=findings,
        config=findings.config,
        cohort=cohort_table(findings.cohort),
        figures={name: base64.b64encode(image).decode() for (name, suffix), image in images.items() if suffix == "svg"},
        split_titles=SPLIT_TITLES,
        version=version("speechmarker"),
    )


def cohort_table(cohort: pd.DataFrame) -> pd.DataFrame:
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
        for name in covariates:
            is_measure = pd.api.types.is_numeric_dtype(cohort[name]) and cohort[name].nunique() > 2
            column[name.removeprefix("covariate:")] = _by_speaker(rows.groupby("speaker")[name], is_measure)
        columns[(label or "no label") + (f" ({'test' if split else 'train'})" if has_test else "")] = column
    return pd.DataFrame(columns)


def _by_speaker(values: "pd.api.typing.SeriesGroupBy", is_measure: bool) -> str:
    if is_measure:
        means = values.mean()
        return f"{_number(means.mean())} ± {_number(means.std())}"
    counts = values.first().value_counts().sort_index()
    if len(counts) > 8:
        return f"{len(counts)} different values"
    return ", ".join(f"{value if isinstance(value, str) else _number(value)}: {n}" for value, n in counts.items())


def _number(value: float) -> str:
    if pd.isna(value):
        return "–"
    return (f"{value:,.0f}" if 1_000 <= abs(value) < 1e9 else f"{value:.3g}").replace("-", "−")
