"""The `speechmarker` command. Each subcommand imports what it needs, so that `--help` is quick."""

import io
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
def init(
    folder: Annotated[Path, typer.Argument(help="Where the study goes.")],
    preset: Annotated[str | None, typer.Option(help="In place of the demo: adress, ad2021, jccocc or thesis.")] = None,
) -> None:
    """Make a study, ready to run on the demo corpus. Edit its config.yaml to use your own."""
    from speechmarker.new_study import make_study

    make_study(folder, preset)
    print(f"Made {folder}. In it, {'look over config.yaml, then ' * bool(preset)}run: snakemake --cores 8")


@app.command()
def check(
    config: Annotated[Path, typer.Option("--configfile", help="The study's config.")] = Path("config.yaml"),
) -> None:
    """Check the config and every input of the study in this folder, and list all problems at once."""
    from speechmarker.workflow.loading import load_study

    study, problems = load_study([config]), Problems()
    if study.config.has_corpus:
        from speechmarker.workflow.stages.check import check_thoroughly, summary

        findings = check_thoroughly(study, problems)
        problems.raise_if_any()
        for finding in findings:
            print(f"{finding.recording}: {finding.problem}; {finding.action}")
        print(summary(study, findings))
    if "thesis" in study.config.model_fields_set:
        from speechmarker.workflow.stages.thesis_data import time_estimate
        from speechmarker.workflow.thesis_plan import wanted_experiments

        print(time_estimate(study, wanted_experiments(study)))


@app.command()
def extract(
    feature_set: Annotated[str, typer.Argument(help="A set's name, such as egemaps or lexical.")],
    files: Annotated[
        list[Path], typer.Argument(help="Audio, transcripts or folders. Two with one stem are one recording.")
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .csv or .parquet file; else CSV is printed.")
    ] = None,
    language: Annotated[str, typer.Option(help="en, zh or yue.")] = "en",
    participant: Annotated[str | None, typer.Option(help="The speaker or tier that counts.")] = None,
    tagger: Annotated[str, typer.Option(help="stanza or spacy.")] = "stanza",
    retag: Annotated[bool, typer.Option("--retag", help="Tag even transcripts that have %mor.")] = False,
    model: Annotated[str | None, typer.Option(help="A hub name or a folder.")] = None,
    device: Annotated[str, typer.Option(help="auto, cpu or cuda.")] = "auto",
    option: Annotated[
        list[str] | None, typer.Option(help="One of the set's options, as in source=words; or asr=MODEL.")
    ] = None,
) -> None:
    """Measure one feature set on some files, with no study. A file that yields nothing gets an empty row."""
    from speechmarker.config_file import parse_options
    from speechmarker.features.standalone import write_features

    settings = {"language": language, "tagger": tagger, "retag": retag, "model": model, "device": device}
    write_features(feature_set, files, output, participant, settings | parse_options(option or []))


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(help="A study's results/model folder.")],
    files: Annotated[
        list[Path] | None, typer.Argument(help="Audio, transcripts or folders. Two with one stem are one recording.")
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Also write a .csv file.")] = None,
    table: Annotated[Path | None, typer.Option(help="Ready-made features, if the study had a table.")] = None,
    participant: Annotated[str | None, typer.Option(help="The speaker or tier that counts.")] = None,
    covariate: Annotated[list[str] | None, typer.Option(help="A confounder of the study's, as in age=71.")] = None,
    device: Annotated[str, typer.Option(help="auto, cpu or cuda.")] = "auto",
) -> None:
    """Score new recordings with a study's model, and show the features behind each score."""
    from speechmarker.corpus.identity import recording_names
    from speechmarker.features.standalone import sources_of_files
    from speechmarker.files import check_output
    from speechmarker.predict import DISCLAIMER, Predictor, as_table, as_text
    from speechmarker.storage import write_csv

    check_output(output, ".csv")
    predictor, predictions = Predictor.load(model, device), []
    sources = sources_of_files(files or [], participant or predictor.model.participant)
    covariates = dict(each.partition("=")[::2] for each in covariate or [])
    for prediction in predictor.predict(dict(zip(recording_names(sources), sources, strict=True)), table, covariates):
        predictions.append(prediction)
        print(as_text(prediction, predictor.model), end="\n\n", flush=True)
    training = predictor.model.training
    print(f"Trained on {training.n_speakers} speakers; in cross-validation, {training.score}. {DISCLAIMER}")
    if output:
        write_csv(output, as_table(predictions))
    if all(each.predicted is None for each in predictions):
        raise typer.Exit(1)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    log = logging.getLogger("speechmarker")
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler())
    try:
        app()
    except InputError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename or 'speechmarker'}: {error.strerror or error}.")
