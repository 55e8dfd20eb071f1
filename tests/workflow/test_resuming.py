"""A run that is killed, or meets a full disk, resumes by the documented commands to the same results."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sounds import DEMO
from studies import Run, StudyFolder

pytestmark = pytest.mark.xdist_group("resuming")

CONFIG = {
    "corpus": {"recordings": str(DEMO / "recordings.csv"), "only": {"task": "garden"}},
    "features": ["emobase"],
    "selection": {"rankers": ["fisher"], "sizes": [3]},
    "evaluation": {"folds": 2, "repeats": 1, "controls": False, "permutations": 0},
}
SNAKEMAKE = str(Path(sys.executable).with_name("snakemake"))
TARGET = "results/tables/metrics.csv"
RESUME = [SNAKEMAKE, TARGET, "--cores", "2", "--rerun-incomplete"]


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    study = StudyFolder(tmp_path_factory.mktemp("undisturbed"), CONFIG)
    study.run(TARGET)
    return study


def assert_same_results(study, undisturbed):
    for name in ("features/emobase.parquet", "splits.parquet", "tables/metrics.csv", "tables/biomarkers.csv"):
        pd.testing.assert_frame_equal(study.result(name), undisturbed.result(name))


def stored(folder):
    return {file: file.stat().st_mtime_ns for file in folder.glob("results/store/*/*.npz")}


def n_written(folder):
    return len(stored(folder)) + len(list(folder.glob("results/**/*.parquet")))


def test_ten_kills_lose_no_finished_work(tmp_path, undisturbed):
    study, random, finished, n_kills = StudyFolder(tmp_path, CONFIG), np.random.default_rng(0), {}, 0
    # Moments are set by how much has been written, so that they fall all through the run on any machine.
    total = n_written(undisturbed.folder)
    for moment in sorted([*random.integers(1, total - 10, 6), *random.integers(total - 10, total - 6, 4)]):
        run = subprocess.Popen(RESUME, cwd=tmp_path, stderr=subprocess.DEVNULL, start_new_session=True)
        while run.poll() is None and n_written(tmp_path) < moment:
            time.sleep(0.02)
        time.sleep(random.uniform(0, 0.3))
        with contextlib.suppress(ProcessLookupError):
            os.killpg(run.pid, signal.SIGKILL)
        n_kills += run.wait() == -signal.SIGKILL
        finished = stored(tmp_path) | finished
        subprocess.run([SNAKEMAKE, "--unlock"], cwd=tmp_path, check=True, capture_output=True)
    study.run(TARGET, "--rerun-incomplete")
    assert n_kills == 10
    assert finished.items() <= stored(tmp_path).items()
    assert_same_results(study, undisturbed)


def test_a_full_disk_loses_no_finished_work(tmp_path, undisturbed):
    if not shutil.which("unshare") or subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("needs to mount a small disk in a namespace of its own")
    study = StudyFolder(tmp_path, CONFIG)
    (tmp_path / "disk").mkdir()
    resume = " ".join(RESUME)
    script = f"""
        mount -t tmpfs -o size=560k none disk && cp Snakefile config.yaml disk && cd disk
        {resume} && exit 1
        mount -o remount,size=50m . && {SNAKEMAKE} --unlock && {resume} && cp -r results ..
    """
    run = subprocess.run(["unshare", "--mount", "bash", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "The disk is full" in run.stderr
    assert 0 < Run(run.stderr).computed("measured")["emobase"] < 40
    assert_same_results(study, undisturbed)
