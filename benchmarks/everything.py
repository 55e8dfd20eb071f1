"""Every feature set, selector and stage, on small and large inputs, beside its peer or baseline.

    python benchmarks/everything.py DATA [start] [sets] [opensmile] [selectors] [networks] [recovery] [stages]

DATA holds `speechocean762/` and `primock57-transcripts/`. A ratio above 1 means that speechmarker is the faster.
"""

import sys
from pathlib import Path

import speed_of_selectors
import speed_of_sets
import speed_of_stages

PARTS = {
    "start": lambda data: speed_of_stages.start(),
    "sets": speed_of_sets.every_set,
    "opensmile": speed_of_sets.opensmile_together,
    "selectors": lambda data: speed_of_selectors.selectors(),
    "networks": lambda data: speed_of_selectors.networks(),
    "recovery": lambda data: speed_of_selectors.recovery(),
    "stages": lambda data: speed_of_stages.stages(),
}

if __name__ == "__main__":
    for part in sys.argv[2:] or PARTS:
        PARTS[part](Path(sys.argv[1]).resolve())
