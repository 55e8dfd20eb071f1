"""Timing on a machine whose speed drifts: rivals take turns, and each keeps its best turn."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]


def program(name):
    return Path(sys.executable).with_name(name)


def best_of_turns(rivals, turns=5, clock=time.process_time):
    """CPU seconds for one call of each rival, after a first call that is not counted."""
    best = [float("inf")] * len(rivals)
    for turn in range(turns + 1):
        for index, rival in enumerate(rivals):
            started = clock()
            rival()
            if turn:
                best[index] = min(best[index], clock() - started)
    return best


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*titles):
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))


def seconds_of(work, *arguments, **options):
    """By the clock on the wall, since a second core is part of what is timed."""
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def command_seconds(name, *arguments, cwd=None):
    return seconds_of(subprocess.run, [program(name), *arguments], cwd=cwd, check=True, capture_output=True)


def script_seconds(name, *files):
    return command_seconds("python", Path(__file__).with_name("plain_scripts.py"), name, *files)


def make_study(folder, **config):
    folder.mkdir(exist_ok=True)
    (folder / "config.yaml").write_text(json.dumps(config))
    shutil.copy(CHECKOUT / "Snakefile", folder)
    return folder


def ratio(theirs, ours):
    return f"{theirs / ours:.{1 if theirs < 10 * ours else 0}f}×"
