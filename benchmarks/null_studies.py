"""Studies whose labels are dealt to speakers at random: the score should be chance, and its interval cover that.

    python benchmarks/null_studies.py [STUDY_FOLDER] [--draws N] [--ranker NAME]

Given a finished study, it uses that study's features and speakers. Otherwise it simulates 60 speakers with three
recordings each and 2,000 features.
"""

import argparse
import contextlib

import numpy as np
from scipy import stats
from synthetic import cohort

from speechmarker.config import Config
from speechmarker.evaluation.biomarkers import compare_classes
from speechmarker.evaluation.cross_validation import cross_validate
from speechmarker.evaluation.intervals import score_with_intervals
from speechmarker.learning.classifiers import Svm
from speechmarker.learning.splits import held_out_masks
from speechmarker.selection.fold import Fold
from speechmarker.workflow.analysis_data import AnalysisData
from speechmarker.workflow.selectors import build_selector


def null_study(X, speakers, selector, seed):
    y = np.random.default_rng(seed).permutation(np.arange(speakers.max() + 1) % 2)[speakers]
    whole, held_out = Fold(X, y, (0, 1), speakers), held_out_masks(y, speakers, 5, 2, seed)
    subsets = [ranking.order[:15] for ranking in selector.rank_folds([whole.rows(~rows) for rows in held_out])]
    predictions = cross_validate(Svm(), whole, held_out, subsets)
    scores = score_with_intervals(y, predictions, speakers, positive=1, cross_validated=True)
    return *scores["balanced_accuracy"], (compare_classes(whole, 1)["q_value"] < 0.05).any()


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("study", nargs="?")
    parser.add_argument("--draws", type=int, default=200)
    parser.add_argument("--ranker", default="fisher")
    arguments = parser.parse_args()
    config = Config(corpus={"table": "unused"}, selection={"rankers": [arguments.ranker]})
    selector = build_selector(config, config.selection.rankers[0])
    if arguments.study:
        with contextlib.chdir(arguments.study):
            real = AnalysisData().cohort
    results = []
    for seed in range(arguments.draws):
        X, _, speakers = (real.X, None, real.groups) if arguments.study else cohort(d=2_000, seed=10_000 + seed)
        results.append(null_study(X, speakers, selector, seed))
    value, low, high, any_marker = np.array(results).T
    print(f"Balanced accuracy {value.mean():.3f} ± {stats.sem(value):.3f} (standard error) over {len(value)} draws")
    print(f"The interval covers chance in {np.mean((low < 0.5) & (high > 0.5)):.1%}")
    print(f"Some feature has q < 0.05 in {any_marker.mean():.1%}")


if __name__ == "__main__":
    main()
