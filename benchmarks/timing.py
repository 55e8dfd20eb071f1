"""Timing on a machine whose speed drifts: rivals take turns, and each keeps its best turn."""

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
