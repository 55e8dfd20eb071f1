"""The report as one HTML file that opens offline."""

import base64
import re
from collections.abc import Callable, Mapping
from importlib.metadata import version

import jinja2
import numpy as np

from speechmarker.report import formats
from speechmarker.report.findings import SPLIT_TITLES, Findings, method_title, metric_title
from speechmarker.report.methods import methods_paragraph


def templates(package: str) -> jinja2.Environment:
    """Those of `package`, and the report's own. Everything put into them is escaped."""
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(each, ".") for each in (package, "speechmarker.report")]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": lambda share: f"{share:.0%}",
        "number": formats.number,
        "two_places": formats.two_places,
        "count": lambda count: f"{count:,}",
        "q_value": formats.q_value,
        "method_title": method_title,
        "metric_title": metric_title,
        "base64": lambda image: base64.b64encode(image).decode(),
    }
    return environment


def render_page(findings: Findings, images: Mapping[str, Mapping[str, bytes]]) -> str:
    environment = templates("speechmarker.report")
    environment.filters["score"] = environment.filters["percent"] if findings.classes else formats.two_places
    environment.filters["named"] = _renaming(findings) if findings.config.report.identifiers == "replace" else str
    paragraph, references = methods_paragraph(findings)
    return environment.get_template("page.html.jinja").render(
        findings=findings,
        config=findings.config,
        images=images,
        paragraph=paragraph,
        references=references,
        split_titles=SPLIT_TITLES,
        version=version("speechmarker"),
    )


def _renaming(findings: Findings) -> Callable[[str], str]:
    """Gives speakers and recordings new numbers in no telling order, also where a problem names a recording."""
    cohort, random = findings.cohort, np.random.default_rng(findings.config.seed)
    speakers = {name: f"speaker {n + 1}" for n, name in enumerate(random.permutation(cohort["speaker"].unique()))}
    takes = cohort.groupby("speaker").cumcount() + 1
    names = {name: f"{speakers[speaker]}, recording {takes[name]}" for name, speaker in cohort["speaker"].items()}

    def renamed(text: str) -> str:
        # The reason for an exclusion is the user's own text, and may name someone.
        text = re.sub(r"(?s)^(excluded in the manifest).*", r"\1", text)
        return names.get(text) or re.sub(r"(?s)(?<=^the same audio as ).*", lambda name: names[name[0]], text)

    return renamed
