"""Which figures a study gets."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from speechmarker.report import feature_figures, score_figures
from speechmarker.report.drawing import house_style, rendered
from speechmarker.report.findings import Findings
from speechmarker.report.formats import q_value


def draw_all(findings: Findings) -> dict[str, dict[str, bytes]]:
    """Each image, by figure and suffix."""
    with house_style():
        return {name: rendered(figure) for name, figure in _figures(findings)}


def _figures(findings: Findings) -> Iterator[tuple[str, Figure]]:
    wanted = {
        score_figures.scores_by_size: True,
        score_figures.controls: bool(findings.controls),
        score_figures.confusion: bool(findings.classes),
        score_figures.roc: bool(findings.classes),
        score_figures.calibration: findings.probabilities is not None,
        score_figures.predicted_against_true: not findings.classes,
    }
    yield from ((draw.__name__, draw(findings)) for draw, applies in wanted.items() if applies)

    method, rows, values = findings.rankers[0], findings.training, findings.values
    markers = findings.markers(method)
    yield (
        "selection_frequency",
        feature_figures.selection_frequency(markers.query("selection_frequency > 0").head(15), markers),
    )

    target = (rows["label"] if findings.classes else rows["value"]).rename(findings.config.corpus.target)
    top = findings.top_clusters(method, 10)
    units = [rows["speaker"], rows["label"]]
    by_speaker = values[pd.MultiIndex.from_frame(top[["feature_set", "feature"]])].groupby(units).mean()
    speaker_target = target.groupby(units).first() if findings.classes else target.groupby(units).mean()
    notes = [f"q {'' if q < 0.001 else '= '}{q_value(q)}" for q in top["q_value"]]
    yield "box_plots", feature_figures.box_plots(by_speaker.droplevel(0, axis=1), speaker_target, notes)

    X = values.to_numpy()
    tables = {
        f"All {X.shape[1]:,} features": X,
        f"The {findings.headline_size} selected most": X[:, findings.consensus],
    }
    yield "tsne", feature_figures.tsne(tables, target, findings.config.seed)
    if findings.curves:
        yield "loss_curves", feature_figures.loss_curves(findings.curves)
