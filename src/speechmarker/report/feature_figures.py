"""Figures of the features that were selected, and of the training that selected them."""

from collections.abc import Mapping, Sequence
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from speechmarker.learning.preprocessing import Standardiser
from speechmarker.report.drawing import colour, panels, shortened

_MOST_POINTS = 600


def selection_frequency(top: pd.DataFrame, everything: pd.DataFrame) -> Figure:
    """`top` and `everything` are rows of the biomarker table for one ranker."""
    by_set = everything.groupby("feature_set")["selection_frequency"].sum() / everything["selection_frequency"].sum()
    colours = {name: colour(index) for index, name in enumerate(by_set.index)}
    figure, (each, sets) = panels(2, 0.9 + 0.21 * max(len(top), len(by_set)), width_ratios=[3, 2])
    each.barh(range(len(top)), top["selection_frequency"], color=[colours[name] for name in top["feature_set"]])
    each.set_yticks(range(len(top)), [shortened(name, 44) for name in top["feature"]])
    each.set(xlim=(0, 1), ylim=(len(top) - 0.4, -0.6), xlabel="Subsets that hold it")
    sets.barh(range(len(by_set)), by_set, color=list(colours.values()))
    sets.set_yticks(range(len(by_set)), by_set.index)
    sets.set(ylim=(max(len(top), len(by_set)) - 0.4, -0.6), xlabel="Share of all selections")
    for axes in (each, sets):
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


def box_plots(values: pd.DataFrame, target: pd.Series, notes: Sequence[str]) -> Figure:
    """A panel for each column of `values`, by class, or against a number. A row is a speaker."""
    figure, grid = panels(values.shape[1], 2.1, columns=5)
    for axes, (name, column), note in zip(grid, values.items(), notes, strict=True):
        if pd.api.types.is_float_dtype(target):
            axes.scatter(target, column, s=6, lw=0, color=colour(0), alpha=0.6)
        else:
            groups = {shortened(str(label), 10): rows.dropna() for label, rows in column.groupby(target)}
            drawn = axes.boxplot(list(groups.values()), tick_labels=list(groups), patch_artist=True, widths=0.6)
            for index, (box, median, outliers) in enumerate(
                zip(*map(drawn.get, ("boxes", "medians", "fliers")), strict=True)
            ):
                box.set(facecolor=colour(index), alpha=0.55)
                median.set(color="black")
                outliers.set(markersize=2)
            axes.tick_params("x", rotation=45 * (len("".join(groups)) > 16))
        axes.set_title(f"{fill(shortened(str(name), 48), 24)}\n{note}", fontsize=7)
        axes.tick_params(labelsize=7)
    return figure


def tsne(tables: Mapping[str, np.ndarray], target: pd.Series, seed: int) -> Figure:
    """A map of the rows of each table, under its title."""
    figure, grid = panels(len(tables), 3.3)
    shown = np.sort(np.random.default_rng(seed).permutation(len(target))[:_MOST_POINTS])
    numeric, (codes, labels) = pd.api.types.is_float_dtype(target), pd.factorize(target, sort=True)
    inks = target.to_numpy()[shown] if numeric else [colour(code) for code in codes[shown]]
    for axes, (title, X) in zip(grid, tables.items(), strict=True):
        across, up = _flattened(X[shown], seed).T
        points = axes.scatter(across, up, c=inks, s=12, lw=0, alpha=0.8)
        axes.set(title=title, xticks=[], yticks=[])
        axes.spines[:].set_visible(False)
    if numeric:
        figure.colorbar(points, label=str(target.name))
    else:
        keys = [Patch(color=colour(code), label=f" {shortened(label, 20)}") for code, label in enumerate(labels)]
        figure.legend(handles=keys, loc="outside right center")
    return figure


def _flattened(X: np.ndarray, seed: int) -> np.ndarray:
    rows = np.pad(Standardiser.fit(X).transform(X), ((0, 0), (0, 1)))
    if not rows.any():
        return np.zeros((len(rows), 2))
    rows = PCA(min(50, *rows.shape), random_state=seed).fit_transform(rows)
    return TSNE(perplexity=min(30, (len(rows) - 1) / 3), max_iter=500, random_state=seed).fit_transform(rows)


def loss_curves(curves: Mapping[str, Sequence[Mapping[str, Sequence[float]]]]) -> Figure:
    """For each ranker, each of its curves in every fold."""
    named = [(method, name) for method, folds in curves.items() for name in folds[0]]
    figure, grid = panels(len(named), 2.1)
    for axes, (method, name) in zip(grid, named, strict=True):
        _draw_curves(axes, [fold[name] for fold in curves[method][:25]])
        axes.set(title=f"{method}: {name}", xlabel="Training done")
    return figure


def _draw_curves(axes: Axes, curves: Sequence[Sequence[float]]) -> None:
    for curve in curves:
        axes.plot(np.linspace(0, 1, len(curve)), curve, color=colour(0), linewidth=0.7, alpha=0.6)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
