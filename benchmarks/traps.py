"""Studies with a planted fault, which the top of the report should name.

    python benchmarks/traps.py SPEECHOCEAN_FOLDER WORK_FOLDER

Speakers get a label at random, and one class gets faint mains hum, or goes through MP3 at 8 kHz and back to WAV at
16 kHz. In the third study the label follows age.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pandas as pd
import soundfile
import soxr
from timing import print_header, print_row

from speechmarker.audio.decode import SAMPLE_RATE, decode

CHECKOUT = Path(__file__).parents[1]


def with_hum(samples, scratch):
    """50 Hz and its third harmonic, 40 dB under the speech."""
    phase = 2 * np.pi * 50 * np.arange(len(samples)) / SAMPLE_RATE
    return samples + 0.01 * samples.std() * (np.sin(phase) + np.sin(3 * phase))


def through_mp3(samples, scratch):
    with av.open(str(file := scratch / "scratch.mp3"), "w") as container:
        stream = container.add_stream("mp3", rate=8_000, layout="mono", bit_rate=32_000)
        frame = av.AudioFrame.from_ndarray(soxr.resample(samples, SAMPLE_RATE, 8_000)[None], "flt", "mono")
        frame.sample_rate, frame.pts = 8_000, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return decode(file).samples


def trap(rows, folder, damage):
    """Runs the study, and returns the alarms on its report. With no `damage`, the label follows age."""
    folder.mkdir(parents=True, exist_ok=True)
    ages, random = rows.groupby("speaker")["age"].first(), np.random.default_rng(0)
    cases = random.permutation(ages) if damage else ages + random.normal(0, 3, len(ages))
    rows = rows.assign(label=rows["speaker"].map(pd.Series(cases, ages.index).rank(pct=True, method="first") > 0.5) * 1)
    for index, row in rows.iterrows() if damage else ():
        samples = decode(row["audio"]).samples
        rows.at[index, "audio"] = f"{index}.wav"
        soundfile.write(folder / f"{index}.wav", damage(samples, folder) if row["label"] else samples, SAMPLE_RATE)
    rows[["speaker", "label", "age", "sex", "audio"]].to_csv(folder / "recordings.csv", index=False)
    config = {"corpus": {"recordings": "recordings.csv"}, "features": ["egemaps"], "selection": {"rankers": "auto"}}
    (folder / "config.yaml").write_text(json.dumps(config))
    shutil.copy(CHECKOUT / "Snakefile", folder)
    subprocess.run([Path(sys.executable).with_name("snakemake"), "-q", "--cores", "2"], cwd=folder, check=True)
    return re.findall(r"can be predicted from (.*?), with", (folder / "results" / "report.html").read_text())


if __name__ == "__main__":
    corpus, work = (Path(each).resolve() for each in sys.argv[1:])
    rows = pd.read_csv(corpus / "participants.csv").groupby("speaker").head(3)
    rows["audio"] = [str(corpus / name) for name in rows["audio"]]
    print_header("Trap", "Speech", "Covariates", "Metadata", "Room", "Alarms")
    for name, damage in {"hum": with_hum, "mp3": through_mp3, "age": None}.items():
        alarms = trap(rows, work / name, damage)
        scores = pd.read_csv(work / name / "results" / "tables" / "metrics.csv").query("metric == 'balanced_accuracy'")
        scores = scores.query("method != 'auto' or n_features == 15").groupby("method")["value"].first()
        shown = scores[["auto", "control_covariates", "control_metadata", "control_non_speech"]]
        print_row(name, *(f"{score:.2f}" for score in shown), "; ".join(alarms))
