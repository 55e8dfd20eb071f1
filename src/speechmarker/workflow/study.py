"""A study: its config, its manifest, and the feature sets and methods that follow from them."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from speechmarker.config import Config, FeatureChoice, Ranker
from speechmarker.corpus.manifest import Manifest, check_class_sizes, read_manifest
from speechmarker.errors import Problems
from speechmarker.features.registry import FEATURE_SETS
from speechmarker.fingerprint import digest

TABLE = "table"


@dataclass
class Study:
    config: Config
    threads: int = os.cpu_count() or 1

    @cached_property
    def manifest(self) -> Manifest:
        problems = Problems()
        self.read_inputs(problems)
        problems.raise_if_any()
        return self.manifest

    def read_inputs(self, problems: Problems) -> bool:
        """Read the manifest and note its problems, opening no recording. False if it could not be read."""
        with problems.collect():
            self.manifest = manifest = read_manifest(self.config.corpus, problems)
            place = str(manifest.columns.sheet.path)
            if "target" in manifest.columns.roles:
                with problems.collect():
                    check_class_sizes(manifest.included, self.config.evaluation.folds, place)
            if not self.set_names:
                problems.append(f"{place}: allows none of the default feature sets. Name some under `features`.")
            return True
        return False

    def allows(self, part: str) -> bool:
        return any(source.has(part) for source in self.manifest.sources.values())

    @cached_property
    def sets(self) -> dict[str, dict[str, Any]]:
        """The options of each set that is extracted, with those that depend on the corpus filled in."""
        choices = self.config.features
        if choices is None:
            allowed = [
                name
                for name, entry in FEATURE_SETS.items()
                if self.allows(entry.needs) and self.config.corpus.language in entry.languages
            ]
            choices = [FeatureChoice(name=name) for name in allowed if FEATURE_SETS[name].interpretable]
        sources = self.manifest.sources.values()
        return {choice.name: FEATURE_SETS[choice.name].suited(sources) | choice.options for choice in choices}

    @property
    def set_names(self) -> list[str]:
        return [*self.sets, *([TABLE] if self.config.corpus.table else [])]

    def model(self, name: str) -> str | None:
        return self.config.models.get(name) or FEATURE_SETS[name].models.get(self.config.corpus.language)

    @cached_property
    def rankers(self) -> dict[str, Ranker]:
        """By label: the user's rankers, then the random baseline."""
        rankers = {ranker.label: ranker for ranker in self.config.selection.rankers}
        return rankers | {"random": rankers.get("random", Ranker(method="random"))}

    @property
    def methods(self) -> list[str]:
        return [*self.rankers, "all_features"]

    @cached_property
    def shards(self) -> list[list[str]]:
        """The recordings of each extraction job, by a stable hash: a new recording touches one shard."""
        sources = self.manifest.sources
        files = {source.audio for source in sources.values() if source.audio}
        wanted = max(len(sources) / 400, sum(file.stat().st_size for file in files) / 400e6)
        shards: list[list[str]] = [[] for _ in range(next((n for n in (1, 2, 4, 8, 16) if n >= wanted), 32))]
        for recording in sources:
            shards[int(digest(recording), 16) % len(shards)].append(recording)
        return shards
