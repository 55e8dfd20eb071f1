"""What the rules need in order to lay out jobs. It imports nothing heavy and opens no recording.

Snakemake reruns a job when its `params` change. So each rule's params are a digest of exactly what shapes its
output: its part of the config, its rows of the manifest, and its code.
"""

import os
import shlex
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from speechmarker.features.registry import FEATURE_SETS
from speechmarker.fingerprint import code_digest, digest, stamp
from speechmarker.selection.registry import METHODS
from speechmarker.workflow import paths
from speechmarker.workflow.job import CONFIG_VARIABLE
from speechmarker.workflow.loading import load_study
from speechmarker.workflow.study import Study

_MOST_RANKING_JOBS = 16


class Plan:
    def __init__(self, config_files: Sequence[Path], overrides: Mapping[str, Any]) -> None:
        self.study: Study = load_study(config_files, overrides)
        self.config = self.study.config
        # Jobs get the config as it was planned, even if the file is edited while they run.
        os.environ[CONFIG_VARIABLE] = self.config.model_dump_json(exclude_unset=True)
        self.python = shlex.quote(sys.executable)

    def check(self, threads: int) -> bool:
        """Make the thorough checks, in a process of their own so that the libraries they load do not stay."""
        log = Path(paths.LOG.format("check"))
        log.parent.mkdir(parents=True, exist_ok=True)
        return not subprocess.call([sys.executable, "-m", "speechmarker.workflow.job", "check", str(threads), log])

    def model(self, name: str) -> str:
        model = self.study.model(name) or ""
        files = sorted(filter(Path.is_file, Path(model).iterdir())) if Path(model).is_dir() else []
        return digest(model, [(file.name, stamp(file)) for file in files])

    def shard(self, name: str, shard: str) -> str:
        tagging = FEATURE_SETS[name].tagged and (self.config.tagger, self.config.retag)
        settings = self.study.sets[name], self.config.corpus.language, self.study.model(name), tagging
        return digest(
            settings, self._sources(self.study.shards[int(shard)]), _code("extract", FEATURE_SETS[name].module)
        )

    def table(self) -> str:
        return digest(self.config.corpus.model_dump(), self._rows(), self._table_stamp(), _code("table"))

    def cohort(self) -> str:
        evaluation, manifest = self.config.evaluation, self.study.manifest
        settings = (evaluation.folds, evaluation.repeats, self.config.seed, self.study.set_names, manifest.positive)
        return digest(settings, self._rows(), self._sources(manifest.sources), _code("cohort"))

    def ranking(self, method: str) -> str:
        ranker = self.study.rankers[method]
        steps = [step for step in (self.config.selection.prescreen_for(ranker), ranker) if step]
        device = self.config.device if any(METHODS[step.method].neural for step in steps) else None
        code = _code("rank", *(METHODS[step.method].module for step in steps))
        return digest([step.model_dump() for step in steps], device, self.config.seed, code)

    def n_ranking_jobs(self, method: str) -> int:
        entry = METHODS[self.study.rankers[method].method]
        if not entry.slow or (entry.neural and self._has_gpu()):
            return 1
        return min(_MOST_RANKING_JOBS, self.config.evaluation.folds * self.config.evaluation.repeats // 2)

    def evaluation(self, method: str) -> str:
        sizes = None if method == "all_features" else self.config.selection.sizes
        return digest(self.config.evaluation.model_dump(), sizes, _code("evaluate"))

    def tables(self) -> str:
        return digest(self.config.selection.sizes, self.study.methods, _code("tables"))

    def report(self) -> str:
        template = Path(__file__).parent.parent / "report" / "page.html.jinja"
        return digest(self.config.model_dump(), template.read_text(encoding="utf-8"), _code("report"))

    def _rows(self) -> str:
        manifest = self.study.manifest
        return digest(manifest.rows.drop(columns="position").to_csv(), manifest.covariates.to_csv())

    def _sources(self, recordings: Iterable[str]) -> str:
        sources = [(name, self.study.manifest.sources[name]) for name in recordings]
        return digest([(name, repr(each), stamp(each.audio), stamp(each.transcript)) for name, each in sources])

    def _table_stamp(self) -> tuple[int, ...]:
        return stamp(self.config.corpus.table and self.config.corpus.table.expanduser())

    def _has_gpu(self) -> bool:
        if self.config.device != "auto":
            return self.config.device != "cpu"
        return Path("/dev/nvidiactl").exists() and not metadata.version("torch").endswith("+cpu")


def _code(stage: str, *modules: str) -> str:
    return code_digest(f"speechmarker.workflow.stages.{stage}", *modules)
