"""The feature sets through Python, the command and the workflow, beside a plain loop over a library."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from plain_scripts import MODELS, SCRIPTS
from timing import command_seconds, make_study, print_header, print_row, ratio, script_seconds, seconds_of

from speechmarker import extract_all
from speechmarker.features.registry import FEATURE_SETS
from speechmarker.transcripts.participant import speech_of
from speechmarker.transcripts.reading import read_transcript

# No peer of `covarep` or `acoustic` runs without MATLAB or a toolbox, so eGeMAPS is their baseline. That of the
# tagged sets is the tagging alone. `electra`, `hubert` and `wavlm` run the code of `bert` and `wav2vec2`.
PEERS = {
    **{"egemaps": "eGeMAPSv02", "is10": "IS10", "emobase": "emobase", "compare": "ComParE_2016"},
    **{
        "covarep": "eGeMAPSv02",
        "acoustic": "eGeMAPSv02",
        "cpps": "Praat" if find_spec("parselmouth") else "eGeMAPSv02",
    },
    **{"pause": "Silero", "linguistic": "spaCy", "lexical": "spaCy", "fluency": "spaCy"},
    **{name: name for name in MODELS},
}
SMALL, LARGE, LARGE_FOR_ENCODERS = 4, 240, 24


def write_manifest(folder, files, column):
    rows = pd.DataFrame({"speaker": range(len(files)), column: files})
    rows.assign(label=rows["speaker"] % 2).to_csv(folder / "recordings.csv", index=False)


def workflow_seconds(folder, sets, files, **config):
    """Up to the feature files, with the checks that come first."""
    options = {"features": sets, "evaluation": {"folds": 2, "controls": False}, **config}
    make_study(folder, corpus={"recordings": "recordings.csv"}, **options)
    write_manifest(folder, files, "audio" if files[0].endswith(".flac") else "transcript")
    return command_seconds(
        "snakemake", *(f"results/features/{name}.parquet" for name in sets), "--cores", "2", cwd=folder
    )


def texts_of(data, folder):
    """What each patient says in a consultation, in pieces of about 150 words."""
    files = []
    for file in sorted((data / "primock57-transcripts").glob("*_patient.TextGrid")):
        for piece in re.findall(r"(?:\S+ ){140}[^.?]*[.?]", speech_of(read_transcript(file), None).text):
            files.append(folder / f"{len(files)}.txt")
            files[-1].write_text(piece, encoding="utf-8")
    return list(map(str, files))


@cache
def peer_seconds(peer, files):
    """Once it is loaded, and as a script."""
    measure = SCRIPTS[peer]()
    measure(files[0])
    return seconds_of(lambda: [measure(file) for file in files]), script_seconds(peer, *files)


def every_set(data):
    sounds = list(map(str, sorted((data / "speechocean762" / "audio").iterdir())))[::3]
    print_header("Set", "Beside", "Files", "Its script, s", "Python", "Command", "Workflow")
    with TemporaryDirectory() as scratch:
        texts = texts_of(data, Path(scratch))
        for name, peer in PEERS.items():
            every, model = sounds if FEATURE_SETS[name].needs == "audio" else texts, MODELS.get(name)
            extract_all(name, every[-2:], tagger="spacy", model=model)
            for files in (every[:SMALL], every[: LARGE_FOR_ENCODERS if model else LARGE]):
                loaded, script = peer_seconds(peer, tuple(files))
                folder, options = Path(scratch) / f"{name}-{len(files)}", ["--model", model] if model else []
                ratios = (
                    ratio(loaded, seconds_of(extract_all, name, files, tagger="spacy", model=model)),
                    ratio(
                        script, command_seconds("speechmarker", "extract", name, *files, "--tagger", "spacy", *options)
                    ),
                    ratio(script, workflow_seconds(folder, [name], files, tagger="spacy", models=MODELS)),
                )
                print_row(f"`{name}`", "transformers" if model else peer, len(files), f"{script:.1f}", *ratios)


def opensmile_together(data):
    """The three sets on all of speechocean762, and then with one recording added."""
    files, sets = list(map(str, sorted((data / "speechocean762" / "audio").iterdir()))), ["egemaps", "is10", "emobase"]
    plain = script_seconds("three_sets", *files[:-1])
    with TemporaryDirectory() as scratch:
        ours, again = (workflow_seconds(Path(scratch), sets, each) for each in (files[:-1], files))
        logs = "".join(file.read_text() for file in Path(scratch).glob("results/logs/extract/*"))
    print_header("Recordings", "Plain loop, s", "Workflow", "Ratio", "With one more, s", "Measured then, by set")
    print_row(
        len(files) - 1,
        f"{plain:.0f}",
        f"{ours:.0f}",
        f"{plain / ours:.2f}×",
        f"{again:.0f}",
        re.findall(r"measured (\d+)", logs),
    )
