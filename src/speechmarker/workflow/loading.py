"""Opening a study from its config file."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from speechmarker.config import Config
from speechmarker.config_file import overridden, read_settings, validate
from speechmarker.corpus.manifest import read_manifest
from speechmarker.corpus.sheet_files import MOST_MEGABYTES
from speechmarker.errors import InputError, Problems
from speechmarker.files import check_readable
from speechmarker.thesis.experiments import STEPS, shortened
from speechmarker.workflow.study import Study


def load_study(config_files: Sequence[Path] = (), overrides: Mapping[str, Any] | None = None) -> Study:
    """The study in the current folder. Later files, then `overrides`, take precedence.

    This makes only the quick checks. But if one fails it makes all the rest, to list every problem at once.
    """
    first, *later = config_files or [Path("config.yaml")]
    if not first.exists():
        raise InputError(f"There is no {first} here. Go to a study's folder, or make one: speechmarker init my-study")
    settings = read_settings(first)
    for changes in (*map(read_settings, later), overrides or {}):
        overridden(settings, changes)
    problems = Problems()
    study = None
    with problems.collect():
        study = Study(_shortened(validate(settings, first)))
    if study is None:
        with suppress(InputError):
            # The corpus can still be checked if its own section is sound.
            corpus_only = Study(validate({"corpus": settings.get("corpus")}, first))
            with problems.collect():
                read_manifest(corpus_only.config.corpus, problems)
        raise InputError(*problems)
    if not study.config.has_corpus:
        return study
    readable = study.read_inputs(problems)
    for other in list(study.analyses.values())[1:] if not problems else ():
        other.read_inputs(own := Problems())
        problems.extend(f"analyses.{Path(other.root).name}: {problem}" for problem in own)
    if study.config.corpus.table:
        with problems.collect():
            check_readable(study.config.corpus.table.expanduser(), MOST_MEGABYTES)
    if problems and readable:
        from speechmarker.workflow.stages.check import check_thoroughly

        check_thoroughly(study, problems)
    problems.raise_if_any()
    return study


def _shortened(config: Config) -> Config:
    """`thesis.quick` also cuts the repeats and steps of a published corpus's study, whose rankings the tables share."""
    if not config.thesis.corpus or (share := config.thesis.share()) == 1:
        return config
    rankers = [ranker.model_dump(exclude_none=True) for ranker in config.selection.rankers]
    for ranker in rankers:
        if isinstance(steps := ranker.get("steps", STEPS.get(ranker["method"])), int):
            ranker["steps"] = shortened(steps, share, least=4)
    changes = {
        "selection": {"rankers": rankers},
        "evaluation": {"repeats": shortened(config.evaluation.repeats, share)},
    }
    return Config.model_validate(overridden(config.model_dump(exclude_unset=True), changes))
