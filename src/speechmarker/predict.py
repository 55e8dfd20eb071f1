"""Scoring new recordings with a study's saved model."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from speechmarker.config import TABLE
from speechmarker.corpus.labels import label_key
from speechmarker.corpus.numbers import readings
from speechmarker.corpus.sheet_files import read_sheet
from speechmarker.corpus.source import Source
from speechmarker.errors import InputError, Problems, some_of
from speechmarker.features.extractor import Context, Extractor, attempt
from speechmarker.features.listening import Listener
from speechmarker.features.measuring import measure_each
from speechmarker.features.recording import Recording
from speechmarker.features.registry import FEATURE_SETS
from speechmarker.fingerprint import code_digest
from speechmarker.models import resolve_revision
from speechmarker.parameters import build
from speechmarker.saved_model import SavedModel, distances
from speechmarker.transcripts.origin import origin_of

DISCLAIMER = "This is research software. A score is not a diagnosis."
_FAR_Z = 5


@dataclass
class Prediction:
    """`features` has each one's value, z-score, class means and `contribution`: how far it moves the score."""

    recording: str
    predicted: str | float | None
    scores: dict[str, float]
    features: pd.DataFrame
    cautions: list[str]


@dataclass
class Predictor:
    model: SavedModel
    device: str = "auto"

    @classmethod
    def load(cls, folder: str | Path, device: str = "auto") -> Predictor:
        return cls(SavedModel.load(Path(folder)), device)

    def predict(
        self, sources: Mapping[str, Source], table: Path | None = None, covariates: Mapping[str, object] | None = None
    ) -> Iterator[Prediction]:
        """`table` gives the features of the set `table`, by `recording`; with no sources, each row is scored."""
        confounders, given = self._confounders(covariates or {}), self._table_rows(table, list(sources))
        if self.model.sets and not sources:
            raise InputError(f"The model needs recordings, for its features from {some_of(self.model.sets)}.")
        for name in sources or given.index:
            values = {TABLE: given.loc[name]} if len(given) else {}
            cautions = self._measure(sources[name], values) if self.model.sets else []
            if len(values) < len({each.feature_set for each in self.model.features}):
                yield Prediction(name, None, {}, pd.DataFrame(), cautions)
            else:
                row = np.array([values[each.feature_set][each.name] for each in self.model.features], dtype=float)
                yield self._explained(name, row, confounders, cautions)

    @cached_property
    def _extractors(self) -> dict[str, Extractor]:
        model, extractors = self.model, {}
        for name, saved in model.sets.items():
            if saved.model and Path(saved.model).is_dir() and resolve_revision(saved.model) != saved.revision:
                raise InputError(f"{saved.model} has changed since the model was trained. Run the study again.")
            threads = os.cpu_count() or 1
            context = Context(
                model.language, saved.model, saved.revision, self.device, threads, model.tagger, model.retag
            )
            extractors[name] = build(FEATURE_SETS[name].load(), saved.options, context=context)
        return extractors

    @cached_property
    def _listener(self) -> Listener:
        settings = dict(self.model.listening)
        if not any("text" in FEATURE_SETS[name].uses(saved.options) for name, saved in self.model.sets.items()):
            settings["uses"] = ["audio"]
        return Listener(language=self.model.language, device=self.device, threads=os.cpu_count() or 1, **settings)

    def _measure(self, source: Source, values: dict[str, pd.Series]) -> list[str]:
        """Add each set's values, and say how the recording is unlike those of the study."""
        recording, training, cautions = self._listener.heard(source), self.model.training, []
        for name, extractor in self._extractors.items():
            result = next(measure_each(name, extractor, [recording]))
            if isinstance(result, str):
                return [f"{name} cannot be measured: {result}"]
            values[name] = pd.Series(result, [column.name for column in extractor.columns()])
            if code_digest(FEATURE_SETS[name].module) != self.model.sets[name].code:
                cautions.append(f"{name} is measured by other code or libraries than it was in the study")
        if not isinstance(audio := attempt(Recording.audio, recording), Exception) and training.seconds:
            if audio.source_rate < min(16_000, *training.sample_rates):
                cautions.append(f"it was recorded at {audio.source_rate:,} Hz, below every training recording")
            if not training.seconds[0] / 2 <= audio.seconds <= 2 * training.seconds[1]:
                cautions.append(
                    "it lasts {:.0f} s, and the training recordings {:.0f} to {:.0f} s".format(
                        audio.seconds, *training.seconds
                    )
                )
        if (
            recording.has_text
            and (origin := origin_of(recording.transcript, source.transcript)) not in training.origins
        ):
            cautions.append(
                f"its transcript's origin is {origin}, and the study's {some_of(training.origins) or 'had none'}"
            )
        elif training.origins and not recording.has_text:
            cautions.append("it has no transcript, so all of its audio is used, and the study's had transcripts")
        return cautions

    def _explained(self, name: str, row: np.ndarray, confounders: np.ndarray | None, cautions: list[str]) -> Prediction:
        model = self.model
        middle, spread = np.array([(each.mean, each.spread) for each in model.features]).T
        # The first row is the recording. In each of the others, one feature is put at the cohort's mean.
        rows = np.vstack([row, np.where(np.eye(len(row), dtype=bool), middle, row)])
        decisions, calibrated = (model.machine.fitted(each).scores(rows, confounders) for each in (False, True))
        best = (calibrated if model.calibrated else decisions)[0].argmax()
        scores = {f"score_{label}": value for label, value in zip(model.classes, decisions[0], strict=False)}
        if model.machine.calibration:
            scores |= {f"probability_{label}": value for label, value in zip(model.classes, calibrated[0], strict=True)}
        z = (row - middle) / spread
        features = pd.DataFrame([dict(each) for each in model.features]).rename(columns={"name": "feature"})
        means = pd.DataFrame(list(features.pop("means")), columns=[f"mean_{label}" for label in model.classes])
        features = features.assign(value=row, z=z, contribution=decisions[0, best] - decisions[1:, best]).join(means)
        if distances(row[None], model.features)[0] > max(2, 1.1 * model.training.distance):
            cautions.append("its features lie further from the cohort than any training recording's")
        elif (np.abs(z) > max(_FAR_Z, model.training.distance * len(z) ** 0.5)).any():
            cautions.append(f"{features['feature'][np.nanargmax(np.abs(z))]} is far outside the training range")
        if np.isnan(row).any():
            cautions.append(
                f"{some_of(features['feature'][np.isnan(row)], 3)} could not be measured, and count as usual"
            )
        predicted = model.classes[best] if model.classes else float(decisions[0, 0])
        return Prediction(
            name, predicted, scores, features.sort_values("contribution", key=abs, ascending=False), cautions
        )

    def _confounders(self, covariates: Mapping[str, object]) -> np.ndarray | None:
        given, values = {name.casefold(): str(value) for name, value in covariates.items()}, []
        for name, _, level in (column.partition("=") for column in self.model.confounders):
            value = given.get(name.casefold(), "")
            levels = [each.partition("=")[2] for each in self.model.confounders if each.startswith(f"{name}=")]
            if not (label_key(value) in map(label_key, levels) if level else value and readings(value)):
                raise InputError(
                    f"The model adjusts for {name}. Add --covariate {name}={'|'.join(levels) or 'NUMBER'}."
                )
            values.append(label_key(value) == label_key(level) if level else next(iter(readings(value).values())))
        return np.array([values], dtype=float) if values else None

    def _table_rows(self, path: Path | None, recordings: Sequence[str]) -> pd.DataFrame:
        wanted = [each.name for each in self.model.features if each.feature_set == TABLE]
        if not wanted:
            return pd.DataFrame()
        if not path:
            raise InputError(f"The model uses ready-made features ({some_of(wanted, 3)}). Give them with --table.")
        sheet = read_sheet(path, ["recording", *wanted])
        Problems(f"{path}: has no column '{name}'. Add it." for name in wanted if not sheet.find(name)).raise_if_any()
        names = pd.Index(sheet.text(sheet.find("recording")))
        if not recordings and (names.has_duplicates or "" in names):
            names = pd.Index([f"row {number}" for number in sheet.row_numbers])
        if lacking := [name for name in recordings if (names == name).sum() != 1]:
            raise InputError(f"{path}: needs exactly one row whose `recording` is each of {some_of(lacking)}.")
        table = pd.DataFrame({name: sheet.numbers(sheet.find(name) or name) for name in wanted}, names)
        return table.mask(np.isinf(table))


