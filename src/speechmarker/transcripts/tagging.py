"""Tokens for a participant's speech: the transcript's own where they serve, and else a tagger's."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from speechmarker.transcripts.model import Utterance, joined
from speechmarker.transcripts.participant import Speech
from speechmarker.transcripts.taggers import Tagged, load_tagger

TAGGER = "tagger"
# Mandarin's columns are the Chinese Treebank's tags, which no style of %mor has.
_USABLE_STYLES = {"en": ("classic", "ud"), "zh": (), "yue": ("hkcancor",)}
_LEAST_TAGGED_SHARE = 0.8


def tag_source(speech: Speech, language: str, retag: bool) -> str:
    """The style of the transcript's own tags, or `TAGGER`."""
    if retag or not speech.tag_style or speech.tag_style not in _USABLE_STYLES[language]:
        return TAGGER
    sizes = [(sum(word.counted for word in each.words), each.tokens is not None) for each in speech.utterances]
    enough = sum(size for size, tagged in sizes if tagged) >= _LEAST_TAGGED_SHARE * sum(size for size, _ in sizes)
    return speech.tag_style if enough else TAGGER


def tag_all(speeches: Sequence[Speech], language: str, tagger: str, retag: bool) -> list[list[Utterance]]:
    """Each one's utterances with their tokens. In a tagged file, the odd one with no `%mor` keeps None.

    The tagger gets them all at once, which is far faster than one transcript at a time.
    """
    waiting = {
        number: list(_sentences(speech, language))
        for number, speech in enumerate(speeches)
        if tag_source(speech, language, retag) == TAGGER
    }
    texts = [_in_usual_case(text) for sentences in waiting.values() for _, text, _, _ in sentences if text]
    results = iter(load_tagger(tagger, language)(texts) if waiting else [])
    tagged = {
        number: [_with_tokens(each, next(results) if text else [], starts, at) for each, text, starts, at in sentences]
        for number, sentences in waiting.items()
    }
    return [tagged.get(number, speech.utterances) for number, speech in enumerate(speeches)]


def _sentences(speech: Speech, language: str) -> Iterator[tuple[Utterance, str, list[int], list[int]]]:
    """Each utterance, the text of its counted words, where each starts in that, and its index in the utterance."""
    script = script_converter(speech.text, language)
    for utterance in speech.utterances:
        counted = {index: word for index, word in enumerate(utterance.words) if word.counted}
        text, starts = joined([word._replace(text=script(word.text)) for word in counted.values()])
        yield utterance, text, starts, list(counted)


def _with_tokens(utterance: Utterance, tagged: Tagged, starts: list[int], indexes: list[int]) -> Utterance:
    tokens, last_word = [], None
    for position, token in tagged:
        word = indexes[bisect_right(starts, position) - 1]
        is_clitic = word == last_word and not utterance.words[word].is_chinese
        tokens.append(token._replace(word=word, is_clitic=is_clitic))
        last_word = word
    return utterance._replace(tokens=tuple(tokens))


def _in_usual_case(text: str) -> str:
    """Taggers take words in capitals for names."""
    return re.sub(r"\bi\b", "I", text.lower()) if text.isupper() and text.isascii() else text


def script_converter(text: str, language: str) -> Any:
    """Converts to the script that the language's tagger learnt: simplified for Mandarin, traditional for Cantonese."""
    if language == "zh":
        return _opencc("t2s").convert
    if language == "yue":
        # Converting text that is already traditional would spoil Cantonese characters such as 吓 and 晒.
        changed = [character for character in set(text) if _opencc("s2hk").convert(character) != character]
        if sum(text.count(each) for each in changed if not each.encode("big5hkscs", "ignore")) > len(text) / 100:
            return _opencc("s2hk").convert
    return str


def other_scripts(character: str) -> tuple[str, str]:
    return _opencc("t2s").convert(character), _opencc("s2hk").convert(character)


@cache
def _opencc(conversion: str) -> Any:
    import opencc

    return opencc.OpenCC(conversion)
