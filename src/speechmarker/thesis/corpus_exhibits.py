"""The tables and figures on a clinical corpus."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from speechmarker.evaluation.biomarkers import associations
from speechmarker.report import feature_figures
from speechmarker.report.cohort_table import cohort_table
from speechmarker.report.drawing import colour, panels
from speechmarker.report.formats import q_value
from speechmarker.report.score_figures import draw_confusion
from speechmarker.selection.fold import Fold
from speechmarker.thesis import corpora
from speechmarker.thesis.exhibit import Exhibit, joined
from speechmarker.thesis.experiments import shortened, shortfall
from speechmarker.thesis.scoring import summed_up

_SHOWN_IN_TSNE, _SHOWN_IN_BOXES = 30, 10
# A copy of a corpus may lack a few recordings and still be that corpus.
_LEEWAY = 0.05
NEEDS = {"ages": "an `age` column", "confusion": "a test split with labels", "test": "a test split with labels"}


@dataclass
class CorpusResults:
    """What a study of one of the published corpora found.

    Attributes
    ----------
    scores : every value to be averaged, with its `kind` of table and its `draw` of test speakers
    everyone : the cohort, used or not
    training : the first draw's training rows
    features : `feature_set` and `feature`, and in how many `subsets` of `out_of` the first ranker put each
    notes : by ranker, what was cut short
    """

    name: str
    scores: pd.DataFrame
    widths: Mapping[str, int]
    confusions: Mapping[str, list[list[int]]]
    everyone: pd.DataFrame
    training: Fold
    features: pd.DataFrame
    notes: Mapping[str, str]
    splits_note: str
    share: float
    seed: int

    @property
    def published(self) -> corpora.PublishedCorpus:
        return corpora.CORPORA[self.name]

    @property
    def n_recordings(self) -> int:
        return int((self.everyone["used"] & (self.everyone["split"] == "train")).sum())

    @property
    def is_the_published_one(self) -> bool:
        return abs(self.n_recordings / self.published.recordings - 1) <= _LEEWAY

    @property
    def corpus_note(self) -> str:
        if self.n_recordings == self.published.recordings:
            return ""
        counts = f"{self.n_recordings:,} recordings where the thesis has {self.published.recordings}"
        return counts if self.is_the_published_one else f"not the published corpus, and no reproduction: {counts}"


def corpus_exhibits(found: CorpusResults) -> Iterator[Exhibit]:
    """Those of the corpus's exhibits that its data allows."""
    names = found.published.exhibits
    for exhibit in (*_descriptive(found), *_scores(found), *_features(found)):
        if exhibit.name in names:
            exhibit.name = names[exhibit.name]
        elif exhibit.name not in names.values():
            continue
        if exhibit.results is None:
            exhibit.note = joined([found.corpus_note, exhibit.note])
        if exhibit.results is None and exhibit.table is not None:
            exhibit.table = exhibit.table.assign(note=exhibit.note)
        yield replace(exhibit, caption=f"{found.name}. {exhibit.caption}")


def _descriptive(found: CorpusResults) -> Iterator[Exhibit]:
    yield Exhibit("cohort", "The corpus by class.", cohort_table(found.everyone, ""))
    people = found.everyone.drop_duplicates("speaker")
    if pd.api.types.is_numeric_dtype(people.get("covariate:age")):
        sexes = people.get("covariate:sex", people.get("covariate:gender", pd.Series("all", people.index)))
        bins = np.histogram_bin_edges(people["covariate:age"].dropna(), 8).tolist()
        figure, grid = panels(people["label"].nunique(), 2.4, sharey=True)
        for axes, (label, rows) in zip(grid, people.groupby("label"), strict=True):
            ages = {str(sex): rows.loc[sexes == sex, "covariate:age"].dropna() for sex in sexes.dropna().unique()}
            axes.hist(list(ages.values()), bins, label=list(ages), color=list(map(colour, range(len(ages)))))
            axes.set(title=label, xlabel="Age")
        grid[0].set_ylabel("Speakers")
        grid[0].legend()
        yield Exhibit("ages", "Speakers by class, sex and age.", figure=figure)


