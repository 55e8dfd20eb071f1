"""Studies in temporary folders, run by the real workflow."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import pandas as pd
from sounds import CHECKOUT

from speechmarker.workflow.loading import load_study


@dataclass
class Run:
    output: str

    @property
    def jobs(self):
        """How many jobs of each rule ran."""
        return Counter(re.findall(r"^Finished jobid: \d+ \(Rule: (?!all)(\w+)\)", self.output, re.M))

    def computed(self, verb):
        """How many recordings each set "measured", or how many folds each method "ranked"."""
        counts = Counter()
        for name, count in re.findall(rf"^(\w+), \w+ \d+ of \d+: {verb} (\d+)", self.output, re.M):
            counts[name] += int(count)
        return dict(+counts)


class StudyFolder:
    def __init__(self, folder, config):
        self.folder, self.config, self.environment = folder, config, {}
        shutil.copy(CHECKOUT / "Snakefile", folder)
        self.save()

    def save(self):
        (self.folder / "config.yaml").write_text(json.dumps(self.config, indent=1))

    def command(self, program, *arguments, fails=False):
        self.save()
        finished = subprocess.run(
            [Path(sys.executable).parent / program, *arguments],
            cwd=self.folder,
            env=os.environ | self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert bool(finished.returncode) == fails, finished.stdout
        assert "Traceback" not in finished.stdout, finished.stdout
        return Run(finished.stdout)

    def run(self, *arguments, fails=False):
        return self.command("snakemake", *arguments, "--cores", "2", fails=fails)

    def run_in_this_process(self, *targets):
        """The jobs that Snakemake plans, without the cost of starting Python for each."""
        planned = self.run(*targets, "--dry-run", "--printshellcmds").output
        with contextlib.chdir(self.folder):
            analyses = load_study().analyses
            for job in re.findall(r"speechmarker\.workflow\.job (.*)", planned):
                stage, _, _, root, *wildcards = job.split()
                import_module(f"speechmarker.workflow.stages.{stage}").run(analyses[root], *wildcards)

    def result(self, name):
        path = self.folder / "results" / name
        return pd.read_csv(path) if path.suffix == ".csv" else pd.read_parquet(path)
