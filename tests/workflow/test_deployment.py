"""From the wheel, and on a cluster."""

import re
import shlex
import shutil
import site
import subprocess
import sys

import pandas as pd
import pytest
from manual import examples
from slurm import run_with_slurm
from sounds import CHECKOUT, DEMO
from studies import StudyFolder

from speechmarker import InputError
from speechmarker.errors import require

SMALL = {
    "corpus": {"recordings": "data/recordings.csv", "only": {"task": "garden"}},
    "features": ["emobase"],
    "selection": {"rankers": [{"method": "dfr", "steps": 20}], "sizes": [3]},
    "evaluation": {"folds": 2, "repeats": 1, "controls": False, "permutations": 0},
}
TARGET = "results/tables/metrics.csv"


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """A study that the wheel made and ran, in an environment that has our dependencies and not the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    python = folder / "environment" / "bin" / "python"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "environment"], check=True)
    packages = next((folder / "environment").glob("lib/*/site-packages"))
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=CHECKOUT, check=True)
    # A folder named in a .pth file is searched, but its own .pth files, such as the checkout's, are not read.
    (packages / "dependencies.pth").write_text(site.getsitepackages()[0])
    subprocess.run([python, "-m", "pip", "install", "-q", "--no-deps", "-I", *folder.glob("*.whl")], check=True)
    subprocess.run([python.with_name("speechmarker"), "init", "study"], cwd=folder, check=True)
    study = StudyFolder(folder / "study", SMALL)
    study.command(python, "-m", "snakemake", "--cores", "2")
    assert str(packages) in study.command(python, "-c", "import speechmarker; print(speechmarker)").output
    assert "already has" in study.command(python.with_name("speechmarker"), "init", ".", fails=True).output
    subprocess.run([python.with_name("speechmarker"), "init", "jccocc", "--preset", "JCCOCC"], cwd=folder, check=True)
    assert (folder / "jccocc" / "config.yaml").read_text() == (CHECKOUT / "presets" / "jccocc.yaml").read_text()
    return study


@pytest.mark.xdist_group("deployment")
def test_the_wheel_runs_a_study(local):
    assert "a balanced accuracy of" in (local.folder / "results" / "report.html").read_text()


@pytest.mark.xdist_group("deployment")
def test_the_commands_in_the_manual_run(local, tmp_path):
    shutil.copytree(local.folder, tmp_path, dirs_exist_ok=True)
    study = StudyFolder(tmp_path, SMALL)
    for name in ("a.wav", "b.mp3", "new.wav"):
        shutil.copy(DEMO / "audio" / "S01_garden.opus", tmp_path / name)
    shutil.copy(DEMO / "transcripts" / "S01_garden.cha", tmp_path / "new.cha")
    commands = {tuple(shlex.split(line, comments=True)) for block in examples("console") for line in block.splitlines()}
    for program, *arguments in commands:
        # This suite is what installing leads to, and whole studies are run by other tests.
        if program not in ("make", "pip", "cd"):
            study.command(program, *arguments, *["--dry-run"] * (program == "snakemake"))
    assert len(pd.read_csv(tmp_path / "features.csv")) == 2
    assert len(pd.read_parquet(tmp_path / "features.parquet")) == 80
    assert pd.read_csv(tmp_path / "scores.csv")["predicted"].isin(["control", "affected"]).all()


@pytest.mark.xdist_group("deployment")
def test_slurm_gets_the_gpu_request_retries_a_cancelled_job_and_gives_the_same_tables(local, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    shutil.copytree(local.folder, folder, ignore=shutil.ignore_patterns("results", ".snakemake"), dirs_exist_ok=True)
    profile = folder / "profiles" / "slurm" / "config.yaml"
    profile.write_text(profile.read_text().replace("YOUR_PARTITION", "main").replace("YOUR_ACCOUNT", "lab"))
    output = run_with_slurm(
        tmp_path_factory.mktemp("slurm"),
        f"""
        (until squeue --states RUNNING --noheader | grep -q .; do sleep 0.3; done; scancel 1) &
        snakemake --profile profiles/slurm --slurm-init-seconds-before-status-checks 2 --slurm-status-attempts 1 \\
            --seconds-between-status-checks 2 {TARGET}
        echo; squeue --states all --noheader --Format 'Comment:90,State:12,TimeLimit:12,tres-per-job:20'
        """,
        folder,
    )
    jobs = re.findall(r"(?m)^rule_(\S+) +([A-Z]+) +(\d+):00 +(\S+)", output)
    assert [name for name, _, _, gpu in jobs if "gpu" in gpu] == ["rank_wildcards_results_dfr_0_1"], output
    attempts = {state: int(minutes) for name, state, minutes, _ in jobs if name.startswith("listen")}
    assert attempts["COMPLETED"] == pytest.approx(2 * attempts["CANCELLED"], abs=2)
    for table in ("tables/metrics.csv", "tables/biomarkers.csv", "splits.parquet"):
        pd.testing.assert_frame_equal(StudyFolder(folder, SMALL).result(table), local.result(table))


def test_a_missing_extra_is_named_with_its_command():
    with pytest.raises(InputError, match="pip install no-such-module"):
        require("no_such_module", "Transcribing")
