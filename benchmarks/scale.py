"""The workflow on 1,000 and 10,000 short recordings: each stage's time and memory, and the number of jobs.

    python benchmarks/scale.py [N ...]

The recordings are 1.5 s cuts of the demo's speech under fresh noise, four to a speaker.
"""

import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import soundfile
from timing import CHECKOUT, make_study, print_header, print_row, program

from speechmarker.audio.decode import SAMPLE_RATE, decode

CONFIG = {
    "corpus": {"recordings": "recordings.csv"},
    "features": ["egemaps", "is10", "emobase", "pause"],
    "selection": {"rankers": ["auto"]},
}
LENGTH = int(1.5 * SAMPLE_RATE)


def write_study(folder, count):
    demo = [decode(file).samples for file in sorted((CHECKOUT / "data" / "audio").iterdir())]
    random, rows = np.random.default_rng(0), ["speaker,label,audio"]
    for number in range(count):
        speech, label = demo[number // 4 % len(demo)], random.integers(2) if number % 4 == 0 else rows[-1].split(",")[1]
        starts = random.integers(len(speech) - LENGTH, size=3)
        cut = max((speech[start : start + LENGTH] for start in starts), key=np.std)
        soundfile.write(
            folder / f"{number}.wav", cut + random.normal(0, 0.002 + 0.0005 * int(label), LENGTH), SAMPLE_RATE
        )
        rows.append(f"s{number // 4},{label},{number}.wav")
    (folder / "recordings.csv").write_text("\n".join(rows))
    make_study(folder, **CONFIG)


def watched_run(folder):
    """By stage, the CPU seconds and the peak gigabytes of each job; and the run's seconds and number of jobs."""
    jobs, started = defaultdict(dict), time.perf_counter()
    with (folder / "output.log").open("w") as log:
        run = psutil.Popen([program("snakemake"), "--cores", "2"], cwd=folder, stderr=log)
        while run.poll() is None:
            with suppress(psutil.Error, FileNotFoundError):
                for process in run.children(recursive=True):
                    if (command := process.cmdline())[2:3] == ["speechmarker.workflow.job"]:
                        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
                        if peak:
                            jobs[command[3]][process.pid] = sum(process.cpu_times()[:2]), int(peak[1]) / 2**20
            time.sleep(0.2)
    output = (folder / "output.log").read_text()
    if run.returncode:
        raise subprocess.CalledProcessError(run.returncode, output[-3_000:])
    return jobs, time.perf_counter() - started, output.count("Finished jobid")


if __name__ == "__main__":
    for count in map(int, sys.argv[1:] or (1_000, 10_000)):
        with tempfile.TemporaryDirectory() as scratch:
            write_study(Path(scratch), count)
            jobs, seconds, n_jobs = watched_run(Path(scratch))
            idle = watched_run(Path(scratch))[1]
        print(f"\n{count:,} recordings: {n_jobs} jobs in {seconds:.0f} s, and {idle:.1f} s with nothing to do")
        print_header("Stage", "CPU s", "Peak GB")
        for stage, own in jobs.items():
            usage = np.array(list(own.values()))
            print_row(stage, f"{usage[:, 0].sum():.0f}", f"{usage[:, 1].max():.2f}")
