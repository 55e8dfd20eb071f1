"""Settles which recordings are analysed, and deals their speakers into folds."""

import numpy as np
import pandas as pd

from speechmarker.corpus.manifest import check_class_sizes, check_sites
from speechmarker.errors import Problems, some_of
from speechmarker.features.inspection import inspect_all
from speechmarker.learning.splits import drawn_for_test, held_out_masks
from speechmarker.progress import log
from speechmarker.storage import Store, read_parquet, write_csv, write_parquet
from speechmarker.workflow import paths
from speechmarker.workflow.listening import heard_in, heard_sources
from speechmarker.workflow.quality import (
    LEFT_OUT,
    Finding,
    check_losses,
    first_findings,
    left_out,
    quality_table,
    transcript_origins,
)
from speechmarker.workflow.study import Study


def run(study: Study) -> None:
    manifest, store = study.manifest, Store(paths.STORE)
    heard = {name: each for shard in range(len(study.shards)) for name, each in heard_in(study, shard).items()}
    sources = heard_sources(study, heard) if study.sets or study.has_audio_controls else {}
    inspections = inspect_all(sources, study.config.corpus.language, store, study.threads)
    problems = Problems()
    findings = first_findings(manifest, inspections, problems)
    problems.raise_if_any()
    findings += [Finding(name, *note) for name in sources.keys() & heard for note in heard[name].notes]
    for name in study.set_names:
        findings += _gaps(name, manifest.included.index)
    check_losses(manifest, findings, study.fewest_in_a_class)

    rows = manifest.rows[["speaker", "label", "split", "task"]].assign(
        used=manifest.rows.index.isin(manifest.included.index.difference(left_out(findings))),
        value=np.nan if manifest.values is None else manifest.values,
        seconds=pd.Series({name: each.seconds for name, each in inspections.items()}, dtype=float),
        sample_rate=pd.Series({name: each.sample_rate for name, each in inspections.items()}, dtype=float),
        origin=transcript_origins(manifest, {name: each.origin for name, each in inspections.items()}),
    )
    if share := study.config.evaluation.test_share:
        used = rows[rows["used"]]
        speakers, draw = used["speaker"].to_numpy(dtype=str), study.config.evaluation.test_draw
        rows.loc[used.index[drawn_for_test(_targets(used), speakers, share, study.config.seed, draw)], "split"] = "test"
        check_class_sizes(rows[rows["used"]], study.fewest_in_a_class, "Without the speakers of evaluation.test_share")
    quality = quality_table(manifest, findings)
    write_csv(study.path(paths.QUALITY), quality)
    write_parquet(
        study.path(paths.COHORT),
        rows.join(manifest.covariates.add_prefix("covariate:")).reset_index(),
        positive=manifest.positive,
        numeric=manifest.values is not None,
        sets=study.set_names,
        confounders=study.config.evaluation.remove_confounders,
        quality=quality.to_dict("list"),
    )
    write_parquet(study.path(paths.SPLITS), _splits(study, rows[rows["used"] & (rows["split"] == "train")]))
    log.info("%d recordings are analysed and %d left out", rows["used"].sum(), (~rows["used"]).sum())


def _gaps(name: str, recordings: pd.Index) -> list[Finding]:
    table, about = read_parquet(paths.at(paths.FEATURES, name=name))
    unmeasured, infinite = (
        {recording: why for recording, why in about.get(key, {}).items() if recording in recordings}
        for key in ("unmeasured", "infinite")
    )
    nulls = table.set_index("recording").loc[recordings.difference(list(unmeasured))].isna()
    # A column that no recording has says nothing about any one of them.
    counts = nulls.loc[:, ~nulls.all()].sum(axis=1)
    filled = "filled with each training fold's median"
    return [
        *(Finding(recording, reason, LEFT_OUT, name) for recording, reason in unmeasured.items()),
        *(
            Finding(recording, f"infinite in {some_of(columns, 3)}", "taken as null", name)
            for recording, columns in infinite.items()
        ),
        *(
            Finding(recording, f"{n} of {nulls.shape[1]} values are null", filled, name)
            for recording, n in counts[counts > 0].items()
        ),
    ]


def _targets(rows: pd.DataFrame) -> np.ndarray:
    return rows["label"].to_numpy(dtype=str) if rows["value"].isna().all() else rows["value"].to_numpy()


def _splits(study: Study, training: pd.DataFrame) -> pd.DataFrame:
    evaluation, speakers = study.config.evaluation, training["speaker"].to_numpy(dtype=str)
    if evaluation.site:
        sites = study.manifest.covariates.loc[training.index, evaluation.site]
        check_sites(training, sites, str(study.manifest.columns.sheet.path))
        held_out, repeats = sites.to_numpy() == np.unique(sites)[:, None], 1
    else:
        repeats = evaluation.repeats
        held_out = held_out_masks(_targets(training), speakers, evaluation.folds, repeats, study.config.seed)
    grid = pd.MultiIndex.from_product(
        [range(repeats), range(len(held_out) // repeats), training.index], names=["repeat", "fold", "recording"]
    )
    return grid.to_frame(index=False).assign(
        speaker=np.tile(speakers, len(held_out)), role=np.where(held_out.ravel(), "held_out", "train")
    )
