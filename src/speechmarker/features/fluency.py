"""Fillers, repetitions, rates, and what was named."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from speechmarker.errors import InputError, Unmeasurable
from speechmarker.features.extractor import Column, attempt
from speechmarker.features.pause_finding import from_voice_activity, from_word_times
from speechmarker.features.recording import Recording
from speechmarker.features.tagged import NOUNS, TaggedSet, ratio
from speechmarker.transcripts.model import Token, Utterance
from speechmarker.transcripts.prose import FILLER, split_words
from speechmarker.transcripts.tagging import script_converter

_LONGEST_REPEATED_PHRASE = 4
_QUARTERS = (0, 15, 30, 45)
# Shorter silences are mostly the closures of consonants, and so part of articulating.
_SHORTEST_PAUSE_SECONDS = 0.25
# With no sentence round it, as in a list of animals, a noun is often tagged as an idiom or as unclassified.
_NAMES = (*NOUNS, "X")
_COUNTED = {
    "filled_pauses": "Filled pauses, such as uh and um",
    "filled_pauses_at_start": "Filled pauses that open an utterance",
    "filled_pauses_before_noun": "Filled pauses just before a noun",
    "fragments": "Words broken off",
    "immediate_repetitions": "Words or phrases said again at once",
    "distant_repetitions": "Nouns said again later",
}


class _Said(NamedTuple):
    """A word as spoken, retraced or not. `token` is its tag if it has one."""

    text: str
    kind: str
    token: Token | None
    start: float | None


@dataclass
class Fluency(TaggedSet):
    """Counts of a transcript's words as they were spoken, retraced ones included.

    Parameters
    ----------
    content_units : each thing in the picture, and other words for it, as in `{boy: [son, little brother]}`
    """

    content_units: dict = field(default_factory=dict)

    def reads(self, recording: Recording) -> frozenset[str]:
        return self.NEEDS | {"audio"}

    def columns(self) -> list[Column]:
        columns = []
        for name, about in _COUNTED.items():
            columns += [
                Column(f"{name}_per_minute", about, "1/min"),
                Column(f"{name}_per_100_words", about, "1/100 words"),
            ]
        columns += [
            Column("speech_rate", "Words spoken, repeated ones included", "words/min"),
            Column("articulation_rate", "Words spoken, with pauses of 0.25 s or more taken out", "words/min"),
            *(
                Column(
                    f"new_words_{at}-{at + 15}s", f"Words first said {at} to {at + 15} s after the first word", "count"
                )
                for at in _QUARTERS
            ),
        ]
        if self._units:
            columns += [
                Column("content_units", "Things on the user's list that were named", "count"),
                Column("content_units_per_minute", "Things on the user's list that were named", "1/min"),
            ]
        return columns

    def count(self, utterances: list[Utterance], minutes: float, recording: Recording) -> dict[str, float]:
        script = script_converter(recording.speech.text, self.context.language)
        spoken = [_as_spoken(utterance, script) for utterance in utterances]
        words = [said for each in spoken for said in each if said.kind == "word"]
        n_immediate, echoes = _immediate_repetitions([said.text for said in words])
        nouns = [
            said.token.lemma
            for index, said in enumerate(words)
            if said.token and said.token.upos in _NAMES and index not in echoes
        ]
        counts = {
            "filled_pauses": sum(said.kind == "filler" for each in spoken for said in each),
            "filled_pauses_at_start": sum(each[0].kind == "filler" for each in spoken if each),
            "filled_pauses_before_noun": sum(
                a.kind == "filler" and _is_noun(b) for each in spoken for a, b in pairwise(each)
            ),
            "fragments": sum(said.kind == "fragment" for each in spoken for said in each),
            "immediate_repetitions": n_immediate,
            "distant_repetitions": len(nouns) - len(set(nouns)),
        }
        n_named = self._n_named(words)
        return {
            **{f"{name}_per_minute": count / minutes for name, count in counts.items()},
            **{f"{name}_per_100_words": 100 * ratio(count, len(words)) for name, count in counts.items()},
            "speech_rate": len(words) / minutes,
            "articulation_rate": 60 * len(words) / _articulating_seconds(recording),
            **_new_words(words),
            "content_units": n_named,
            "content_units_per_minute": n_named / minutes,
        }

    @cached_property
    def _units(self) -> list[list[str]]:
        units = []
        for name, others in self.content_units.items():
            if isinstance(others, dict):
                raise InputError(f"content_units: '{name}' must have a list of other words for it, which may be empty.")
            forms = [name, *(others if isinstance(others, list | tuple) else str(others or "").split(","))]
            units.append([form for each in forms if (form := self._comparable(str(each))).strip()])
        return units

    def _comparable(self, text: str) -> str:
        """English matches by whole words. Chinese matches by characters, however it was segmented."""
        if self.context.language != "en":
            text = script_converter(text, "zh")(text)
        words = split_words(re.sub(r"[-+_]", " ", text.casefold()))[0]
        return "".join(word.text if word.is_chinese else f" {word.text} " for word in words)

    def _n_named(self, words: list[_Said]) -> int:
        if not self._units:
            return 0
        lemmas = [said.token.lemma if said.token else said.text for said in words]
        texts = [self._comparable(" ".join(each)) for each in ([said.text for said in words], lemmas)]
        return sum(any(form in text for form in forms for text in texts) for forms in self._units)


def _as_spoken(utterance: Utterance, script: Callable[[str], str]) -> list[_Said]:
    tokens_of = defaultdict(list)
    for token in utterance.tokens or ():
        if not token.is_clitic:
            tokens_of[token.word].append(token)
    spoken = []
    for index, word in enumerate(utterance.words):
        start = word.start
        if start is None and utterance.spans:
            first, last = utterance.spans[0][0], utterance.spans[-1][1]
            start = first + (last - first) * index / len(utterance.words)
        tokens = tokens_of.get(index, [])
        if len(tokens) > 1:
            spoken += [
                _Said(
                    token.text,
                    "filler" if FILLER.fullmatch(token.text) and token.text != "啊" else word.kind,
                    token,
                    start,
                )
                for token in tokens
            ]
        else:
            spoken.append(_Said(script(word.text).casefold(), word.kind, tokens[0] if tokens else None, start))
    return spoken


def _is_noun(said: _Said) -> bool:
    return said.token is not None and said.token.upos in NOUNS


def _immediate_repetitions(words: list[str]) -> tuple[int, set[int]]:
    """How many times a word or phrase is said again at once, and where the earlier sayings lie."""
    count, echoes, index = 0, set[int](), 1
    while index < len(words):
        lengths = range(1, min(index, _LONGEST_REPEATED_PHRASE) + 1)
        length = next(
            (
                n
                for n in lengths
                if words[index] == words[index - n] and words[index - n : index] == words[index : index + n]
            ),
            0,
        )
        count += length > 0
        echoes.update(range(index - length, index))
        index += length or 1
    return count, echoes


def _articulating_seconds(recording: Recording) -> float:
    speech = recording.speech
    if speech.has_word_times:
        pauses = attempt(lambda _: from_word_times(speech), recording)
    elif recording.has_audio and (speech.alone or speech.floor):
        pauses = attempt(from_voice_activity, recording)
    else:
        return np.nan
    if isinstance(pauses, Unmeasurable):
        return np.nan
    return pauses.speech_seconds + pauses.lengths[pauses.lengths < _SHORTEST_PAUSE_SECONDS].sum()


def _new_words(words: list[_Said]) -> dict[str, float]:
    first_said: dict[str, float] = {}
    for said in words:
        if said.start is not None:
            first_said.setdefault(said.text, said.start)
    times = np.array(list(first_said.values())) - min(first_said.values(), default=0)
    return {
        f"new_words_{at}-{at + 15}s": ((at <= times) & (times < at + 15)).sum() if first_said else np.nan
        for at in _QUARTERS
    }
