"""Runs one of the thesis's experiments on open data."""

from pathlib import Path

from speechmarker.storage import write_parquet
from speechmarker.thesis.experiments import EXPERIMENTS
from speechmarker.thesis.open_data import load
from speechmarker.thesis.open_runs import as_fold, run_experiment
from speechmarker.workflow import paths
from speechmarker.workflow.ranking import rank_with_store
from speechmarker.workflow.study import Study
from speechmarker.workflow.thesis_plan import data_receipt


def run(study: Study, dataset: str, name: str) -> None:
    config, experiment, file = study.config, EXPERIMENTS[dataset, name], data_receipt()["paths"].get(dataset)
    table = load(dataset, Path(file) if file else None)
    share = config.thesis.share(*experiment.names)
    if experiment.runs:
        results, about = run_experiment(experiment, table, rank_with_store, share, config.device, config.seed)
    else:
        from speechmarker.thesis.chung import compare

        names = table.names or [f"x{column}" for column in range(table.X.shape[1])]
        results, about = compare(f"Chung's tables on {dataset}", as_fold(table), names, share, config.seed)
    write_parquet(paths.at(paths.THESIS_EXPERIMENT, dataset=dataset, experiment=name), results, **about)
