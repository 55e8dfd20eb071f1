"""Finds or downloads the open data, and says how long the thesis will take."""

import json
from collections.abc import Sequence

from speechmarker.config import Config, Thesis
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
    own = study.config.thesis
    versions = (own.model_copy(update={"quick": quick}) for quick in (False, own.quick or True))
    full, quick = (spoken_duration(_seconds(study.config, each, experiments)) for each in versions)
    return (
        f"The thesis's rankers need roughly {full} in full, or {quick} with thesis.quick, of one processor's time. "
        f"This run is {'quick' if own.quick else 'in full'}."
    )


def _seconds(config: Config, thesis: Thesis, experiments: Sequence[Experiment]) -> float:
    seconds = sum(
        open_runs.estimated_seconds(each, thesis.share(*each.names), config.device)
        if each.runs
        else chung.estimated_seconds(DATA[each.dataset].shape, thesis.share(*each.names))
        for each in experiments
    )
    if published := CORPORA.get(thesis.corpus or ""):
        n_folds = published.folds * shortened(published.repeats, thesis.share()) * published.draws
        for ranker in config.selection.rankers:
            if ranker.method in STEPS:
                steps = shortened(STEPS[ranker.method], thesis.share())
                selector = build_selector(config, ranker.model_copy(update={"steps": steps}))
                seconds += selector.estimated_seconds(published.recordings, config.selection.prescreen.keep, n_folds)
    return seconds
