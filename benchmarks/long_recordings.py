"""Each audio set's time and memory on 6 and on 60 minutes, through the command.

    python benchmarks/long_recordings.py FOLDER [SET[=MODEL] ...]

FOLDER holds FLAC files of speech, which are repeated to those lengths.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from timing import print_header, print_row, program

from speechmarker.audio.decode import SAMPLE_RATE, decode

SETS = ["egemaps", "is10", "emobase", "compare", "covarep", "acoustic", "cpps", "pause"]


def command_usage(name, path):
    name, _, model = name.partition("=")
    command = [program("speechmarker"), "extract", name, path, "-o", path.with_suffix(".csv")]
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
    hour(sorted(Path(sys.argv[1]).glob("*.flac")), sys.argv[2:] or SETS)
