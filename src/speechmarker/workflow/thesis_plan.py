"""Which jobs the thesis's tables need, and what shapes each."""

import json
from pathlib import Path

from speechmarker.config import TABLE
from speechmarker.fingerprint import digest, stamp
from speechmarker.thesis.experiments import EXPERIMENTS, Experiment
from speechmarker.thesis.open_data import DATA, find
from speechmarker.workflow import paths
from speechmarker.workflow.study import Study


def wanted_experiments(study: Study) -> list[Experiment]:
    return [each for each in EXPERIMENTS.values() if each.part in study.config.thesis.parts]


def wanted_files(study: Study) -> list[str]:
    return list(dict.fromkeys(each.dataset for each in wanted_experiments(study) if DATA[each.dataset].files))


def data_receipt() -> dict[str, dict[str, str]]:
    """By data set, the `paths` that were found and the reasons that others are `missing`."""
    return json.loads(Path(paths.THESIS_DATA).read_text())


def possible_experiments(study: Study) -> list[Experiment]:
    missing = data_receipt()["missing"]
    return [each for each in wanted_experiments(study) if each.dataset not in missing]


def has_own_chung(study: Study) -> bool:
    config = study.config
    return bool(config.thesis.chung) or (config.has_corpus and not config.thesis.corpus and study.set_names == [TABLE])


def data_digest(study: Study) -> str:
    """Changes when a file in the user's folder does."""
    names, folder = wanted_files(study), study.config.thesis.data
    stamps = [stamp(find(name, folder.expanduser())) for name in names] if folder else []
    return digest(names, folder, stamps, study.config.thesis.quick)
