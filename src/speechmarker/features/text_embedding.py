"""A text encoder's mean over a transcript's tokens."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Literal

import numpy as np

from speechmarker.batches import in_batches
from speechmarker.errors import Unmeasurable
from speechmarker.features.embedding import Embedding
from speechmarker.features.extractor import attempt
from speechmarker.features.recording import Recording

_TEXTS_AT_ONCE = 256
_TOKENS_A_BATCH = {"cpu": 2_048, "cuda": 16_384}


@dataclass
class TextEmbedding(Embedding):
    """The mean over every token but padding. A long text is covered whole, in windows weighted by length.

    Parameters
    ----------
    pooling : "first" takes each window's first token in place of its mean
    """

    pooling: Literal["mean", "first"] = "mean"

    NEEDS = frozenset({"text"})
    INPUTS, PROCESSOR = ("input_ids",), "AutoTokenizer"

    def measure_all(self, recordings: Sequence[Recording]) -> Iterator[np.ndarray | Unmeasurable]:
        for batch in batched(recordings, _TEXTS_AT_ONCE, strict=False):
            texts = [attempt(lambda each: each.speech.text, recording) for recording in batch]
            readable = [text for text in texts if isinstance(text, str)]
            means = iter(self._embed(readable) if readable else [])
            yield from (text if isinstance(text, Unmeasurable) else next(means) for text in texts)

    def _embed(self, texts: list[str]) -> np.ndarray:
        longest = min(self.processor.model_max_length, self.config.max_position_embeddings)
        windows = self.processor(
            texts, truncation=True, max_length=longest, return_overflowing_tokens=True, split_special_tokens=True
        )
        tokens, owners = windows["input_ids"], np.array(windows["overflow_to_sample_mapping"])
        lengths = np.array([len(window) for window in tokens])
        totals = np.zeros((len(texts), self.config.hidden_size))
        order, budget = np.argsort(-lengths, kind="stable"), _TOKENS_A_BATCH[self.model.device.type]
        sums = in_batches([tokens[index] for index in order], lambda left: max(1, budget // len(left[0])), self._sums)
        np.add.at(totals, owners[order], list(sums))
        return totals / np.bincount(owners, lengths)[:, None]

    def _sums(self, windows: Sequence[list[int]]) -> list[np.ndarray]:
        inputs = self.processor.pad({"input_ids": list(windows)}, return_tensors="pt")
        states = self.states(inputs)
        states = states[:, :1] if self.pooling == "first" else states
        return list((states * inputs["attention_mask"][:, :, None]).sum(1).cpu().numpy())
