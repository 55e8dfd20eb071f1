"""Each audio set's CPU time against eGeMAPS, and its time and memory on an hour.

    python benchmarks/audio.py speed FOLDER [SET ...]
    python benchmarks/audio.py hour FOLDER [SET ...]

FOLDER holds FLAC files of speech. `hour` repeats them to 6 and to 60 minutes, and runs the command on each.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
from timing import best_of_turns, print_header, print_row

from speechmarker import extract
from speechmarker.audio.decode import SAMPLE_RATE, decode

SETS = ["egemaps", "is10", "emobase", "compare", "covarep", "acoustic", "cpps", "pause"]


def speed(files, sets):
    def measure(name):
        return [extract(name, audio=file) for file in files]

    seconds = best_of_turns([partial(measure, name) for name in sets], turns=2)
    minutes = sum(decode(file).seconds for file in files) / 60
    print_header("Set", "CPU s for a minute", f"Against {sets[0]}")
    for name, taken in zip(sets, seconds, strict=True):
        print_row(f"`{name}`", f"{taken / minutes:.2f}", f"{taken / seconds[0]:.1f}×")


def command_usage(name, path):
    name, _, model = name.partition("=")
    command = [Path(sys.executable).with_name("speechmarker"), "extract", name, path, "-o", path.with_suffix(".csv")]
    _, status, usage = os.wait4(subprocess.Popen([*command, *(["--model", model] if model else [])]).pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20


def hour(files, sets):
    speech = np.concatenate([decode(file).samples for file in files])
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder) / f"{minutes}.wav" for minutes in (6, 60)]
        for path in paths:
            soundfile.write(path, np.resize(speech, int(path.stem) * 60 * SAMPLE_RATE), SAMPLE_RATE)
        print_header("Set", "CPU s, 6 minutes", "CPU s, 60 minutes", "Peak GB, 60 minutes")
        for name in sets:
            (short, _), (long, gigabytes) = (command_usage(name, path) for path in paths)
            print_row(f"`{name}`", f"{short:.1f}", f"{long:.0f}", f"{gigabytes:.2f}")


if __name__ == "__main__":
    {"speed": speed, "hour": hour}[sys.argv[1]](sorted(Path(sys.argv[2]).glob("*.flac")), sys.argv[3:] or SETS)
