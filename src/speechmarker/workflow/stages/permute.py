"""The permutation test, on the first repeat's folds."""

import pandas as pd

from speechmarker.evaluation.permutation import permutation_test
from speechmarker.progress import ProgressLog
from speechmarker.selection.filters import Fisher
from speechmarker.selection.registry import METHODS
from speechmarker.storage import write_parquet
from speechmarker.workflow import paths
from speechmarker.workflow.analysis_data import AnalysisData
from speechmarker.workflow.scoring import headline_of, svm_of
from speechmarker.workflow.selectors import build_selector
from speechmarker.workflow.study import Study


def run(study: Study) -> None:
    config, data = study.config, AnalysisData(study.root)
    method, size = headline_of(study, data)
    steps = filter(None, [study.rankers[method], config.selection.prescreen_for(study.rankers[method])])
    own = all(step.method == "none" or METHODS[step.method].quick for step in steps)
    count = config.evaluation.permutations
    test = permutation_test(
        build_selector(config, study.rankers[method]) if own else Fisher(),
        size,
        svm_of(config.evaluation),
        data.cohort,
        data.held_out.loc[0].to_numpy().argmax(axis=0),
        count,
        config.seed,
        ProgressLog("Permutation test", count),
        study.threads,
    )
    about = {"ranker": method if own else "fisher", "observed": test.observed, "p_value": test.p_value} if test else {}
    shuffled = pd.DataFrame({"shuffled": test.shuffled if test else []})
    write_parquet(study.path(paths.PERMUTATIONS), shuffled, **about)
