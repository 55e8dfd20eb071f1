"""The report's figures, as SVG and PNG."""

import io
import warnings
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from speechmarker.report.findings import Findings, method_title

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#F0E442")
SPLIT_TITLES = {"cv": "Cross-validation", "test": "Test split"}

_CHINESE_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei", "WenQuanYi Zen Hei")


def draw_all(findings: Findings) -> dict[tuple[str, str], bytes]:
    """Each image, by figure and suffix."""
    installed = set(font_manager.get_font_names())
    style: Any = {
        "font.family": ["DejaVu Sans", *(font for font in _CHINESE_FONTS if font in installed), "sans-serif"],
        "font.size": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "text.parse_math": False,
        # Text stays text, so that a browser draws it in any script.
        "svg.fonttype": "none",
        "svg.hashsalt": "speechmarker",
    }
    images = {}
    with mpl.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for draw in (scores_by_size, confusion, selection_frequency):
            figure = draw(findings)
            for suffix in ("svg", "png"):
                figure.savefig(buffer := io.BytesIO(), format=suffix, dpi=200, metadata={"Date": None})
                images[draw.__name__, suffix] = buffer.getvalue()
    return images


def scores_by_size(findings: Findings) -> Figure:
    splits, chance = findings.scored_splits, 1 / len(findings.classes)
    figure = Figure(figsize=(8.5, 3.4), layout="constrained")
    for axes, split in zip(figure.subplots(1, len(splits), sharey=True, squeeze=False)[0], splits, strict=True):
        scores = findings.balanced_accuracy(split)
        for index, method in enumerate(dict.fromkeys([*findings.rankers, "random"])):
            rows = scores[scores["method"] == method]
            colour = "grey" if method == "random" else COLOURS[index % len(COLOURS)]
            axes.plot(rows["n_features"], rows["value"], "o-", color=colour, markersize=4, label=method_title(method))
            if index == 0:
                axes.fill_between(rows["n_features"], rows["ci_low"], rows["ci_high"], color=colour, alpha=0.12, lw=0)
        everything = scores.loc[scores["method"] == "all_features", "value"].item()
        axes.axhline(everything, color="black", linestyle="--", linewidth=1, label=method_title("all_features"))
        axes.axhline(chance, color="black", linestyle=":", linewidth=1, label="chance")
        axes.set(xlabel="Features selected", title=SPLIT_TITLES[split])
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.axes[0].set_ylabel("Balanced accuracy")
    figure.axes[0].set_ylim(top=1.01)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center")
    return figure


def confusion(findings: Findings) -> Figure:
    splits, n_classes = findings.scored_splits, len(findings.classes)
    side = min(9, 2 + 0.45 * n_classes)
    figure = Figure(figsize=((side + 0.6) * len(splits), side), layout="constrained")
    labels = [_shortened(label, 20) for label in findings.classes]
    for axes, split in zip(figure.subplots(1, len(splits), squeeze=False)[0], splits, strict=True):
        counts = findings.confusion(split).to_numpy()
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.55 else "black"
            axes.text(column, row, str(count), ha="center", va="center", color=colour)
        axes.set_xticks(range(n_classes), labels, rotation=90 if len("".join(labels)) > 24 else 0)
        axes.set_yticks(range(n_classes), labels)
        axes.set(xlabel="Predicted", ylabel="True", title=SPLIT_TITLES[split])
        axes.spines[:].set_visible(False)
    return figure


def selection_frequency(findings: Findings) -> Figure:
    top = findings.top_features(findings.rankers[0], 15)
    colours = {name: COLOURS[index % len(COLOURS)] for index, name in enumerate(findings.sets)}
    figure = Figure(figsize=(8.5, 0.9 + 0.22 * len(top)), layout="constrained")
    axes = figure.subplots()
    axes.barh(range(len(top)), top["selection_frequency"], color=[colours[name] for name in top["feature_set"]])
    axes.set_yticks(range(len(top)), [_shortened(name, 48) for name in top["feature"]])
    axes.set(xlim=(0, 1), ylim=(len(top) - 0.4, -0.6), xlabel=f"Share of {findings.rankers[0]}'s subsets that hold it")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(
        handles=[Patch(color=colours[name], label=name) for name in top["feature_set"].unique()],
        loc="outside right center",
    )
    return figure


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
