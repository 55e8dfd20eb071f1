"""Every feature set by its name in the config. Importing this loads none of them."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from speechmarker.corpus.source import Source

if TYPE_CHECKING:
    from speechmarker.features.extractor import Extractor


Options = dict[str, Any]


@dataclass(frozen=True)
class FeatureSet:
    """Sets that are `interpretable` are a study's defaults, if it has what they usually need.

    `models` gives the default model by language, and `suited` fills in options that depend on the corpus.
    """

    module_name: str
    class_name: str
    needs: Literal["audio", "text"]
    interpretable: bool = False
    tagged: bool = False
    languages: tuple[str, ...] = ("en", "zh", "yue")
    models: Mapping[str, str] = field(default_factory=dict)
    suited: Callable[[Collection[Source], Options], Options] = lambda sources, options: options
    special_uses: Callable[[Options], set[str]] | None = None

    def uses(self, options: Options) -> set[str]:
        """Which of "audio", "text" and "word_times" it is measured from."""
        return self.special_uses(options) if self.special_uses else {self.needs}

    @property
    def module(self) -> str:
        return f"speechmarker.features.{self.module_name}"

    def load(self) -> type[Extractor]:
        return getattr(import_module(self.module), self.class_name)


def _speech_encoder(model: str) -> FeatureSet:
    return FeatureSet("speech_embedding", "SpeechEmbedding", "audio", models=dict.fromkeys(("en", "zh", "yue"), model))


def pause_uses(options: Options) -> set[str]:
    by_source = {"words": {"text", "word_times"}, "tags": {"text"}}.get(str(options.get("source")), {"audio"})
    return by_source | {"audio" if options.get("per") == "syllables" else "text"}


def _pause_options(sources: Collection[Source], options: Options) -> Options:
    if "source" in options and options["source"] != "voice_activity":
        return options
    if any(source.audio for source in sources):
        return {"per": "words" if all(source.has("text") for source in sources) else "syllables"} | options
    from speechmarker.features.extractor import attempt
    from speechmarker.features.recording import Recording

    timed = (attempt(lambda each: each.speech.has_word_times, Recording(source)) for source in sources)
    return {"source": "words" if next((each for each in timed if isinstance(each, bool)), False) else "tags"} | options


_BERT = {
    "en": "google-bert/bert-base-uncased",
    "zh": "google-bert/bert-base-chinese",
    "yue": "google-bert/bert-base-chinese",
}
_ELECTRA = {
    "en": "google/electra-base-discriminator",
    "zh": "hfl/chinese-electra-180g-base-discriminator",
    "yue": "toastynews/electra-hongkongese-base-discriminator",
}

LISTENING_MODELS = {
    "asr": {"en": "openai/whisper-large-v3-turbo", "zh": "openai/whisper-large-v3", "yue": "openai/whisper-large-v3"},
    "aligner": {
        "en": "facebook/wav2vec2-base-960h",
        "zh": "jonatasgrosman/wav2vec2-large-xlsr-53-chinese-zh-cn",
        "yue": "CAiRE/wav2vec2-large-xlsr-53-cantonese",
    },
}

FEATURE_SETS = {
    "egemaps": FeatureSet("smile", "Egemaps", "audio", interpretable=True),
    "is10": FeatureSet("smile", "Is10", "audio"),
    "emobase": FeatureSet("smile", "Emobase", "audio"),
    "compare": FeatureSet("smile", "Compare", "audio"),
    "covarep": FeatureSet("covarep", "Covarep", "audio"),
    "acoustic": FeatureSet("acoustic", "Acoustic", "audio", interpretable=True),
    "cpps": FeatureSet("cpps", "Cpps", "audio", interpretable=True),
    "pause": FeatureSet("pause", "Pause", "audio", interpretable=True, suited=_pause_options, special_uses=pause_uses),
    "linguistic": FeatureSet("linguistic", "Linguistic", "text", interpretable=True, tagged=True, languages=("en",)),
    "lexical": FeatureSet("lexical", "Lexical", "text", interpretable=True, tagged=True),
    "fluency": FeatureSet("fluency", "Fluency", "text", interpretable=True, tagged=True),
    "bert": FeatureSet("text_embedding", "TextEmbedding", "text", models=_BERT),
    "electra": FeatureSet("text_embedding", "TextEmbedding", "text", models=_ELECTRA),
    "wav2vec2": _speech_encoder("facebook/wav2vec2-large-xlsr-53"),
    "hubert": _speech_encoder("facebook/hubert-large-ll60k"),
    "wavlm": _speech_encoder("microsoft/wavlm-large"),
    "whisper": _speech_encoder("openai/whisper-large"),
}

# Measured and stored like a set, but only ever scored alone.
CONTROLS = "controls"
EXTRACTORS = FEATURE_SETS | {CONTROLS: FeatureSet("controls", "Controls", "audio")}
