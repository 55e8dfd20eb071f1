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


@app.command()
def extract(
    feature_set: Annotated[str, typer.Argument(help="A set's name, such as egemaps or lexical.")],
    files: Annotated[list[Path], typer.Argument(help="Audio and transcripts. Two with one stem are one recording.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .csv or .parquet file; else CSV is printed.")
    ] = None,
    language: Annotated[str, typer.Option(help="en, zh or yue.")] = "en",
    participant: Annotated[str | None, typer.Option(help="The speaker or tier that counts.")] = None,
    tagger: Annotated[str, typer.Option(help="stanza or spacy.")] = "stanza",
    retag: Annotated[bool, typer.Option("--retag", help="Tag even transcripts that have %mor.")] = False,
    model: Annotated[str | None, typer.Option(help="A hub name or a folder.")] = None,
    device: Annotated[str, typer.Option(help="auto, cpu or cuda.")] = "auto",
    option: Annotated[list[str] | None, typer.Option(help="One of the set's options, as in source=words.")] = None,
) -> None:
    """Measure one feature set on some files, with no study. A file that yields nothing gets an empty row."""
    from speechmarker.config_file import parse_options
    from speechmarker.features.standalone import extract_files

    settings = {"language": language, "tagger": tagger, "retag": retag, "model": model, "device": device}
    extract_files(feature_set, files, output, participant, settings | parse_options(option or []))


def main() -> None:
    log = logging.getLogger("speechmarker")
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler())
    try:
        app()
    except InputError as error:
        sys.exit(str(error))
