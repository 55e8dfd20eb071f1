"""Forced alignment of words to sound, with a CTC model."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch

from speechmarker.audio.decode import SAMPLE_RATE
from speechmarker.errors import InputError, Unmeasurable
from speechmarker.models import pretrained, torch_device
from speechmarker.transcripts.ctc import best_path
from speechmarker.transcripts.tagging import other_scripts

_WINDOW, _CONTEXT = 20 * SAMPLE_RATE, SAMPLE_RATE
# In nats a frame: what it costs to match any letter at all, and to pass over speech between two words.
# Were the first much the cheaper, a number would swallow any untranscribed speech near it.
_WILDCARD_COST, _UNTRANSCRIBED_COST = 2.95, 3.0
_LETTERS_A_DIGIT = 4
# Columns that are put after the model's own.
_WILDCARD, _BETWEEN_WORDS = 0, 1


@dataclass
class Aligner:
    name: str
    revision: str | None = None
    device: str = "auto"

    def load(self) -> None:
        _ = self._model, self._vocabulary

    @cached_property
    def _model(self) -> Any:
        model = pretrained("AutoModelForCTC", self.name, self.revision, dtype=torch.float32)
        if not any(kind.endswith("ForCTC") for kind in model.config.architectures or ()):
            raise InputError(f"'{self.name}' was not trained to spell. Name a CTC model under `models.aligner`.")
        return model.eval().to(torch_device(self.device))

    @cached_property
    def _processor(self) -> Any:
        return pretrained("AutoProcessor", self.name, self.revision)

    @cached_property
    def _vocabulary(self) -> dict[str, int]:
        return self._processor.tokenizer.get_vocab()

    def align(self, samples: np.ndarray, words: Sequence[str]) -> np.ndarray:
        """Shape (words, 2): the seconds from each word's first letter to its last. An empty word matches any sound."""
        spellings = [self._spelling(word) for word in words]
        tokens = np.concatenate(spellings)
        # Only the text's own letters are kept, as a Chinese model has thousands.
        letters = np.unique(np.r_[tokens[tokens >= 0], self._model.config.pad_token_id])
        scores, seconds = self._scores(samples, letters)
        ends = np.cumsum([len(spelling) for spelling in spellings])
        fillers = np.full(len(tokens) + 1, np.searchsorted(letters, self._model.config.pad_token_id))
        fillers[np.r_[0, ends]] = len(letters) + _BETWEEN_WORDS
        frames = best_path(
            scores, np.where(tokens < 0, len(letters) + _WILDCARD, letters.searchsorted(tokens)), fillers
        )
        if not len(frames):
            raise Unmeasurable("the transcript has more words than the audio can hold")
        return np.column_stack([frames[np.r_[0, ends[:-1]], 0], frames[ends - 1, 1]]) * seconds

    def _spelling(self, word: str) -> list[int]:
        """Token numbers, with -1 for a digit's letters and for a character that the model lacks."""
        tokens = []
        for character in word:
            bare = unicodedata.normalize("NFKD", character)[0]
            forms = (character, character.lower(), character.upper(), bare.lower(), bare.upper())
            known = next((form for form in forms if form in self._vocabulary), None)
            if not known and not character.isascii():
                known = next((form for form in other_scripts(character) if form in self._vocabulary), None)
            if known and (character.isalpha() or character == "'"):
                tokens.append(self._vocabulary[known])
            elif character.isalnum():
                tokens += [-1] * (_LETTERS_A_DIGIT if character.isdigit() and "中" not in self._vocabulary else 1)
        return tokens or [-1]

    @torch.inference_mode()
    def _scores(self, samples: np.ndarray, letters: np.ndarray) -> tuple[np.ndarray, float]:
        """Frames × columns of log-probabilities, and the seconds from frame to frame."""
        config, parts = self._model.config, []
        hop = getattr(config, "inputs_to_logits_ratio", 320)
        pauses = [config.pad_token_id, self._vocabulary.get("|", config.pad_token_id)]
        for start in range(0, len(samples), _WINDOW):
            first = max(0, start - _CONTEXT)
            window = samples[first : start + _WINDOW + _CONTEXT]
            inputs = self._processor.feature_extractor(
                np.pad(window, (0, max(0, 2 * hop - len(window)))), sampling_rate=SAMPLE_RATE, return_tensors="pt"
            )
            scores = self._model(**inputs.to(self._model.device)).logits[0].log_softmax(-1)
            scores = scores[(start - first) // hop :][: _WINDOW // hop].cpu()
            silent = scores[:, pauses].amax(1)
            spoken = scores.index_fill(1, torch.tensor(pauses), -torch.inf).amax(1)
            extra = spoken - _WILDCARD_COST, silent.maximum(spoken - _UNTRANSCRIBED_COST)
            parts.append(np.column_stack([scores[:, letters], *extra]))
        return np.concatenate(parts), hop / SAMPLE_RATE
