"""The text sets: their time through each interface, how it grows with length, and the Cantonese tagger's agreement.

python benchmarks/text.py [HKCANCOR_CHAT_FOLDER]
"""

import json
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from timing import print_header, print_row

from speechmarker import extract
from speechmarker.transcripts.participant import speech_of
from speechmarker.transcripts.reading import read_transcript
from speechmarker.transcripts.tagging import tagged_utterances

CHECKOUT = Path(__file__).parents[1]
SETS = ("linguistic", "lexical", "fluency")


def write_transcripts(folder, count, n_words):
    """Tagged CHAT, of sentences drawn from the demo's."""
    blocks = [
        block
        for file in sorted((CHECKOUT / "data" / "transcripts").iterdir())
        for block in file.read_text().removesuffix("@End\n").split("*PAR:")[1:]
    ]
    random, files = np.random.default_rng(0), []
    for number in range(count):
        lines, written = ["@UTF8\n@Begin\n@Languages:\teng\n@Participants:\tPAR Participant\n"], 0
        while written < n_words:
            main, _, tiers = blocks[random.integers(len(blocks))].split("\x15")
            lines.append(f"*PAR:{main}\x15{400 * written}_{400 * written + 2_000}\x15{tiers}")
            written += len(main.split()) - 1
        files.append(folder / f"{n_words}-{number}.cha")
        files[-1].write_text("".join(lines) + "@End\n")
    return files


def through_python(files):
    started = time.process_time()
    for name in SETS:
        for file in files:
            extract(name, transcript=file)
    return time.process_time() - started


def child_seconds(commands, folder):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    for program, *arguments in commands:
        subprocess.run(
            [Path(sys.executable).with_name(program), *arguments], cwd=folder, check=True, capture_output=True
        )
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def speed(folder):
    print_header("Transcripts", "Interface", "CPU s, three sets")
    files = write_transcripts(folder, 1_000, 150)
    print_row("1,000 of 150 words", "Python", f"{through_python(files):.1f}")
    commands = [["speechmarker", "extract", name, *files, "-o", "out.parquet"] for name in SETS]
    print_row("1,000 of 150 words", "CLI", f"{child_seconds(commands, folder):.1f}")
    rows = "".join(f"s{n},{'ab'[n % 2]},{file.name}\n" for n, file in enumerate(files))
    (folder / "recordings.csv").write_text("speaker,label,transcript\n" + rows)
    (folder / "config.yaml").write_text(json.dumps({"corpus": {"recordings": "recordings.csv"}}))
    shutil.copy(CHECKOUT / "Snakefile", folder)
    workflow = [["snakemake", "--cores", "2", "--until", "join_shards"]]
    print_row("1,000 of 150 words", "workflow, with its checks", f"{child_seconds(workflow, folder):.1f}")
    for count, n_words in ((100, 1_500), (10, 15_000), (1, 150_000)):
        print_row(
            f"{count} of {n_words:,} words",
            "Python",
            f"{through_python(write_transcripts(folder, count, n_words)):.1f}",
        )


def cantonese_agreement(folder):
    n_words = n_segmented = n_tagged = 0
    for file in sorted(folder.glob("*.cha")):
        transcript = read_transcript(file)
        speech = speech_of(transcript, transcript.speakers[0])
        for pair in zip(*(tagged_utterances(speech, "yue", "", retag) for retag in (False, True)), strict=True):
            own, tagger = (by_characters(utterance.tokens or ()) for utterance in pair)
            n_words += len(own)
            n_segmented += len(own.keys() & tagger.keys())
            n_tagged += len(own.items() & tagger.items())
    print(f"\nOf {n_words:,} words, {n_segmented / n_words:.1%} are cut alike, and {n_tagged / n_words:.1%} tagged too")


def by_characters(tokens):
    ends = np.cumsum([len(token.text) for token in tokens])
    return {(int(end), token.text): token.tag for end, token in zip(ends, tokens, strict=True)}


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        speed(Path(scratch))
    if sys.argv[1:]:
        cantonese_agreement(Path(sys.argv[1]))
