"""Checks everything that can be checked before a long job starts."""

from speechmarker.corpus.feature_table import read_feature_table
from speechmarker.errors import Problems
from speechmarker.features.inspection import inspect_all
from speechmarker.files import write_text
from speechmarker.progress import log, spoken_duration
from speechmarker.storage import Store
from speechmarker.workflow import paths
from speechmarker.workflow.quality import LEFT_OUT, Finding, check_losses, first_findings, left_out
from speechmarker.workflow.selectors import build_selector
from speechmarker.workflow.stages.model import current_extractor
from speechmarker.workflow.study import TABLE, Study


def run(study: Study) -> None:
    problems = Problems()
    findings = check_thoroughly(study, problems)
    problems.raise_if_any()
    log.info("%s", summary(study, findings))
    write_text(paths.at(paths.CHECKED), "")


def summary(study: Study, findings: list[Finding]) -> str:
    rows, lost = study.manifest.included, len(left_out(findings))
    return (
        f"The inputs are sound: {len(rows):,} recordings of {rows['speaker'].nunique():,} speakers"
        f"{f', of which {lost} recording(s) will be left out' if lost else ''}."
    )


def check_thoroughly(study: Study, problems: Problems) -> list[Finding]:
    """Note in `problems` what the user must put right, and return what the study will work around."""
    manifest, config = study.manifest, study.config
    n_features, reads, findings = 0, {}, []
    for name in study.sets:
        with problems.collect(f"config, features, {name}"):
            extractor = current_extractor(study, name)
            reads[name] = extractor.reads()
            n_features += len(extractor.columns())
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
    inspections = inspect_all(present, set().union(*reads.values()), Store(paths.STORE), study.threads)
    findings += first_findings(manifest, inspections, problems)
    findings += [
        Finding(name, reason, LEFT_OUT)
        for name, inspection in inspections.items()
        for reason in inspection.lacks.values()
    ]
    if left_out(findings):
        with problems.collect():
            check_losses(manifest, findings, config.evaluation.folds)
    return findings
