"""Whether intervals and tests keep their promises, on cohorts where the truth is known.

    python benchmarks/simulated_studies.py --shifts 0 --draws 200
    python benchmarks/simulated_studies.py --shifts 0.6 0.9 1.2 --draws 50
    python benchmarks/simulated_studies.py --study FOLDER --draws 20

A cohort is 60 speakers with three recordings each and 2,000 features, of which 10 differ between the classes by `shift`
standard deviations of speakers. The true score is that of the folds' classifiers on 1,000 fresh speakers. With
`--study`, labels are instead dealt at random to the speakers of a finished study.
"""

import argparse
import contextlib
from dataclasses import replace

import numpy as np
from scipy import stats
from synthetic import cohort
from threadpoolctl import threadpool_limits
from timing import print_header, print_row

from speechmarker.evaluation.biomarkers import associations
from speechmarker.evaluation.cross_validation import Classifier, cross_validate
from speechmarker.evaluation.intervals import Scorer
from speechmarker.evaluation.permutation import permutation_test
from speechmarker.learning.classifiers import Svm
from speechmarker.learning.splits import held_out_masks
from speechmarker.selection import AutoSelector, Fisher
from speechmarker.selection.fold import Fold

N_PLANTED, SIZE = 10, 15


def simulated(shift, seed, class_sizes=(30, 30), takes=3):
    X, y, speakers = cohort(class_sizes, takes, 2_000, N_PLANTED if shift else 0, shift, seed=seed)
    return Fold(X, y, (0, 1), speakers)


def analyse(whole, fresh, seed):
    """As the workflow does by default: the score, whether its interval covers the truth, and what the tests find."""
    held_out = held_out_masks(whole.y, whole.groups, 5, 2, seed)
    training = [replace(whole.rows(~rows), seed=index) for index, rows in enumerate(held_out)]
    subsets = [ranking.order[:SIZE] for ranking in AutoSelector().rank_folds(training)]
    score = Scorer(whole.y, whole.groups).score(cross_validate(Svm(), whole, held_out, subsets))["balanced_accuracy"]
    truth = 0.5
    if fresh:
        fitted = [Classifier.fit(Svm(), fold.columns(subset)) for fold, subset in zip(training, subsets, strict=True)]
        truth = np.mean(
            [each.scores(fresh.X[:, subset]).argmax(1) == fresh.y for each, subset in zip(fitted, subsets, strict=True)]
        )
    p_value = permutation_test(Fisher(), SIZE, Svm(), whole, held_out[:5].argmax(axis=0), 99, seed).p_value
    declared = associations(whole, 1)["q_value"] < 0.05
    covered = score.low <= truth <= score.high
    return score.value, truth, covered, score.low > 0.5, p_value <= 0.05, declared.any(), declared[:N_PLANTED].mean()


def report(name, results):
    results = np.array(results, dtype=float)
    score, truth, *shares = results.mean(axis=0)
    scores = f"{score:.3f} ± {stats.sem(results[:, 0]):.3f}", f"{truth:.3f}"
    print_row(name, len(results), *scores, *(f"{share:.1%}" for share in shares))


def relabelled(real, seed):
    return replace(real, y=np.random.default_rng(seed).permutation(np.arange(real.groups.max() + 1) % 2)[real.groups])


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--shifts", type=float, nargs="+", default=[0])
    parser.add_argument("--draws", type=int, default=200)
    parser.add_argument("--study")
    arguments = parser.parse_args()
    seeds = range(10_000, 10_000 + arguments.draws)
    print_header(
        *("Shift", "Studies", "Score", "True score", "Interval covers it", "Interval above chance"),
        *("Permutation test rejects", "Any biomarker", "Planted ones declared"),
    )
    if arguments.study:
        from speechmarker.workflow.analysis_data import AnalysisData

        with contextlib.chdir(arguments.study):
            real = replace(AnalysisData().cohort, classes=(0, 1))
        return report("real features", [analyse(relabelled(real, seed), None, seed) for seed in seeds])
    for shift in arguments.shifts:
        fresh = simulated(shift, 0, (500, 500), takes=2) if shift else None
        report(shift, [analyse(simulated(shift, seed), fresh, seed) for seed in seeds])


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
