"""The three restricted corpora as the thesis used them, and the number that it gives each table and figure."""

from typing import NamedTuple


class PublishedCorpus(NamedTuple):
    """`recordings` counts those for training, or all if test speakers are drawn.

    With `by_fold`, a score is the mean over folds and over the draws of test speakers. Otherwise it comes from each
    recording's scores averaged over the repeats.
    """

    apply: str
    recordings: int
    metric: str
    folds: int
    repeats: int
    draws: int
    by_fold: bool
    filter_sizes: tuple[int, ...]
    exhibits: dict[str, str]


SET_REPEATS = 100
ENSEMBLE_REPEATS, ENSEMBLE_DRAWS, ENSEMBLE_SIZES = 50, 100, range(5, 50, 5)

_SIZES = (25, *range(50, 601, 50))
_CHAPTER_4 = {
    "cohort": "table_4_1",
    "sets": "table_4_3",
    "spread": "figure_4_3",
    "ensembles": "table_4_4",
    "filters": "table_4_5",
    "test": "table_4_8",
    "confusion": "figure_4_8",
    "selected": "table_4_9",
    "frequency": "figure_4_5",
    "tsne": "figure_4_6",
    "boxes": "figure_4_7",
}
_CHAPTER_5 = {
    "cohort": "table_5_5",
    "ages": "figure_5_5",
    "sets": "table_5_7",
    "filters": "table_5_8",
    "rankers": "table_5_9",
    "test": "table_5_10",
    "selected": "table_5_11",
    "boxes": "figure_5_8",
    "tsne": "figure_5_8_tsne",
}

CORPORA = {
    "ADReSS": PublishedCorpus(
        "Apply for membership of DementiaBank, at https://dementia.talkbank.org.",
        recordings=108,
        metric="accuracy",
        folds=10,
        repeats=25,
        draws=1,
        by_fold=False,
        filter_sizes=_SIZES,
        exhibits=_CHAPTER_4 | {"rankers": "table_4_6"},
    ),
    "AD2021": PublishedCorpus(
        "Ask the organisers of the NCMMSC 2021 challenge, through https://github.com/THUsatlab/AD2021.",
        recordings=279,
        metric="f1",
        folds=10,
        repeats=10,
        draws=1,
        by_fold=False,
        filter_sizes=_SIZES,
        exhibits=_CHAPTER_4 | {"rankers": "table_4_7"},
    ),
    "JCCOCC-MoCA": PublishedCorpus(
        "Ask the Chinese University of Hong Kong, which collected it.",
        recordings=258,
        metric="accuracy",
        folds=5,
        repeats=1,
        draws=5,
        by_fold=True,
        filter_sizes=(250, 500, 1_000, 1_500, 2_500, 3_500),
        exhibits=_CHAPTER_5,
    ),
}
