"""Wires files to the stages in `speechmarker.workflow.stages`. A rule's `shaped_by` decides when it runs again."""

import sys

from speechmarker import InputError
from speechmarker.workflow import paths
from speechmarker.workflow.plan import Plan

try:
    plan = Plan(workflow.config_settings.configfiles, workflow.config_settings.config)
except InputError as error:
    sys.exit(f"\n{error}\n")

study = plan.study
PYTHON = plan.python
FEATURE_FILES = expand(paths.FEATURES, name=sorted(study.set_names))
RESULTS = [paths.REPORT, paths.METRICS, paths.BIOMARKERS, paths.QUALITY, paths.SPLITS, *FEATURE_FILES]


def job(stage, wildcards=""):
    return f"{{PYTHON}} -m speechmarker.workflow.job {stage} {{threads}} {{log}} {wildcards}"


# Not a rule: Snakemake overlooks the changed params of every job that waits on one through `ancient`.
onstart:
    if not plan.check(workflow.resource_settings.local_cores or workflow.resource_settings.cores or 1):
        sys.exit(1)


wildcard_constraints:
    name=r"\w+",
    method=r"\w+",
    shard=r"\d+",
    batch=r"\d+",
    batches=r"\d+",


include: "features.smk"
include: "selection.smk"
include: "report.smk"
