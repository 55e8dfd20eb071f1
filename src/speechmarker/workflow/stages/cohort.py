"""Settles which recordings are analysed, and deals their speakers into folds."""

import numpy as np
import pandas as pd

from speechmarker.errors import Problems, some_of
from speechmarker.features.inspection import inspect_all
from speechmarker.learning.splits import held_out_masks
from speechmarker.progress import log
from speechmarker.storage import Store, read_parquet, write_csv, write_parquet
from speechmarker.workflow import paths
from speechmarker.workflow.quality import LEFT_OUT, Finding, check_losses, first_findings, left_out, quality_table
from speechmarker.workflow.study import Study


def run(study: Study) -> None:
    manifest, evaluation = study.manifest, study.config.evaluation
    inspections = inspect_all(
        manifest.sources if study.sets else {}, study.config.corpus.language, Store(paths.STORE), study.threads
    )
    problems = Problems()
    findings = first_findings(manifest, inspections, problems)
    problems.raise_if_any()
    for name in study.set_names:
        findings += _gaps(name)
    check_losses(manifest, findings, evaluation.folds)

    rows = manifest.rows[["speaker", "label", "split", "task"]].assign(
        used=manifest.rows.index.isin(manifest.included.index.difference(left_out(findings))),
        seconds=pd.Series({name: each.seconds for name, each in inspections.items()}, dtype=float),
    )
    quality = quality_table(manifest, findings)
    write_csv(paths.at(paths.QUALITY), quality)
    write_parquet(
        paths.at(paths.COHORT),
        rows.join(manifest.covariates.add_prefix("covariate:")).reset_index(),
        positive=manifest.positive,
        sets=study.set_names,
        quality=quality.to_dict("list"),
    )
    write_parquet(paths.at(paths.SPLITS), _splits(study, rows[rows["used"] & (rows["split"] == "train")]))
    log.info("%d recordings are analysed and %d left out", rows["used"].sum(), (~rows["used"]).sum())


def _gaps(name: str) -> list[Finding]:
    table, about = read_parquet(paths.at(paths.FEATURES, name=name))
    unmeasured, infinite = about["unmeasured"], about.get("infinite", {})
    nulls = table.set_index("recording").drop(index=list(unmeasured)).isna()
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


def _splits(study: Study, training: pd.DataFrame) -> pd.DataFrame:
    folds, repeats = study.config.evaluation.folds, study.config.evaluation.repeats
    labels, speakers = (training[column].to_numpy(dtype=str) for column in ("label", "speaker"))
    held_out = held_out_masks(labels, speakers, folds, repeats, study.config.seed)
    grid = pd.MultiIndex.from_product(
        [range(repeats), range(folds), training.index], names=["repeat", "fold", "recording"]
    )
    return grid.to_frame(index=False).assign(
        speaker=np.tile(speakers, len(held_out)), role=np.where(held_out.ravel(), "held_out", "train")
    )
