"""How closely `covarep_frames` follows COVAREP's own output.

    python benchmarks/covarep_agreement.py FOLDER

FOLDER has, for each clip, NAME.flac, COVAREP's tracks in NAME.parquet, and its Rd as the paper has it in
NAME.rd_paper.parquet. Figures are medians over clips, on the rows that both call voiced.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from timing import print_header, print_row

from speechmarker.features import covarep_frames


def reference_tracks(clip):
    """With the paper's Rd, and MCEP moved back to the times that it was measured at."""
    tracks = pd.read_parquet(clip.with_suffix(".parquet"))
    tracks[["Rd", "Rd_conf"]] = pd.read_parquet(clip.with_suffix(".rd_paper.parquet"))[["Rd", "Rd_conf"]]
    n_samples = soundfile.info(clip).frames
    first, last = 800, 800 + (n_samples - 1_598) // 160 * 160
    measured_at = (first + (last - first) * tracks["time"] * 16_000 / n_samples) / 16_000
    for name in tracks.filter(like="MCEP"):
        tracks[name] = np.interp(tracks["time"], measured_at, tracks[name])
    return tracks


def compare_clip(clip):
    """A row for each track: the agreement, and the level and spread of ours against the reference's."""
    theirs, ours = reference_tracks(clip), covarep_frames(*soundfile.read(clip))
    assert np.allclose(ours["time"], theirs["time"], atol=1e-5)
    voiced, rows = (ours["VUV"] == 1) & (theirs["VUV"] == 1), {}
    for name in theirs.columns[1:]:
        mine, reference = (each.loc[voiced, name] for each in (ours, theirs))
        if name == "VUV":
            rows[name] = (ours[name] == theirs[name]).mean(), np.nan, np.nan
        elif name.startswith("HMPDM"):
            rows[name] = np.cos(mine - reference).mean(), np.nan, np.nan
        else:
            spread = reference.std() if name != "QOQ" else reference[reference <= 1].std()
            correlation = mine.corr(reference, "spearman" if name == "QOQ" else "pearson")
            rows[name] = correlation, (mine.median() - reference.median()) / spread, mine.std() / spread
    return pd.DataFrame(rows, index=["agreement", "offset", "spread"]).T


def agreement(folder):
    by_clip = pd.concat(compare_clip(clip) for clip in sorted(Path(folder).glob("*.flac")))
    return by_clip.groupby(level=0, sort=False).median()


if __name__ == "__main__":
    table = agreement(sys.argv[1])
    print_header("Track", "Agreement", "Lowest", "Offset of the median, in SDs", "Ratio of SDs")
    for name, rows in table.groupby(table.index.str.replace(r"_\d+", "", regex=True), sort=False):
        typical = rows.mean() if name == "HMPDM" else rows.median()
        lowest = f"{rows['agreement'].min():.3f}" if len(rows) > 1 else ""
        levels = ("", "") if np.isnan(typical["offset"]) else (f"{typical['offset']:+.2f}", f"{typical['spread']:.2f}")
        print_row(name, f"{typical['agreement']:.3f}", lowest, *levels)
