"""A study's config. These models are its schema, its defaults and the source of its reference page."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from speechmarker.errors import suggestion
from speechmarker.features.registry import FEATURE_SETS
from speechmarker.selection.registry import METHODS

ROLES = (
    *("recording", "speaker", "audio", "transcript", "text", "split", "task"),
    *("start", "end", "channel", "exclude", "participant"),
)
USUAL_COVARIATES = ("age", "sex", "gender", "education")
BASELINES = ("all_features", "random")


def _as_text(value: Any) -> Any:
    return str(value) if isinstance(value, int | float) else value


def _folded(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _as_list(value: Any) -> Any:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",")]
    return value if isinstance(value, list | tuple) else [value]


def _one_of(known: Any, kind: str) -> AfterValidator:
    def check(name: str) -> str:
        if _folded(name) not in known:
            raise ValueError(f"there is no {kind} '{name}'. {suggestion(name, known)}")
        return _folded(name)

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
    table: Path | None = None
    """Ready-made features. Beside `recordings` it is one more set, joined on `recording`."""
    language: Annotated[Literal["en", "zh", "yue"], AnyCase] = "en"
    """English, Mandarin or Cantonese."""
    target: Text = "label"
    """The column to predict."""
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
        if not (self.recordings or self.table):
            raise ValueError("needs `recordings` (a manifest) or `table` (ready-made features).")
        return self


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
            if labels.count(ranker.label) > 1 or ranker.name in BASELINES:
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


class Report(Section):
    title: Text = "Speech biomarkers"
    """The report's heading."""
    note: Text | None = None
    """A notice shown under the heading."""


class Config(Section):
    corpus: Corpus
    features: Annotated[list[FeatureChoice], BeforeValidator(_as_list)] | None = None
    """Each a name, or `{name: pause, per: syllables}`. By default the interpretable sets that the input allows."""
    models: dict[
        Annotated[str, _one_of([n for n, s in FEATURE_SETS.items() if s.models], "set with a model")], str
    ] = {}
    """A hub name or a folder, for each set that uses a model."""
    selection: Selection = Selection()
    evaluation: Evaluation = Evaluation()
    report: Report = Report()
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
