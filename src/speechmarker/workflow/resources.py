"""What a job asks a scheduler for, from the size of its input. The figures are generous, and double at each retry."""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from speechmarker.features.registry import EXTRACTORS
from speechmarker.selection.registry import METHODS
from speechmarker.thesis.experiments import EXPERIMENTS
from speechmarker.thesis.open_data import DATA
from speechmarker.workflow.plan import Plan

# So that no audio is opened, length is guessed from size, at these bytes a second.
_BYTES_A_SECOND = {".wav": 32_000, ".flac": 15_000}
_LOSSY_BYTES_A_SECOND = 4_000
_LONG_JOB_MINUTES = 10


class Needs(NamedTuple):
    """`gpu` is 0 or 1."""

    mem_mb: float = 2_000
    runtime: float = 15
    gpu: int = 0


def declared(needs: Callable[[Any, Any], Needs]) -> dict[str, Callable[..., int]]:
    """A rule's `resources`, from a function of its wildcards and input."""

    def resource(name: str) -> Callable[..., int]:
        def amount(wildcards: Any, input: Any, attempt: int) -> int:
            return round(getattr(needs(wildcards, input), name) * (1 if name == "gpu" else 2 ** (attempt - 1)))

        return amount

    return {name: resource(name) for name in Needs._fields}


class JobSizes:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.study = plan, plan.study

    @cached_property
    def _minutes(self) -> list[list[float]]:
        """Of each recording's audio, by shard."""
        sources = self.study.manifest.sources
        return [[_minutes_of(sources[name].audio) for name in shard] or [0] for shard in self.study.shards]

    def listen(self, wildcards: Any, input: Any) -> Needs:
        uses, sources = self.study.uses, self.study.manifest.sources.values()
        transcribes = "text" in uses and not all(source.has("text") for source in sources)
        return self._for_audio(wildcards.shard, transcribes or "word_times" in uses)

    def extract(self, wildcards: Any, input: Any) -> Needs:
        return self._for_audio(wildcards.shard, bool(EXTRACTORS[wildcards.name].models))

    def extraction_threads(self, wildcards: Any, cores: int) -> int:
        """Half the cores, so that one job works while another loads; but a long job leaves none of a few idle."""
        entry = EXTRACTORS[wildcards.name]
        if entry.tagged:
            return min(2, max(1, cores // 3))
        is_long = entry.models or sum(self._minutes[int(wildcards.shard)]) > _LONG_JOB_MINUTES
        return min(8, max(4 if is_long else 1, cores // 2))

    def _for_audio(self, shard: str, neural: bool) -> Needs:
        minutes, gpu = self._minutes[int(shard)], neural and self.plan.has_gpu
        pace = 2 if neural and not gpu else 0.05
        return Needs(
            (12_000 if neural else 2_500) + 200 * max(minutes), 15 + pace * sum(minutes) + len(minutes) / 100, gpu
        )

    def analyse(self, wildcards: Any, input: Any) -> Needs:
        megabytes = _megabytes(input)
        return Needs(2_000 + 12 * megabytes, 20 + megabytes / 2)

    def permutation_threads(self, input: Any, cores: int) -> int:
        """On a small table the time goes to Python itself, which threads cannot share."""
        return min(8, cores) if _megabytes(input) > 4 else 1

    def rank(self, wildcards: Any, input: Any) -> Needs:
        study, usual = self.plan.analyses[wildcards.root], self.analyse(wildcards, input)
        ranker = study.rankers[wildcards.method]
        gpu = self.plan.trains_networks(wildcards.root, wildcards.method) and self.plan.has_gpu
        a_fold = 10 if METHODS[ranker.method].slow and not gpu else 0.5 + len(study.manifest.rows) / 2_000
        return Needs(usual.mem_mb + 4_000 * gpu, usual.runtime + a_fold * study.n_folds / int(wildcards.batches), gpu)

    def experiment(self, wildcards: Any, input: Any) -> Needs:
        experiment = EXPERIMENTS[wildcards.dataset, wildcards.experiment]
        gpu, (rows, columns) = experiment.neural and self.plan.has_gpu, DATA[experiment.dataset].shape
        training = 20 + columns / 15 if experiment.neural and not gpu else 0
        return Needs(
            3_000 + 4_000 * gpu, 20 + rows / 100 + training * self.plan.config.thesis.share(*experiment.names), gpu
        )

    def thesis_corpus(self, wildcards: Any, input: Any) -> Needs:
        usual = self.analyse(wildcards, input)
        return usual._replace(runtime=usual.runtime + 60)


def _megabytes(files: Iterable[str]) -> float:
    return sum(Path(file).stat().st_size for file in files if Path(file).exists()) / 1e6


def _minutes_of(audio: Path | None) -> float:
    return audio.stat().st_size / _BYTES_A_SECOND.get(audio.suffix.lower(), _LOSSY_BYTES_A_SECOND) / 60 if audio else 0