def as_text(prediction: Prediction, model: SavedModel, n_features: int = 5) -> str:
    if prediction.predicted is None:
        return f"{prediction.recording}: no score, as {prediction.cautions[-1]}."
    verdict = prediction.predicted if model.classes else f"{prediction.predicted:.3g}"
    lines = [f"{prediction.recording}: {model.target} = {verdict}"]
    if chances := [
        f"{c} {prediction.scores[key]:.0%}" for c in model.classes if (key := f"probability_{c}") in prediction.scores
    ]:
        lines.append(f"  Probabilities, if the classes were equally common: {', '.join(chances)}")
        if max(model.classes, key=lambda label: prediction.scores[f"probability_{label}"]) != prediction.predicted:
            lines.append("  The label and the probabilities disagree: this is too close to call.")
    lines += [f"  Unlike the training data: {caution}." for caution in prediction.cautions]
    shown = prediction.features.head(n_features).filter(
        regex="^(feature|value|z|contribution|mean_.*)$" if model.classes else "^(feature|value|z|contribution|mean)$"
    )
    return "\n".join(
        [*lines, *(f"    {line}" for line in shown.to_string(index=False, float_format="{:.3g}".format).splitlines())]
    )


def as_table(predictions: Sequence[Prediction]) -> pd.DataFrame:
    """A row for each recording: its scores, cautions and features."""
    return pd.DataFrame(
        {"recording": each.recording, "predicted": each.predicted, **each.scores, "cautions": "; ".join(each.cautions)}
        | {f"{row.feature_set}:{row.feature}": row.value for row in each.features.sort_index().itertuples()}
        for each in predictions
    )
