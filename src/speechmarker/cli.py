"""The `speechmarker` command. Each subcommand imports what it needs, so that `--help` is quick."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from speechmarker.errors import InputError, Problems

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def _about() -> None:
    """Speech biomarkers of dementia. Run a study with `snakemake --cores 8` in its folder."""


@app.command()
def check(
    config: Annotated[Path, typer.Option("--configfile", help="The study's config.")] = Path("config.yaml"),
) -> None:
    """Check the config and every input of the study in this folder, and list all problems at once."""
    from speechmarker.workflow.loading import load_study
    from speechmarker.workflow.stages.check import check_thoroughly, summary

    study, problems = load_study([config]), Problems()
    findings = check_thoroughly(study, problems)
    problems.raise_if_any()
    for finding in findings:
        print(f"{finding.recording}: {finding.problem}; {finding.action}")
    print(summary(study, findings))


def main() -> None:
    log = logging.getLogger("speechmarker")
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler())
    try:
        app()
    except InputError as error:
        sys.exit(str(error))
