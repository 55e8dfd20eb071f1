"""The tables and figures on open data."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from speechmarker.report.drawing import colour, panels
from speechmarker.report.feature_figures import loss_curves
from speechmarker.thesis.exhibit import Exhibit, joined, notes_by
from speechmarker.thesis.experiments import EXPERIMENTS, PROTOCOLS
from speechmarker.thesis.problems import PROBLEMS
from speechmarker.thesis.scoring import summed_up

Outcome = tuple[pd.DataFrame, dict[str, Any]]
Outcomes = Mapping[tuple[str, str], Outcome]
"""What each experiment wrote, by its data set and name."""

_CHUNG = {
    "chung_table_1": (
        "BGMQ",
        "Orders by the magnitude of weights. Chung's agreement was 0.67 for Q and M, and 0.33 for G",
    ),
    "chung_table_2": ("BWUIC", "Orders by angles. Chung's agreement was 0.33 or less for each"),
}


def open_exhibits(outcomes: Outcomes) -> Iterator[Exhibit]:
    for part, exhibits in (("synthetic", _synthetic), ("mnist", _mnist), ("benchmarks", _benchmarks)):
        if own := {key: outcome for key, outcome in outcomes.items() if EXPERIMENTS[key].part == part}:
            yield from exhibits(own)


def chung_exhibits(by_data: Mapping[str, Outcome]) -> Iterator[Exhibit]:
    if not by_data:
        return
    for name, (letters, caption) in _CHUNG.items():
        table = pd.concat(
            pd.concat([pd.Series(data, rows.index, name="dataset"), rows], axis=1).assign(note=about["note"])
            for data, (rows, about) in by_data.items()
        )
        table = table[table["measure"].isin(list(letters))]
        caption += ", on data that is not public. B is brute force, and agreement is with its top and bottom three."
        yield Exhibit(name, caption, table[[*table.columns.drop("note"), "note"]])


def _scores(outcomes: Outcomes) -> pd.DataFrame:
    """A row for each data set, method, fold, size and metric."""
    return pd.concat(
        rows.assign(
            dataset=dataset, note=rows["method"].map(lambda method, about=about: joined(about["notes"][method]))
        )
        for (dataset, _), (rows, about) in outcomes.items()
        if len(rows)
    )


def _results(scores: pd.DataFrame) -> pd.DataFrame:
    """The mean over sizes, with its spread over folds."""
    by = ["dataset", "method", "metric", "note"]
    return summed_up(summed_up(scores, [*by, "fold"]), by).assign(split="cv", size=0)


def _importances(outcomes: Outcomes, dataset: str) -> dict[str, np.ndarray]:
    """Folds × features, by method."""
    abouts = (about for (data, name), (_, about) in outcomes.items() if data == dataset and name != "seeds")
    return {method: np.array(scores, dtype=float) for about in abouts for method, scores in about["scores"].items()}


def _synthetic(outcomes: Outcomes) -> Iterator[Exhibit]:
    about = outcomes["XOR", "seeds"][1]
    kept = np.array(about["scores"]["ddr"])
    figure, (axes,) = panels(1, 2.6, width=5)
    axes.boxplot(kept, tick_labels=[f"x{column}" for column in range(kept.shape[1])])
    axes.set(ylabel="Keep probability")
    table = pd.DataFrame(kept).add_prefix("x").rename_axis("seed").reset_index()
    caption, note = "DDR's keep probabilities on XOR, over seeds. x0 to x2 are valid.", joined(about["notes"]["ddr"])
    yield Exhibit("figure_4_1", caption, table.assign(note=note), figure, note)

    results, (size,) = _results(_scores(outcomes)), PROTOCOLS["synthetic"].sizes
    figure, grid = panels(len(PROBLEMS), 5)
    recovered: dict[tuple[str, str], int] = {}
    for axes, (dataset, problem) in zip(grid, PROBLEMS.items(), strict=True):
        by_method = _importances(outcomes, dataset)
        chosen = np.argsort(-np.array(list(by_method.values())), kind="stable").argsort() < size
        recovered |= dict(
            zip(((dataset, each) for each in by_method), chosen[..., : problem()[2]].all(2).sum(1), strict=True)
        )
        image = axes.imshow(chosen.sum(axis=1), cmap="Blues", vmin=0, vmax=chosen.shape[1], aspect="auto")
        axes.set_yticks(range(len(by_method)), list(by_method))
        axes.set(
            title=f"{dataset}: the first {problem()[2]} are valid", xticks=range(chosen.shape[2]), xlabel="Feature"
        )
    figure.colorbar(image, label="Folds that keep it")
    table = results.rename(columns={"value": "accuracy", "std": "accuracy sd"})
    table["folds with every valid feature"] = [
        recovered[key] for key in zip(table["dataset"], table["method"], strict=True)
    ]
    table = table[["dataset", "method", "folds with every valid feature", "accuracy", "accuracy sd", "note"]]
    note = notes_by(results["method"], results["note"])
    caption = (
        f"The {size} features that each method keeps. In the thesis the five neural rankers, backward selection and "
        "random forest keep every valid one in all five folds, and the filters, lasso and elastic net do not."
    )
    yield Exhibit("figure_5_1", caption, table, figure, note)

    curves = {f"DFR, {dataset}": outcomes[dataset, "dfr"][1]["curves"]["dfr"] for dataset in PROBLEMS}
    note = joined(outcomes["XOR", "dfr"][1]["notes"]["dfr"])
    yield Exhibit("figure_5_4", "The losses of both networks, in each fold.", figure=loss_curves(curves), note=note)


def _mnist(outcomes: Outcomes) -> Iterator[Exhibit]:
    results, importances = _results(_scores(outcomes)), _importances(outcomes, "MNIST")
    (size,) = PROTOCOLS["mnist"].sizes
    for name, methods in (("figure_4_2", "ddr"), ("table_5_2", "dfr|auto|random")):
        own = results[results["method"].str.match(methods)]
        caption = f"MNIST 3 against 8: an RBF SVM on the best {size} pixels, and each method's map of importance."
        exhibit = Exhibit.of_results(name, caption, own, ["method"], "metric")
        exhibit.figure = _maps({method: importances[method] for method in own["method"] if method != "random"}, size)
        exhibit.note = notes_by(own["method"], own["note"])
        yield exhibit


def _maps(importances: Mapping[str, np.ndarray], size: int) -> Figure:
    figure, grid = panels(2 * len(importances), 2.2, width=2.2 * min(4, 2 * len(importances)))
    for (method, scores), whole, best in zip(importances.items(), grid[::2], grid[1::2], strict=True):
        chosen = np.argsort(-scores, axis=1).argsort(axis=1) < size
        mean = pd.DataFrame(scores).mean().to_numpy()
        low, high = np.nanpercentile(mean, [2, 98])
        whole.imshow(mean.reshape(28, 28), cmap="magma", vmin=low, vmax=high)
        best.imshow(chosen.mean(axis=0).reshape(28, 28), cmap="magma", vmin=0, vmax=1)
        for axes, title in ((whole, method), (best, f"folds' best {size}")):
            axes.set_title(title)
            axes.set_axis_off()
    return figure


def _benchmarks(outcomes: Outcomes) -> Iterator[Exhibit]:
    facts = {dataset: (*about["shape"], about["classes"]) for (dataset, _), (_, about) in outcomes.items()}
    table = pd.DataFrame.from_dict(facts, "index", columns=["samples", "features", "classes"])
    yield Exhibit("table_5_1", "The benchmarks.", table.rename_axis("dataset").reset_index())
    scores = _scores(outcomes)
    for metric, judge, table_name, figure_name in (
        ("nearest_neighbour", "the nearest neighbour", "table_5_3", "figure_5_2"),
        ("linear_svm", "a linear SVM", "table_5_4", "figure_5_3"),
    ):
        own = scores[scores["metric"] == metric]
        caption = f"The balanced accuracy of {judge}, averaged over 10 to 100 features and five folds."
        yield Exhibit.of_results(table_name, caption, _results(own).assign(std=np.nan), ["dataset"], "method")
        by_size = summed_up(own, ["dataset", "method", "size", "note"])
        figure, grid = panels(len(facts), 2.1)
        for axes, (dataset, rows) in zip(grid, by_size.groupby("dataset", sort=False), strict=True):
            for index, (method, line) in enumerate(rows.groupby("method", sort=False)):
                axes.plot(line["size"], line["value"], color=colour(index), linewidth=1, label=method)
            axes.set(title=dataset, xlabel="Features")
        figure.legend(*grid[0].get_legend_handles_labels(), loc="outside right center")
        caption = f"The balanced accuracy of {judge} by the number of features."
        yield Exhibit(figure_name, caption, figure=figure, note=notes_by(own["method"], own["note"]))
