"""A study: its config, its manifest, and the feature sets and methods that follow from them."""

import os
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from pathlib import Path

from speechmarker.config import TABLE, Config, FeatureChoice, Ranker
from speechmarker.corpus.manifest import Manifest, check_class_sizes, check_sites, read_manifest
from speechmarker.corpus.source import Source
from speechmarker.errors import Problems
from speechmarker.features.registry import CONTROLS, EXTRACTORS, FEATURE_SETS, LISTENING_MODELS, Options
from speechmarker.fingerprint import digest
from speechmarker.workflow import paths


@dataclass
class Study:
    """One analysis. The main one also settles what is extracted; any other has it as `main`."""

    config: Config
    threads: int = os.cpu_count() or 1
    root: str = paths.MAIN
    main: Study | None = None
    chosen_sets: list[str] | None = None

    @cached_property
    def analyses(self) -> dict[str, Study]:
        """By the folder of its results, starting with this one."""
        others = [
            Study(self.config.analysis(name), self.threads, paths.ANALYSIS.format(name), self, changes.features)
            for name, changes in self.config.analyses.items()
        ]
        return {study.root: study for study in (self, *others)}

    def path(self, pattern: str, **wildcards: object) -> Path:
        return paths.at(pattern, root=self.root, **wildcards)

    @cached_property
    def manifest(self) -> Manifest:
        problems = Problems()
        self.read_inputs(problems)
        problems.raise_if_any()
        return self.manifest

    def read_inputs(self, problems: Problems) -> bool:
        """Read the manifest and note its problems, opening no recording. False if it could not be read."""
        with problems.collect():
            self.manifest = manifest = read_manifest(self.config.corpus, problems, labels_optional=bool(self.main))
            place = str(manifest.columns.sheet.path)
            if "target" in manifest.columns.roles:
                with problems.collect():
                    check_class_sizes(manifest.included, self.fewest_in_a_class, place)
            if self.config.evaluation.site in manifest.covariates:
                with problems.collect():
                    check_sites(manifest.included, manifest.covariates[self.config.evaluation.site], place)
            if self.config.evaluation.test_share and (
                self.config.evaluation.site or (manifest.included["split"] == "test").any()
            ):
                problems.append(f"{place}: has test rows or sites to hold out already. Remove evaluation.test_share.")
            if self.main and not manifest.included.index.isin(self.main.manifest.included.index).all():
                problems.append("`only` takes in rows that corpus.only leaves out. Widen that, or narrow this.")
            if not self.set_names:
                problems.append(f"{place}: allows none of the default feature sets. Name some under `features`.")
            if TABLE in self.set_names and not self.config.corpus.table:
                problems.append(f"{self.root}: uses the set `table`, but there is no corpus.table.")
            return True
        return False

    @property
    def fewest_in_a_class(self) -> int:
        return 2 if self.config.evaluation.site else self.config.evaluation.folds

    @cached_property
    def n_folds(self) -> int:
        """Over all repeats."""
        evaluation, rows = self.config.evaluation, self.manifest.included
        if evaluation.site not in self.manifest.covariates:
            return evaluation.folds * evaluation.repeats
        return self.manifest.covariates.loc[rows.index[rows["split"] == "train"], evaluation.site].nunique()

    def allows(self, part: str) -> bool:
        return any(source.has(part) for source in self.manifest.sources.values())

    @cached_property
    def sets(self) -> dict[str, Options]:
        """The options of each set that this analysis extracts, with those that depend on the corpus filled in."""
        if self.main:
            names = self.main.sets if self.chosen_sets is None else [n for n in self.chosen_sets if n != TABLE]
            sources = self.main.manifest.sources.values()
            return {name: self.main.sets.get(name) or FEATURE_SETS[name].suited(sources, {}) for name in names}
        choices = self.config.features
        if choices is None:
            allowed = [
                name
                for name, entry in FEATURE_SETS.items()
                if self.allows(entry.needs) and self.config.corpus.language in entry.languages
            ]
            choices = [FeatureChoice(name=name) for name in allowed if FEATURE_SETS[name].interpretable]
        sources = self.manifest.sources.values()
        return {choice.name: FEATURE_SETS[choice.name].suited(sources, choice.options) for choice in choices}

    @property
    def set_names(self) -> list[str]:
        has_table = TABLE in self.chosen_sets if self.chosen_sets else self.config.corpus.table
        return [*self.sets, *([TABLE] if has_table else [])]

    @property
    def has_audio_controls(self) -> bool:
        return self.config.evaluation.controls and self.allows("audio")

    @cached_property
    def extracted(self) -> dict[str, Options]:
        """The sets of every analysis, and the controls."""
        sets = {name: options for study in self.analyses.values() for name, options in study.sets.items()}
        sets = {name: {} for name in self.config.thesis.baselines} | sets
        return sets | ({CONTROLS: {}} if any(study.has_audio_controls for study in self.analyses.values()) else {})

    @cached_property
    def uses(self) -> list[str]:
        """Which of "audio", "text" and "word_times" any analysis's sets are measured from."""
        sets = (self.main or self).extracted
        return sorted({part for name in sets.keys() - {CONTROLS} for part in FEATURE_SETS[name].uses(sets[name])})

    def model(self, name: str) -> str | None:
        usual = LISTENING_MODELS.get(name) or EXTRACTORS[name].models
        return self.config.models.get(name) or usual.get(self.config.corpus.language)

    def may_need_listening(self, source: Source) -> bool:
        """Told without opening a file. Text in the manifest names speakers only if it has a colon."""
        aligning = "word_times" in self.uses or self.config.listening.align == "always"
        return bool(source.audio and self.uses and (aligning or not source.text or {":", "："} & set(source.text)))

    @cached_property
    def listens(self) -> bool:
        return self.main.listens if self.main else any(map(self.may_need_listening, self.manifest.sources.values()))

    @cached_property
    def rankers(self) -> dict[str, Ranker]:
        """By label: the user's rankers, then the random baseline."""
        rankers = {ranker.label: ranker for ranker in self.config.selection.rankers}
        return rankers | {"random": rankers.get("random", Ranker(method="random"))}

    @property
    def methods(self) -> list[str]:
        return [*self.rankers, "all_features"]

    @property
    def scored(self) -> list[str]:
        """The names of the files of predictions."""
        return [*self.methods, *([CONTROLS] if self.config.evaluation.controls else [])]

    @property
    def draws(self) -> list[Study]:
        """This analysis, and those that only draw other test speakers."""
        changes = (each.model_dump(exclude_defaults=True) for each in self.config.analyses.values())
        redraws = [
            True,
            *(each.keys() == {"evaluation"} and each["evaluation"].keys() == {"test_draw"} for each in changes),
        ]
        return list(compress(self.analyses.values(), redraws))

    @cached_property
    def shards(self) -> list[list[str]]:
        """The recordings of each extraction job, by a stable hash: a new recording touches one shard."""
        if self.main:
            return self.main.shards
        sources = self.manifest.sources
        files = {source.audio for source in sources.values() if source.audio}
        wanted = max(len(sources) / 1_000, sum(file.stat().st_size for file in files) / 400e6)
        shards: list[list[str]] = [[] for _ in range(next((n for n in (1, 2, 4, 8, 16) if n >= wanted), 32))]
        for recording in sources:
            shards[int(digest(recording), 16) % len(shards)].append(recording)
        return shards
