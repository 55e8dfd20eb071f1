"""Checks everything that can be checked before a long job starts."""

from speechmarker.corpus.feature_table import read_feature_table
from speechmarker.errors import InputError, Problems, some_of
from speechmarker.features.inspection import inspect_all
from speechmarker.features.registry import FEATURE_SETS
from speechmarker.progress import log, spoken_duration
from speechmarker.storage import Store
from speechmarker.transcripts.taggers import load_tagger
from speechmarker.transcripts.tagging import TAGGER
from speechmarker.workflow import paths
from speechmarker.workflow.quality import LEFT_OUT, Finding, check_losses, first_findings, left_out
from speechmarker.workflow.selectors import build_selector
from speechmarker.workflow.stages.model import current_extractor
from speechmarker.workflow.study import TABLE, Study

_COLUMNS = {"audio": "an 'audio' file", "text": "a 'transcript' or 'text'"}


def run(study: Study) -> None:
    problems = Problems()
    findings = check_thoroughly(study, problems)
    problems.raise_if_any()
    log.info("%s", summary(study, findings))


def summary(study: Study, findings: list[Finding]) -> str:
    rows, lost = study.manifest.included, len(left_out(findings))
    return (
        f"The inputs are sound: {len(rows):,} recordings of {rows['speaker'].nunique():,} speakers"
        f"{f', of which {lost} recording(s) will be left out' if lost else ''}."
    )


def check_thoroughly(study: Study, problems: Problems) -> list[Finding]:
    """Note in `problems` what the user must put right, and return what the study will work around."""
    manifest, config = study.manifest, study.config
    n_features, needs, findings = 0, set[str](), []
    for name in study.sets:
        with problems.collect(f"config, features, {name}"):
            extractor = current_extractor(study, name)
            n_features += len(extractor.columns())
            for part in extractor.needs():
                if not study.allows(part):
                    raise InputError(
                        f"needs {_COLUMNS[part]} in the manifest, and no row has one. Add them, or drop the set."
                    )
            needs |= extractor.needs()
    if config.corpus.table:
        with problems.collect():
            table = read_feature_table(config.corpus, manifest)
            n_features += table.shape[1]
            empty = table.index[table.isna().all(axis=1)]
            findings += [Finding(name, "the table has no values for it", LEFT_OUT, TABLE) for name in empty]
    folds = config.evaluation.folds
    n_rows = int((manifest.included["split"] == "train").sum()) * (folds - 1) // folds
    for label, ranker in study.rankers.items():
        with problems.collect(f"config, selection, {label}"):
            selector = build_selector(config, ranker)
            selector.check_size(n_rows, max(1, n_features))
            seconds = selector.estimated_seconds(n_rows, max(1, n_features)) * folds * config.evaluation.repeats
            if seconds > 1_800:
                log.info("%s will take roughly %s of one processor's time.", label, spoken_duration(seconds))

    present = {
        name: source
        for name, source in manifest.sources.items()
        if all(file.is_file() for file in (source.audio, source.transcript) if file)
    }
    inspections = inspect_all(present if study.sets else {}, config.corpus.language, Store(paths.STORE), study.threads)
    findings += first_findings(manifest, inspections, problems)
    findings += [
        Finding(name, reason, LEFT_OUT)
        for name, inspection in inspections.items()
        for part, reason in inspection.lacks.items()
        if part in needs
    ]
    if any(FEATURE_SETS[name].tagged for name in study.sets):
        with problems.collect():
            _check_tags(study, {name: each.tags for name, each in inspections.items() if each.tags})
    if left_out(findings):
        with problems.collect():
            check_losses(manifest, findings, config.evaluation.folds)
    return findings


def _check_tags(study: Study, styles: dict[str, str]) -> None:
    config = study.config
    classic = [name for name, style in styles.items() if style == "classic"]
    if classic and len(classic) < len(styles) and not config.retag:
        raise InputError(
            f"{len(classic)} transcripts have CLAN's classic %mor ({some_of(classic, 3)}), and the others have UD tags "
            f"or none ({some_of((name for name in styles if styles[name] != 'classic'), 3)}). The two give different "
            "values for the same speech. Set `retag: true` to tag them all alike."
        )
    if config.retag or TAGGER in styles.values():
        load_tagger(config.tagger, config.corpus.language)
