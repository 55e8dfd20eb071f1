"""A study's config. These models are its schema, its defaults and the source of its reference page."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from speechmarker.errors import suggestion
from speechmarker.features.registry import FEATURE_SETS, LISTENING_MODELS
from speechmarker.selection.registry import METHODS
from speechmarker.thesis.corpora import CORPORA

ROLES = (
    *("recording", "speaker", "audio", "transcript", "text", "split", "task"),
    *("start", "end", "channel", "exclude", "participant", "segmentation", "transcriber"),
)
USUAL_COVARIATES = ("age", "sex", "gender", "education")
BASELINES = ("all_features", "random")
TABLE = "table"
THESIS_PARTS = ("synthetic", "mnist", "benchmarks", "chung")


def _as_text(value: Any) -> Any:
    return str(value) if isinstance(value, int | float) else value


def _folded(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _as_list(value: Any) -> Any:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",")]
    return value if isinstance(value, list | tuple) else [value]


def _one_of(known: Any, kind: str) -> AfterValidator:
    spellings = {name.lower(): name for name in known}

    def check(name: str) -> str:
        if _folded(name) not in spellings:
            raise ValueError(f"there is no {kind} '{name}'. {suggestion(name, known)}")
        return spellings[_folded(name)]

    return AfterValidator(check)


def _not_yes_or_no(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number.")
    return value


Text = Annotated[str, BeforeValidator(_as_text)]
Names = Annotated[list[Text], BeforeValidator(_as_list)]
Count = Annotated[int, BeforeValidator(_not_yes_or_no), Field(ge=1)]
MethodName = Annotated[str, _one_of(METHODS, "selection method")]
SetName = Annotated[str, _one_of(FEATURE_SETS, "feature set")]
AnyCase = BeforeValidator(_folded)
_WITH_MODELS = [*(name for name, entry in FEATURE_SETS.items() if entry.models), *LISTENING_MODELS]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _tidy_keys(cls, given: Any) -> Any:
        """Keys match in any letter case, and a key left empty takes its default."""
        if not isinstance(given, dict):
            return given
        tidy = {_folded(key) if _folded(key) in cls.model_fields else key: value for key, value in given.items()}
        if len(tidy) < len(given):
            raise ValueError("has the same key twice, in different letter case. Keep one.")
        return {key: value for key, value in tidy.items() if value is not None or key not in cls.model_fields}


class Choice(Section):
    """A name with options. It may be written as the name alone."""

    model_config = ConfigDict(extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {next(iter(cls.model_fields)): given} if isinstance(given, str) else given

    @property
    def options(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class FeatureChoice(Choice):
    name: SetName


class Prescreen(Choice):
    method: Annotated[str, _one_of([*METHODS, "none"], "selection method")] = "mutual_info"
    """The filter that runs before each ranker but `auto`, or `none`."""
    keep: Count = 50
    """How many features it passes on. All are kept if there are fewer."""


class Ranker(Choice):
    method: MethodName
    name: Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")] | None = None

    @property
    def label(self) -> str:
        """Its name in tables and file names."""
        return self.name or self.method


class Corpus(Section):
    recordings: Path | None = None
    """The manifest: a CSV, Excel or Parquet file with a row for each recording."""
    layout: Annotated[Literal["adress", "adresso", "ad2021", "folders"], AnyCase] | None = None
    """In place of `recordings`: how the corpus at `root` is laid out."""
    root: Path | None = None
    """The corpus's folder. A manifest's paths start from it, and by default from the manifest's own folder."""
    paths: dict[str, Path] = {}
    """Parts of the layout that lie elsewhere, as in `{test_labels: ../labels.txt}`. They start from `root`."""
    table: Path | None = None
    """Ready-made features. Beside `recordings` it is one more set, joined on `recording`."""
    language: Annotated[Literal["en", "zh", "yue"], AnyCase] = "en"
    """English, Mandarin or Cantonese."""
    target: Text = "label"
    """The column to predict."""
    target_type: Annotated[Literal["auto", "classes", "numeric"], AnyCase] = "auto"
    """`auto` takes the target for a number if it is over ten different numbers."""
    only: dict[Text, Names] = {}
    """Use only the rows that have these values, as in `{task: cookie, site: [A, B]}`."""
    positive: Text | None = None
    """The class that sensitivity is about. By default the one opposite `control`, `HC`, `0` or the like."""
    covariates: Names | None = None
    """Columns that describe speakers and are never features. `age`, `sex`, `gender` and `education` always are."""
    columns: dict[Annotated[str, _one_of([*ROLES, *USUAL_COVARIATES], "column")], Text] = {}
    """Your own names for the manifest's columns, as in `{speaker: Patient ID}`."""
    ignore: Names = []
    """Columns to leave alone."""
    confirmed_features: Names = []
    """Columns of `table` that look like an identifier or a clinical score, and are features all the same."""
    participant: Text | None = None
    """Whose speech counts, where a transcript names speakers. A `participant` column sets it row by row."""
    speaker_pattern: re.Pattern | None = None
    """A regular expression whose first group finds the speaker in `speaker`, else `recording`, else the file's stem."""
    one_row_per_speaker: bool = False
    """Says that every row is a different person, so that no `speaker` column is needed."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. Needed only if a file's numbers all look like `1,234`."""
    sheet: Text | None = None
    """The worksheet, if a workbook has several that fit."""

    @model_validator(mode="after")
    def _has_input(self) -> Self:
        if not (self.has_recordings or self.table):
            raise ValueError("needs `recordings` (a manifest), `layout` or `table` (ready-made features).")
        if self.layout and (self.recordings or not self.root):
            raise ValueError("takes `layout` together with `root`, and then no `recordings`.")
        return self

    @property
    def has_recordings(self) -> bool:
        return bool(self.recordings or self.layout)


