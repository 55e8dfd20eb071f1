"""Finds or downloads the open data, and says how long the thesis will take."""

import json
from collections.abc import Sequence

from speechmarker.errors import InputError
from speechmarker.files import write_text
from speechmarker.progress import log, spoken_duration
from speechmarker.thesis import chung, open_runs
from speechmarker.thesis.corpora import CORPORA
from speechmarker.thesis.experiments import STEPS, Experiment, shortened
from speechmarker.thesis.open_data import DATA, fetch
from speechmarker.workflow import paths
from speechmarker.workflow.selectors import build_selector
from speechmarker.workflow.study import Study
from speechmarker.workflow.thesis_plan import possible_experiments, wanted_files


def run(study: Study) -> None:
    own = study.config.thesis.data and study.config.thesis.data.expanduser()
    if own and not own.is_dir():
        raise InputError(f"thesis.data: there is no folder {own}. Correct it, or leave it out to download the data.")
    found, missing = {}, {}
    for name in wanted_files(study):
        try:
            found[name] = str(fetch(name, own or paths.DOWNLOADS, download=not own))
        except InputError as error:
            missing[name] = str(error)
            log.warning("%s is left out: %s", name, error)
    write_text(paths.at(paths.THESIS_DATA), json.dumps({"paths": found, "missing": missing}))
    log.info("%s", time_estimate(study, possible_experiments(study)))


def time_estimate(study: Study, experiments: Sequence[Experiment]) -> str:
    share = study.config.thesis.share
    full, quick = (spoken_duration(_seconds(study, experiments, each)) for each in (1.0, share if share < 1 else 0.1))
    return (
        f"The thesis's rankers need roughly {full} in full, or {quick} with thesis.quick, of one processor's time. "
        f"This run is {'quick' if share < 1 else 'in full'}."
    )


def _seconds(study: Study, experiments: Sequence[Experiment], share: float) -> float:
    config = study.config
    seconds = sum(
        open_runs.estimated_seconds(each, share, config.device)
        if each.runs
        else chung.estimated_seconds(DATA[each.dataset].shape, share)
        for each in experiments
    )
    if published := CORPORA.get(config.thesis.corpus or ""):
        n_folds = published.folds * shortened(published.repeats, share) * published.draws
        for ranker in config.selection.rankers:
            if ranker.method in STEPS:
                selector = build_selector(
                    config, ranker.model_copy(update={"steps": shortened(STEPS[ranker.method], share)})
                )
                seconds += selector.estimated_seconds(published.recordings, config.selection.prescreen.keep, n_folds)
    return seconds
