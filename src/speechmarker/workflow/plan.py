"""What the rules need in order to lay out jobs. It imports nothing heavy and opens no recording.

Snakemake reruns a job when its `params` change. So each rule's params are a digest of exactly what shapes its
output: its part of the config, its rows of the manifest, and its code.
"""

import os
import shlex
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

from speechmarker.config import Prescreen, Ranker
from speechmarker.features.registry import EXTRACTORS, LISTENING_MODELS
from speechmarker.fingerprint import code_digest, content_digest, digest, stamp
from speechmarker.selection.registry import METHODS
from speechmarker.thesis.experiments import EXPERIMENTS
from speechmarker.workflow import paths
from speechmarker.workflow.job import CONFIG_VARIABLE
from speechmarker.workflow.loading import load_study
from speechmarker.workflow.study import Study
from speechmarker.workflow.thesis_plan import data_receipt

_MOST_RANKING_JOBS = 16


class Plan:
    """Methods that take a `root` are about the analysis whose results go there."""

    def __init__(self, config_files: Sequence[Path], overrides: Mapping[str, Any], on_cluster: bool) -> None:
        self.study: Study = load_study(config_files, overrides)
        self.config, self.analyses, self.on_cluster = self.study.config, self.study.analyses, on_cluster
        # Jobs get the config as it was planned, even if the file is edited while they run.
        os.environ[CONFIG_VARIABLE] = self.config.model_dump_json(exclude_unset=True)
        self.python = shlex.quote(sys.executable)

    @cached_property
    def _sources_by_shard(self) -> list[str]:
        return [self._sources(shard) for shard in self.study.shards]

    def check(self, threads: int) -> bool:
        """Make the thorough checks, in a process of their own so that the libraries they load do not stay."""
        log = self.study.path(paths.LOG) / "check.log"
        log.parent.mkdir(parents=True, exist_ok=True)
        job = [sys.executable, "-m", "speechmarker.workflow.job", "check", str(threads), str(log), paths.MAIN]
        return not subprocess.call(job)

    def model(self, name: str) -> str:
        model = self.study.model(name) or ""
        files = sorted(filter(Path.is_file, Path(model).iterdir())) if Path(model).is_dir() else []
        return digest(model, [(file.name, stamp(file)) for file in files])

    def listening(self, shard: str) -> str:
        settings = self.config.listening.model_dump(), self.config.corpus.language, self.study.uses
        models = [self.model(task) for task in LISTENING_MODELS]
        return digest(settings, models, self._sources_by_shard[int(shard)], _code("listen"))

    def shard(self, name: str, shard: str) -> str:
        entry = EXTRACTORS[name]
        tagging = entry.tagged and (self.config.tagger, self.config.retag)
        settings = self.study.extracted[name], self.config.corpus.language, self.study.model(name), tagging
        return digest(settings, self._sources_by_shard[int(shard)], _code("extract", entry.module))

    def table(self) -> str:
        corpus = self.config.corpus
        settings = corpus.model_dump(), self.config.reserved_columns
        return digest(
            settings, self._rows(paths.MAIN), stamp(corpus.table and corpus.table.expanduser()), _code("table")
        )

    def cohort(self, root: str) -> str:
        study = self.analyses[root]
        evaluation = study.config.evaluation.model_dump(
            include={"folds", "repeats", "site", "remove_confounders", "test_share", "test_draw"}
        )
        settings = evaluation, self.config.seed, study.set_names, study.manifest.positive
        return digest(settings, self._rows(root), self._sources_by_shard, _code("cohort"))

    def ranking(self, root: str, method: str) -> str:
        steps = self._steps(root, method)
        device = self.config.device if self.trains_networks(root, method) else None
        code = _code("rank", *(METHODS[step.method].module for step in steps))
        return digest([step.model_dump() for step in steps], device, self.config.seed, code)

    def n_ranking_jobs(self, root: str, method: str) -> int:
        study = self.analyses[root]
        if not METHODS[study.rankers[method].method].slow or (self.trains_networks(root, method) and self.has_gpu):
            return 1
        return min(_MOST_RANKING_JOBS, study.n_folds // 2)

    def trains_networks(self, root: str, method: str) -> bool:
        return any(METHODS[step.method].neural for step in self._steps(root, method))

    def evaluation(self, root: str, method: str) -> str:
        sizes = None if method == "all_features" else self.analyses[root].config.selection.sizes
        return digest(self._classifier(root), sizes, _code("evaluate"))

    def headline(self, root: str, stage: str, *more: object) -> str:
        """For a stage that depends on which method and size give the headline."""
        study = self.analyses[root]
        ranking, size = self.ranking(root, study.methods[0]), study.config.selection.headline_size
        return digest(ranking, size, self._classifier(root), more, _code(stage))

    def whole_config(self, root: str, stage: str) -> str:
        templates = sorted((Path(__file__).parent.parent / "report").glob("*.jinja")) if stage == "report" else []
        config = self.analyses[root].config.model_dump(
            exclude={"analyses", "thesis"} | ({"report"} if not templates else set())
        )
        return digest(config, [file.read_text(encoding="utf-8") for file in templates], _code(stage))

    def experiment(self, dataset: str, name: str) -> str:
        experiment, config = EXPERIMENTS[dataset, name], self.config
        code = _code("thesis_experiment", *(METHODS[run.method].module for run in experiment.runs))
        file = Path(data_receipt()["paths"].get(dataset, "")).name
        return digest(
            config.thesis.share(*experiment.names), config.seed, experiment.neural and config.device, file, code
        )

    def thesis(self, root: str, stage: str) -> str:
        folder = Path(__file__).parent.parent / "thesis"
        files = [folder / "thesis.html.jinja", folder / "published.csv"] if stage == "thesis_page" else []
        settings = self.analyses[root].config.model_dump(exclude={"report": True, "thesis": {"data", "parts"}})
        return digest(settings, list(map(content_digest, files)), _code(stage))

    @cached_property
    def has_gpu(self) -> bool:
        """On a cluster `auto` asks for one, since the submitting node cannot see whether there are any."""
        if self.config.device != "auto" or self.on_cluster:
            return self.config.device != "cpu"
        return Path("/dev/nvidiactl").exists() and not metadata.version("torch").endswith("+cpu")

    def _steps(self, root: str, method: str) -> list[Prescreen | Ranker]:
        study = self.analyses[root]
        return [
            step
            for step in (study.config.selection.prescreen_for(study.rankers[method]), study.rankers[method])
            if step
        ]

    def _classifier(self, root: str) -> dict[str, Any]:
        return self.analyses[root].config.evaluation.model_dump(exclude={"controls", "permutations"})

    def _rows(self, root: str) -> str:
        manifest = self.analyses[root].manifest
        return digest(
            manifest.rows.drop(columns="position").assign(value=manifest.values).to_csv(), manifest.covariates.to_csv()
        )

    def _sources(self, recordings: Iterable[str]) -> str:
        sources = [(name, self.study.manifest.sources[name]) for name in recordings]
        return digest([(name, repr(each), list(map(stamp, each.files))) for name, each in sources])


def _code(stage: str, *modules: str) -> str:
    return code_digest(f"speechmarker.workflow.stages.{stage}", *modules)
