"""The model that a study saves: one JSON file of plain numbers and settings, so that opening it runs no code."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator, ValidationError

from speechmarker.errors import InputError
from speechmarker.evaluation.cross_validation import Classifier
from speechmarker.files import check_readable, write_text
from speechmarker.learning.classifiers import FittedSvm, Linear
from speechmarker.learning.preprocessing import Deconfounder, Standardiser

FORMAT_VERSION = 1
FILE_NAME = "model.json"

Array = Annotated[
    np.ndarray, PlainValidator(lambda values: np.array(values, dtype=float)), PlainSerializer(np.ndarray.tolist)
]


class Part(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")


class Scaling(Part):
    median: Array
    mean: Array
    spread: Array
    usable: list[bool]

    @classmethod
    def of(cls, fitted: Standardiser) -> Self:
        return cls(median=fitted.median, mean=fitted.mean, spread=fitted.spread, usable=fitted.usable.tolist())

    def fitted(self) -> Standardiser:
        return Standardiser(self.median, self.mean, self.spread, np.array(self.usable))


class Machine(Part):
    scaling: Scaling
    support_vectors: Array | None
    gamma: float
    output: tuple[Array, Array]
    n_classes: int
    in_pairs: bool
    calibration: tuple[Array, Array] | None
    confounding: tuple[Scaling, Array] | None

    @classmethod
    def of(cls, classifier: Classifier) -> Self:
        svm, removal = classifier.machine, classifier.deconfounder
        assert isinstance(svm, FittedSvm)
        shared = {name: value for name, value in vars(svm).items() if name != "standardiser"}
        confounding = (Scaling.of(removal.confounders), removal.slopes) if removal else None
        return cls(scaling=Scaling.of(svm.standardiser), confounding=confounding, **shared)

    def fitted(self, calibrated: bool) -> Classifier:
        calibration = Linear(*self.calibration) if calibrated and self.calibration else None
        parts = self.support_vectors, self.gamma, Linear(*self.output), self.n_classes, self.in_pairs, calibration
        removal = Deconfounder(self.confounding[0].fitted(), self.confounding[1]) if self.confounding else None
        return Classifier(removal, FittedSvm(self.scaling.fitted(), *parts))


class Feature(Part):
    """With its distribution in the training cohort. `means` has one for each class."""

    feature_set: str
    name: str
    description: str
    unit: str
    mean: float
    spread: float
    means: list[float]


class Extraction(Part):
    """How one set was measured. `code` is a digest of its code and libraries."""

    options: dict[str, Any]
    model: str | None
    revision: str | None
    code: str


class Listening(Part):
    uses: list[str]
    models: dict[str, tuple[str, str | None]]
    find_participant: bool
    transcribe: bool
    align: Literal["auto", "always", "never"]


class Training(Part):
    """What the training recordings were like. `distance` is the most that any lay from the rest, in RMS z-scores."""

    n_speakers: int
    distance: float
    seconds: tuple[float, float] | None
    sample_rates: list[int]
    origins: list[str]
    score: str


class SavedModel(Part):
    """`classes` is empty for a numeric target. `calibrated` says whether labels come from probabilities."""

    format_version: int = FORMAT_VERSION
    speechmarker: str
    target: str
    classes: list[str]
    language: Literal["en", "zh", "yue"]
    participant: str | None
    tagger: Literal["stanza", "spacy"]
    retag: bool
    listening: Listening
    sets: dict[str, Extraction]
    features: list[Feature]
    confounders: list[str]
    calibrated: bool
    machine: Machine
    training: Training

    def save(self, path: Path) -> None:
        write_text(path, self.model_dump_json(indent=1))

    @classmethod
    def load(cls, place: Path) -> Self:
        path = place / FILE_NAME if place.is_dir() else place
        check_readable(path, 1_000)
        try:
            if (version := _Versioned.model_validate_json(path.read_bytes()).format_version) > FORMAT_VERSION:
                raise InputError(f"{path}: has format version {version}, from a newer speechmarker. Upgrade to use it.")
            return cls.model_validate_json(path.read_bytes())
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(
                f"{path}: is not a whole model ({' '.join([*map(str, fault['loc']), fault['msg']])}). "
                "Give a study's results/model folder."
            ) from None


class _Versioned(Part):
    format_version: int


def distances(X: np.ndarray, features: list[Feature]) -> np.ndarray:
    """How far each row lies from the training cohort's middle: its root mean square z-score, a null counting as 0."""
    z = np.nan_to_num((X - [each.mean for each in features]) / [each.spread for each in features])
    return np.sqrt((z**2).mean(axis=1))