class Selection(Section):
    prescreen: Prescreen = Prescreen()
    rankers: Annotated[list[Ranker], BeforeValidator(_as_list), Field(min_length=1)] = [
        Ranker(method="auto"),
        Ranker(method="dfr"),
    ]
    """Each a name, or `{method: ddr, steps: 30000}`. Add `name` to run a method twice. The first gives the headline."""
    sizes: Annotated[list[Count], BeforeValidator(_as_list), Field(min_length=1, max_length=200)] = [5, 10, 15, 20, 25]
    """How many of the best features each classifier gets. A size past the number of features means all of them."""
    headline_size: Count | None = None
    """The size of the headline score, fixed before any result is seen. By default the middle one of `sizes`."""

    @model_validator(mode="before")
    @classmethod
    def _null_turns_prescreen_off(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("prescreen", "") in (None, False):
            return {**given, "prescreen": "none"}
        return given

    @field_validator("rankers")
    @classmethod
    def _labels_differ(cls, rankers: list[Ranker]) -> list[Ranker]:
        labels = [ranker.label for ranker in rankers]
        for ranker in rankers:
            if labels.count(ranker.label) > 1 or re.match(
                "|".join([*BASELINES, "control", "speech_and"]), ranker.name or ""
            ):
                raise ValueError(f"'{ranker.label}' is taken. Give this ranker another `name`.")
        return rankers

    @model_validator(mode="after")
    def _sizes_fit(self) -> Self:
        keep = self.prescreen.keep
        if any(map(self.prescreen_for, self.rankers)):
            if "sizes" not in self.model_fields_set:
                self.sizes = [min(size, keep) for size in self.sizes]
            elif max(self.sizes) > keep:
                raise ValueError(f"sizes go up to {max(self.sizes)}, but prescreen keeps {keep}. Raise its `keep`.")
        self.sizes = sorted(set(self.sizes))
        self.headline_size = self.headline_size or self.sizes[(len(self.sizes) - 1) // 2]
        if self.headline_size not in self.sizes:
            raise ValueError(f"headline_size is {self.headline_size}, which is not among sizes. Add it there.")
        return self

    def prescreen_for(self, ranker: Ranker) -> Prescreen | None:
        screened = self.prescreen.method != "none" and METHODS[ranker.method].prescreened
        return self.prescreen if screened else None


class Evaluation(Section):
    classifier: Annotated[Literal["linear_svm", "rbf_svm"], AnyCase] = "linear_svm"
    """The RBF kernel's gamma is one over the number of features."""
    cost: Annotated[float, Field(gt=0)] = 1.0
    """The SVM's C."""
    class_weight: Annotated[Literal["balanced", "none"], AnyCase] = "balanced"
    """`balanced` makes every class count equally in the SVM."""
    calibrate: bool = False
    """Turn decision values into probabilities, by inner folds grouped by speaker and with equal priors."""
    folds: Annotated[Count, Field(ge=2, le=1_000)] = 5
    """Every class needs at least this many speakers."""
    repeats: Annotated[Count, Field(le=1_000)] = 2
    """How many times the folds are drawn. Each recording's scores are averaged over them."""
    test_share: Annotated[float, Field(gt=0, le=0.5)] | None = None
    """Set this share of the speakers aside as a test split, drawn at random within each class."""
    test_draw: Count = 1
    """Which draw of those speakers."""
    site: Text | None = None
    """A column of sites. Each is held out in turn, in place of `folds` and `repeats`."""
    remove_confounders: Names = []
    """Columns whose linear effect is taken out of every feature, as fitted inside each training fold."""
    controls: bool = True
    """Also score the covariates, the recordings' metadata and length, the room and the interviewer, each alone."""
    permutations: Annotated[int, BeforeValidator(_not_yes_or_no), Field(ge=0, le=100_000)] = 199
    """The most shuffles for the permutation test. 0 turns it off."""


class Listening(Section):
    find_participant: bool = True
    """Look for a second voice in recordings that have no transcript or segmentation."""
    transcribe: bool = True
    """Transcribe recordings that have no transcript, if a feature set needs one."""
    align: Annotated[Literal["auto", "always", "never"], AnyCase] = "auto"
    """`auto` aligns when pauses come from word times that are lacking, or several speakers have no times."""


class Report(Section):
    title: Text = "Speech biomarkers"
    """The report's heading."""
    note: Text | None = None
    """A notice shown under the heading."""
    identifiers: Annotated[Literal["keep", "replace"], AnyCase] = "keep"
    """`replace` numbers speakers and recordings afresh in the page. The tables keep their names."""
    beside: Text | None = None
    """One of `analyses`, whose headline is shown beside the main one."""


class Thesis(Section):
    parts: Annotated[list[Annotated[str, _one_of(THESIS_PARTS, "part")]], BeforeValidator(_as_list)] = list(
        THESIS_PARTS
    )
    """Which experiments on open data to run."""
    data: Path | None = None
    """A folder that holds the open data, at any depth. If it is given, nothing is downloaded."""
    quick: bool | Annotated[float, Field(gt=0, le=1)] = False
    """`true` runs a tenth of the steps, seeds and repeats, and a number runs that share. The tables are marked."""
    in_full: Annotated[
        list[Annotated[str, _one_of([*THESIS_PARTS, *METHODS], "part or ranker")]], BeforeValidator(_as_list)
    ] = []
    """Parts, or rankers on the open data, that `quick` leaves whole."""
    corpus: Annotated[str, _one_of(CORPORA, "published corpus")] | None = None
    """Which published corpus this study is, so that its tables are built: ADReSS, AD2021 or JCCOCC-MoCA."""
    baselines: Annotated[list[SetName], BeforeValidator(_as_list)] = []
    """More feature sets, each only ever scored alone on that corpus's test split."""
    chung: Names = []
    """6 to 30 of this study's features, for Chung's tables. By default all, in a study of a `table` alone."""

    def share(self, *names: str) -> float:
        """How much is run of the work that goes by any of these names."""
        if not self.quick or set(names) & set(self.in_full):
            return 1.0
        return 0.1 if self.quick is True else self.quick


class Analysis(Section):
    """Another look at the same recordings. What it does not set is as in the main analysis."""

    target: Text | None = None
    """Another column to predict. Rows that lack it are left out."""
    target_type: Annotated[Literal["auto", "classes", "numeric"], AnyCase] | None = None
    """As under `corpus`."""
    positive: Text | None = None
    """As under `corpus`."""
    only: dict[Text, Names] = {}
    """As under `corpus`, among the main analysis's rows."""
    features: (
        Annotated[
            list[Annotated[str, _one_of([*FEATURE_SETS, TABLE], "feature set")]],
            BeforeValidator(_as_list),
            Field(min_length=1),
        ]
        | None
    ) = None
    """Names of sets, or `table`. A set has the options that the main `features` gives it."""
    selection: dict[str, Any] = {}
    """Keys that differ from the main `selection`."""
    evaluation: dict[str, Any] = {}
    """Keys that differ from the main `evaluation`."""


class Config(Section):
    corpus: Corpus = Corpus.model_construct()
    features: Annotated[list[FeatureChoice], BeforeValidator(_as_list)] | None = None
    """Each a name, or `{name: pause, per: syllables}`. By default the interpretable sets that the input allows."""
    models: dict[Annotated[str, _one_of(_WITH_MODELS, "set with a model")], str] = {}
    """A hub name or a folder, for each set that uses a model, and for `asr` and `aligner`."""
    listening: Listening = Listening()
    selection: Selection = Selection()
    evaluation: Evaluation = Evaluation()
    report: Report = Report()
    thesis: Thesis = Thesis()
    analyses: dict[Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_]{0,39}$")], Analysis] = {}
    """More analyses by name, as in `{severity: {target: mmse}}`. Each goes to `results/analyses/<name>`."""
    tagger: Annotated[Literal["stanza", "spacy"], AnyCase] = "stanza"
    """The tagger for English and Mandarin transcripts that have no tags of their own."""
    retag: bool = False
    """Tag every transcript with `tagger`, even those that have `%mor`."""
    device: Annotated[str, AnyCase] = "auto"
    """`cpu`, `cuda`, `cuda:1`, or `auto` for a GPU if there is one."""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    """Sets the folds and every random draw."""

    @field_validator("device")
    @classmethod
    def _is_device(cls, device: str) -> str:
        if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", device):
            raise ValueError(f"must be auto, cpu, cuda or cuda:N, not '{device}'.")
        return device

    @field_validator("features")
    @classmethod
    def _sets_differ(cls, features: list[FeatureChoice] | None) -> list[FeatureChoice] | None:
        names = [choice.name for choice in features or []]
        if repeated := {name for name in names if names.count(name) > 1}:
            raise ValueError(f"names {', '.join(sorted(repeated))} twice. Keep one.")
        return features

    @property
    def has_corpus(self) -> bool:
        return "corpus" in self.model_fields_set

    @model_validator(mode="after")
    def _corpus_is_there_if_needed(self) -> Self:
        open_data_only = "thesis" in self.model_fields_set and not (self.thesis.corpus or self.thesis.chung)
        if not self.has_corpus and (not open_data_only or self.analyses):
            raise ValueError("'corpus' is missing. Add it.")
        return self

    @model_validator(mode="after")
    def _analyses_are_sound(self) -> Self:
        if self.report.beside and self.report.beside not in self.analyses:
            raise ValueError(
                f"report.beside must name one of `analyses`. {suggestion(self.report.beside, self.analyses)}"
            )
        for name in self.analyses:
            try:
                self.analysis(name)
            except ValidationError as error:
                fault = error.errors()[0]
                raise ValueError(f"analyses.{name}.{'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None
        return self

    @model_validator(mode="after")
    def _site_and_confounders_are_covariates(self) -> Self:
        if named := [*filter(None, [self.evaluation.site]), *self.evaluation.remove_confounders]:
            self.corpus.covariates = list(dict.fromkeys([*(self.corpus.covariates or ()), *named]))
        return self

    def analysis(self, name: str) -> Config:
        """The config of one of `analyses`. Its `features` are still the main analysis's."""
        changes, settings = self.analyses[name], self.model_dump(exclude_unset=True, exclude={"analyses"})
        corpus = settings["corpus"]
        if changes.target:
            corpus |= {"positive": None, "target_type": "auto"}
        corpus |= changes.model_dump(include={"target", "target_type", "positive"}, exclude_none=True)
        corpus["only"] = self.corpus.only | changes.only
        selection = settings.get("selection", {}) | ({"headline_size": None} if "sizes" in changes.selection else {})
        settings["selection"] = selection | changes.selection
        settings["evaluation"] = settings.get("evaluation", {}) | changes.evaluation
        settings["report"] = settings.get("report", {}) | {"title": f"{self.report.title}: {name}", "beside": None}
        return Config.model_validate(settings)

    @property
    def reserved_columns(self) -> list[str]:
        """Those that some analysis predicts, chooses rows by or adjusts for, and that none may use as a feature."""
        every = [self.corpus, *(self.analysis(name).corpus for name in self.analyses)]
        return [name for corpus in every for name in (corpus.target, *corpus.only, *(corpus.covariates or ()))]
