"""Every feature set by its name in the config. Importing this loads none of them."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from speechmarker.corpus.source import Source

if TYPE_CHECKING:
    from speechmarker.features.extractor import Extractor


@dataclass(frozen=True)
class FeatureSet:
    """Sets that are `interpretable` are a study's defaults.

    `models` gives the default model by language, and `suited` the default options that depend on the corpus.
    """

    module_name: str
    class_name: str
    needs: Literal["audio", "text"]
    interpretable: bool = False
    models: Mapping[str, str] = field(default_factory=dict)
    suited: Callable[[Collection[Source]], dict[str, Any]] = lambda sources: {}

    @property
    def module(self) -> str:
        return f"speechmarker.features.{self.module_name}"

    def load(self) -> "type[Extractor]":
        return getattr(import_module(self.module), self.class_name)


def _in_any_language(model: str) -> dict[str, str]:
    return dict.fromkeys(("en", "zh", "yue"), model)


def _pause_options(sources: Collection[Source]) -> dict[str, Any]:
    return {"per": "words" if all(source.has("text") for source in sources) else "syllables"}


_BERT = {
    "en": "google-bert/bert-base-uncased",
    "zh": "google-bert/bert-base-chinese",
    "yue": "google-bert/bert-base-chinese",
}

FEATURE_SETS = {
    "egemaps": FeatureSet("smile", "Egemaps", "audio", interpretable=True),
    "is10": FeatureSet("smile", "Is10", "audio"),
    "emobase": FeatureSet("smile", "Emobase", "audio"),
    "pause": FeatureSet("pause", "Pause", "audio", interpretable=True, suited=_pause_options),
    "bert": FeatureSet("text_embedding", "TextEmbedding", "text", models=_BERT),
    "wav2vec2": FeatureSet(
        "speech_embedding", "SpeechEmbedding", "audio", models=_in_any_language("facebook/wav2vec2-large-xlsr-53")
    ),
}