def _scores(found: CorpusResults) -> Iterator[Exhibit]:
    published, by = found.published, ["kind", "split", "method", "size", "metric"]
    results = summed_up(summed_up(found.scores, [*by, "draw"]) if published.by_fold else found.scores, by)
    results["std"] = results["std"].where(published.by_fold | (results["split"] == "cv"))
    repeats = shortened(corpora.SET_REPEATS, found.share)
    by_kind = {"ensembles": shortfall(repeats, corpora.ENSEMBLE_REPEATS, "repeats")}
    by_kind |= {} if published.by_fold else {"sets": shortfall(repeats, corpora.SET_REPEATS, "repeats")}
    results["note"] = [
        joined([found.corpus_note, by_kind.get(kind, found.splits_note), found.notes.get(method.partition(",")[0], "")])
        for kind, method in zip(results["kind"], results["method"], strict=True)
    ]
    results = results.assign(dataset=found.name, features=results["method"].map(found.widths))
    main = results["metric"] == published.metric
    by_size = (main, ["size"], "method", f"Cross-validated {published.metric} by the number of features")
    layouts = {
        "sets": (True, ["split", "method", "features"], "metric", "Each feature set alone, and all together"),
        "ensembles": (main, ["size"], "metric", "All the features, with the scores of so many repeats averaged"),
        "filters": by_size,
        "rankers": (True, ["method"], "metric", "The rankers, cross-validated") if published.by_fold else by_size,
        "test": (True, ["method"], "metric", "Scores on the test split"),
    }
    for kind, (wanted, rows, columns, caption) in layouts.items():
        if len(own := results[(results["kind"] == kind) & wanted]):
            own = own.astype({"features": "Int64"})
            compare = found.is_the_published_one
            yield Exhibit.of_results(published.exhibits[kind], f"{caption}.", own, rows, columns, compare=compare)
    spread = found.scores[
        found.scores["kind"].isin(["spread", "ensembles"]) & (found.scores["metric"] == published.metric)
    ]
    if len(spread):
        figure, (axes,) = panels(1, 2.6, width=5)
        groups = dict(list(spread.groupby("size")["value"]))
        axes.boxplot(list(groups.values()), tick_labels=list(map(str, groups)))
        axes.set(xlabel="Repeats averaged", ylabel=published.metric)
        yield Exhibit("spread", "The spread of the score over repeats.", figure=figure, note=by_kind["ensembles"])
    if found.confusions:
        note = joined([found.splits_note, *found.notes.values()])
        yield Exhibit("confusion", "The test split, by soft vote.", figure=_confusions(found), note=note)


def _confusions(found: CorpusResults) -> Figure:
    figure, grid = panels(len(found.confusions), 2.3)
    for axes, (method, counts) in zip(grid, found.confusions.items(), strict=True):
        draw_confusion(axes, pd.DataFrame(counts, columns=found.training.classes))
        axes.set_title(method)
    return figure


def _features(found: CorpusResults) -> Iterator[Exhibit]:
    method, cohort = next(iter(found.notes)), found.training
    note = joined([found.splits_note, found.notes[method]])
    features = found.features.assign(selection_frequency=found.features["subsets"] / found.features["out_of"])
    features = features.join(associations(cohort, None)[["p_value", "q_value"]])
    best = features.query("subsets > 0").sort_values("subsets", ascending=False, kind="stable")
    yield Exhibit(
        "selected", f"Features by how often {method} selected them, with rank tests on speakers.", best, note=note
    )
    figure = feature_figures.selection_frequency(best.head(_SHOWN_IN_TSNE), features)
    yield Exhibit("frequency", f"The features and sets that {method} selected most.", figure=figure, note=note)

    labels, top = np.array(cohort.classes), best.index[:_SHOWN_IN_TSNE]
    tables = {f"All {len(features):,} features": cohort.X, f"The {len(top)} selected most": cohort.X[:, top]}
    figure = feature_figures.tsne(tables, pd.Series(labels[cohort.y]), found.seed)
    caption = "t-SNE maps. The right one used these recordings' labels, so it would look separated with no true effect."
    yield Exhibit("tsne", caption, figure=figure, note=note)

    shown, speakers = best.head(_SHOWN_IN_BOXES), cohort.one_row_per_speaker()
    values = pd.DataFrame(speakers.X[:, shown.index], columns=shown["feature"])
    tests = [f"p: {q_value(value)}" for value in shown["p_value"]]
    figure = feature_figures.box_plots(values, pd.Series(labels[speakers.y]), tests)
    yield Exhibit(
        "boxes", "The most selected features by speaker, with uncorrected rank tests.", figure=figure, note=note
    )
