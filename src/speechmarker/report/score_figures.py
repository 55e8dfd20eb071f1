"""Figures of how well the target was predicted."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from sklearn.metrics import roc_curve

from speechmarker.report.drawing import colour, panels, shortened
from speechmarker.report.findings import SPLIT_TITLES, Findings, method_title, metric_title


def scores_by_size(findings: Findings) -> Figure:
    figure, grid = panels(len(findings.scored_splits), 3.2, sharey=True)
    for axes, split in zip(grid, findings.scored_splits, strict=True):
        scores = findings.by_size(split)
        for index, method in enumerate(dict.fromkeys([*findings.rankers, "random"])):
            rows, ink = scores[scores["method"] == method], "grey" if method == "random" else colour(index)
            axes.plot(rows["n_features"], rows["value"], "o-", color=ink, markersize=4, label=method_title(method))
            if index == 0:
                axes.fill_between(rows["n_features"], rows["ci_low"], rows["ci_high"], color=ink, alpha=0.12, lw=0)
        everything = findings.score("all_features", split)["value"]
        axes.axhline(everything, color="black", linestyle="--", linewidth=1, label=method_title("all_features"))
        axes.axhline(findings.chance, color="black", linestyle=":", linewidth=1, label="chance")
        axes.set(xlabel="Features selected", title=SPLIT_TITLES[split])
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    if findings.classes:
        grid[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    grid[0].set(ylabel=metric_title(findings.metric), ylim=(None, 1.01))
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside right center")
    return figure


def controls(findings: Findings) -> Figure:
    names = [findings.rankers[0], *findings.controls]
    figure, (axes,) = panels(1, 0.8 + 0.28 * len(names))
    for row, name in enumerate(names):
        score, ink = findings.score(name), colour(0) if not row else colour(1) if name in findings.alarms else "grey"
        axes.plot(score[["ci_low", "ci_high"]], [row, row], color=ink)
        axes.plot(score["value"], row, "o", color=ink)
    axes.axvline(findings.chance, color="black", linestyle=":", linewidth=1)
    axes.set_yticks(range(len(names)), [f"speech ({names[0]})", *map(method_title, names[1:])])
    axes.set(ylim=(len(names) - 0.5, -0.5), xlabel=metric_title(findings.metric))
    if findings.classes:
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


def confusion(findings: Findings) -> Figure:
    splits, side = findings.scored_splits, min(9, 2 + 0.45 * len(findings.classes))
    figure, grid = panels(len(splits), side, width=(side + 0.6) * len(splits))
    for axes, split in zip(grid, splits, strict=True):
        rows = findings.scored(split)
        counts = pd.crosstab(rows["label"], rows["predicted"])
        draw_confusion(axes, counts.reindex(index=findings.classes, columns=findings.classes, fill_value=0))
        axes.set_title(SPLIT_TITLES[split])
    return figure


def draw_confusion(axes: Axes, table: pd.DataFrame) -> None:
    """True classes down, and predicted across."""
    counts, labels = table.to_numpy(), [shortened(str(label), 20) for label in table]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), count in np.ndenumerate(counts):
        axes.text(
            column, row, str(count), ha="center", va="center", color="white" if shares[row, column] > 0.55 else "black"
        )
    axes.set_xticks(range(len(labels)), labels, rotation=90 if len("".join(labels)) > 24 else 0)
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlabel="Predicted", ylabel="True")
    axes.spines[:].set_visible(False)


def roc(findings: Findings) -> Figure:
    figure, grid = panels(len(findings.scored_splits), 3, width=3.3 * len(findings.scored_splits))
    shown = findings.classes if len(findings.classes) > 2 else [findings.positive or findings.classes[1]]
    for axes, split in zip(grid, findings.scored_splits, strict=True):
        rows = findings.scored(split)
        for index, label in enumerate(shown):
            if (rows["label"] == label).nunique() == 2:
                curve = roc_curve(rows["label"] == label, rows[f"score_{label}"])[:2]
                axes.plot(*curve, color=colour(index), label=f" {shortened(label, 20)}")
        _diagonal(axes, 0, 1)
        axes.set(xlabel="1 − specificity", ylabel="Sensitivity", title=SPLIT_TITLES[split])
    grid[0].legend(loc="lower right")
    return figure


def calibration(findings: Findings) -> Figure:
    assert findings.probabilities is not None
    figure, (axes,) = panels(1, 3, width=3.3)
    truly = findings.training["label"].to_numpy()[:, None] == np.array(findings.classes)
    weights = (truly / truly.sum(axis=0)).sum(axis=1).repeat(len(findings.classes))
    bands = np.minimum(4, 5 * findings.probabilities.ravel()).astype(int)
    totals = np.bincount(bands, weights)
    said, found = (
        np.bincount(bands, weights * each.ravel())[totals > 0] / totals[totals > 0]
        for each in (findings.probabilities, truly)
    )
    axes.plot(said, found, "o-", color=colour(0))
    _diagonal(axes, 0, 1)
    axes.set(xlabel="Probability given to a class", ylabel="Share that were in it", title="Calibration")
    return figure


def predicted_against_true(findings: Findings) -> Figure:
    figure, grid = panels(len(findings.scored_splits), 3.3, width=3.6 * len(findings.scored_splits))
    for axes, split in zip(grid, findings.scored_splits, strict=True):
        rows = findings.scored(split)
        axes.scatter(
            rows["label"], rows["predicted"], s=8, alpha=0.5, lw=0, color=colour(0), rasterized=len(rows) > 2_000
        )
        _diagonal(axes, rows["label"].min(), rows["label"].max())
        axes.set(xlabel=f"True {findings.config.corpus.target}", ylabel="Predicted", title=SPLIT_TITLES[split])
    return figure


def _diagonal(axes: Axes, low: float, high: float) -> None:
    axes.plot([low, high], [low, high], color="black", linestyle=":", linewidth=1)
