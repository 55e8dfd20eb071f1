"""Wires files to the stages in `speechmarker.workflow.stages`. A rule's `shaped_by` decides when it runs again."""

import sys
import time
from pathlib import Path

from speechmarker import InputError
from speechmarker.workflow import paths
from speechmarker.workflow.plan import Plan
from speechmarker.workflow.resources import JobSizes, declared

# Snakemake chooses its executor only after it has read the rules, so the profile's partition is the sign.
ON_CLUSTER = "slurm_partition" in list(workflow.resource_settings.default_resources or ())

try:
    plan = Plan(
        workflow.config_settings.configfiles,
        workflow.config_settings.config,
        on_cluster=ON_CLUSTER,
    )
except InputError as error:
    sys.exit(f"\n{error}\n")

study, analyses, needs = plan.study, plan.analyses, JobSizes(plan)
PYTHON, STARTED = plan.python, time.time()
SHARED_LOG = paths.LOG.format(root=paths.MAIN)

# On a workstation, one job at a time has the GPU, and sizes its batches to all of it.
if not plan.on_cluster and "gpu" not in workflow.global_resources:
    workflow.register_resource("gpu", 1)


def job(stage, wildcards="", root="{wildcards.root}"):
    return f"{{PYTHON}} -m speechmarker.workflow.job {stage} {{threads}} {{log}} {root} {wildcards}"


def at_root(pattern, **wildcards):
    return expand(pattern, allow_missing=True, **wildcards)


# Not a rule: Snakemake overlooks the changed params of every job that waits on one through `ancient`.
onstart:
    if plan.config.has_corpus and not plan.check(min(8, workflow.resource_settings.local_cores or workflow.resource_settings.cores or 1)):
        sys.exit(1)


onsuccess:
    for page in (Path(paths.REPORT.format(root=paths.MAIN)), Path(paths.THESIS, "index.html")):
        if page.exists() and page.stat().st_mtime > STARTED:
            print(f"Open {page}", file=sys.stderr)


wildcard_constraints:
    root="|".join(analyses),
    name=r"\w+",
    method=r"\w+",
    shard=r"\d+",
    batch=r"\d+",
    batches=r"\d+",


if plan.config.has_corpus:
    RESULTS = expand([paths.REPORT, paths.MODEL, paths.QUALITY, paths.SPLITS], root=analyses)
    RESULTS += expand(paths.TABLE, root=analyses, table=paths.TABLES, suffix="csv")
    RESULTS += [paths.FEATURES.format(name=name) for each in analyses.values() for name in each.set_names]

    include: "features.smk"
    include: "selection.smk"
    include: "report.smk"

else:
    RESULTS = [paths.THESIS]


include: "thesis.smk"
