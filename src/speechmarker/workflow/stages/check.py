"""Checks everything that can be checked before a long job starts."""

from pathlib import Path

from speechmarker.audio.voices import SHORTEST_DIALOGUE_SECONDS, encoder_weights
from speechmarker.config import TABLE
from speechmarker.corpus.feature_table import read_feature_table
from speechmarker.errors import InputError, Problems, some_of
from speechmarker.features.inspection import NO_TIMES, Inspection, inspect_all
from speechmarker.features.recording import Recording
from speechmarker.features.registry import CONTROLS, FEATURE_SETS
from speechmarker.progress import log, spoken_duration
from speechmarker.storage import Store
from speechmarker.transcripts.taggers import load_tagger
from speechmarker.transcripts.tagging import TAGGER
from speechmarker.workflow import paths
from speechmarker.workflow.listening import listener_of, pin_models, unused_corrections
from speechmarker.workflow.quality import (
    LEFT_OUT,
    Finding,
    check_losses,
    check_origins,
    first_findings,
    left_out,
    transcript_origins,
)
from speechmarker.workflow.selectors import build_selector
from speechmarker.workflow.stages.model import current_extractor
from speechmarker.workflow.study import Study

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
    transcribes = config.listening.transcribe and study.allows("audio")
    widths, findings = {}, []
    for name in sorted(study.extracted.keys() - {CONTROLS}):
        with problems.collect(f"config, features, {name}"):
            extractor = current_extractor(study, name)
            widths[name] = len(extractor.columns())
            for part in extractor.needs():
                if not (study.allows(part) or transcribes):
                    raise InputError(
                        f"needs {_COLUMNS[part]} in the manifest, and no row has one. Add them, or drop the set."
                    )
    if config.corpus.table:
        with problems.collect():
            table = read_feature_table(config.corpus, manifest, config.reserved_columns)
            widths[TABLE] = table.shape[1]
            empty = table.index[table.isna().all(axis=1)]
            findings += [Finding(name, "the table has no values for it", LEFT_OUT, TABLE) for name in empty]
    analyses = [each for each in study.analyses.values() if each is study or not problems]
    for analysis in analyses:
        _check_rankers(analysis, max(1, sum(widths.get(name, 0) for name in analysis.set_names)), problems)

    present = {name: source for name, source in manifest.sources.items() if all(map(Path.is_file, source.files))}
    store = Store(paths.STORE)
    inspections = inspect_all(present if study.extracted else {}, config.corpus.language, store, study.threads)
    if study.listens:
        with problems.collect():
            _expect_listening(study, {name: each for name, each in inspections.items() if not each.errors})
    findings += first_findings(manifest, inspections, problems)
    needs = {part for name, options in study.sets.items() for part in FEATURE_SETS[name].uses(options)}
    findings += [
        Finding(name, reason, LEFT_OUT)
        for name, inspection in inspections.items()
        for part, reason in inspection.lacks.items()
        if part in needs
    ]
    if any(FEATURE_SETS[name].tagged for name in study.extracted.keys() - {CONTROLS}):
        with problems.collect():
            _check_tags(study, {name: each.tags for name, each in inspections.items() if each.tags})
    for analysis in analyses:
        if any("text" in FEATURE_SETS[name].uses(options) for name, options in analysis.sets.items()):
            with problems.collect():
                found = {name: each.origin for name, each in inspections.items()}
                check_origins(analysis.manifest, transcript_origins(analysis.manifest, found))
    if paths.TRANSCRIPTS.is_dir() and not problems and (corrected := unused_corrections(study)):
        log.warning("%s: corrected, and not used. Name each in the manifest's `transcript` column.", some_of(corrected))
    if left_out(findings):
        with problems.collect():
            check_losses(manifest, findings, study.fewest_in_a_class)
    return findings


def _check_rankers(study: Study, n_features: int, problems: Problems) -> None:
    folds = study.config.evaluation.folds
    n_rows = int((study.manifest.included["split"] == "train").sum()) * (folds - 1) // folds
    for label, ranker in study.rankers.items():
        with problems.collect(f"config, selection, {label}"):
            selector = build_selector(study.config, ranker)
            selector.check_size(n_rows, n_features)
            if (seconds := selector.estimated_seconds(n_rows, n_features, study.n_folds)) > 1_800:
                log.info("%s will take roughly %s of one processor's time.", label, spoken_duration(seconds))


def _expect_listening(study: Study, inspections: dict[str, Inspection]) -> None:
    """Fetch the models now, where there is a network, and count on the transcripts that they will make."""
    listener, needed = listener_of(study), set[str]()
    for name, inspection in inspections.items():
        tasks = listener.tasks(Recording(study.manifest.sources[name])) if inspection.seconds else []
        if "speakers" in tasks and (inspection.seconds or 0) >= SHORTEST_DIALOGUE_SECONDS:
            encoder_weights()
        if "asr" in tasks:
            inspection.lacks.pop("text", None)
            inspection.tags, inspection.origin = TAGGER, Path(listener.models["asr"][0]).name
        if "aligner" in tasks:
            inspection.notes = [note for note in inspection.notes if note != NO_TIMES]
        needed.update(tasks)
    pin_models(listener, needed)
    listener.fetch(needed)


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
