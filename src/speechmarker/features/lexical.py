"""Vocabulary, parts of speech and the depth of sentences."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean, median

import numpy as np

from speechmarker.errors import require
from speechmarker.features.extractor import Column
from speechmarker.features.recording import Recording
from speechmarker.features.tagged import NOUNS, TaggedSet, ratio
from speechmarker.parameters import Count
from speechmarker.transcripts.model import Utterance
from speechmarker.transcripts.tagsets import tag_meanings

_SUMMARIES = {"max": "Largest", "mean": "Mean", "median": "Median"}


@dataclass
class Lexical(TaggedSet):
    """Counts of a transcript's tagged words.

    Parameters
    ----------
    window : the number of words over which the moving-average type-token ratio is taken
    """

    window: Count = 25

    def columns(self) -> list[Column]:
        columns = [
            Column("utterances_per_minute", "Utterances", "1/min"),
            Column("words_per_utterance", "Mean length of an utterance", "words"),
            Column("types", "Different words, by lemma", "count"),
            Column("tokens", "Words", "count"),
            Column("type_token_ratio", "Different words over words", "ratio"),
            Column("mattr", f"Type-token ratio averaged over every run of {self.window} words", "ratio"),
            Column("mean_word_frequency", "How common the words are in the language: mean", "Zipf"),
            Column("median_word_frequency", "How common the words are in the language: median", "Zipf"),
            Column("pronoun_noun_ratio", "Pronouns over nouns", "ratio"),
            Column("noun_verb_ratio", "Nouns over verbs", "ratio"),
        ]
        if self.context.language == "yue":
            require("pycantonese", "`lexical` in Cantonese")
        else:
            columns += [
                Column(f"{name}_tree_height", f"{title} height of an utterance's dependency tree", "levels")
                for name, title in _SUMMARIES.items()
            ]
        for tag, meaning in tag_meanings(self.context.language).items():
            about = meaning[0].upper() + meaning[1:]
            columns += [Column(f"{tag}_per_minute", about, "1/min"), Column(f"{tag}_share", about, "share of words")]
        return columns

    def count(self, utterances: list[Utterance], minutes: float, recording: Recording) -> dict[str, float]:
        sentences = [utterance.tokens for utterance in utterances if utterance.tokens]
        tokens = [token for sentence in sentences for token in sentence]
        lemmas = [token.lemma for token in tokens]
        tags, classes = Counter(token.tag for token in tokens), Counter(token.upos for token in tokens)
        n_nouns = sum(classes[tag] for tag in NOUNS)
        frequency = _word_frequencies(self.context.language)
        zipf = [9 + math.log10(share) for word in _whole_words(utterances) if (share := frequency.get(word))] or [
            np.nan
        ]
        heights = [float(height) for each in sentences if (height := max(token.depth or 0 for token in each))] or [
            np.nan
        ]
        values = {
            "utterances_per_minute": len(utterances) / minutes,
            "words_per_utterance": len(tokens) / len(sentences),
            "types": len(set(lemmas)),
            "tokens": len(tokens),
            "type_token_ratio": len(set(lemmas)) / len(tokens),
            "mattr": moving_type_token_ratio(lemmas, self.window),
            "mean_word_frequency": fmean(zipf),
            "median_word_frequency": median(zipf),
            "pronoun_noun_ratio": ratio(classes["PRON"], n_nouns),
            "noun_verb_ratio": ratio(n_nouns, classes["VERB"]),
            "max_tree_height": max(heights),
            "mean_tree_height": fmean(heights),
            "median_tree_height": median(heights),
        }
        for tag in tag_meanings(self.context.language):
            values[f"{tag}_per_minute"], values[f"{tag}_share"] = tags[tag] / minutes, tags[tag] / len(tokens)
        return values


def moving_type_token_ratio(words: Sequence[str], window: int) -> float:
    """MATTR (Covington and McFall 2010). NaN if there are fewer words than one window."""
    if len(words) < window:
        return np.nan
    n_windows, last_seen, total = len(words) - window + 1, dict[str, int](), 0
    for index, word in enumerate(words):
        # It is a new type in each window that holds it and starts after its last use.
        total += max(0, min(index, n_windows - 1) - max(last_seen.get(word, -1), index - window))
        last_seen[word] = index
    return total / (n_windows * window)


def _whole_words(utterances: list[Utterance]) -> list[str]:
    """As spoken, since taggers and %mor cut "don't" in different places."""
    words = []
    for utterance in utterances:
        for token in utterance.tokens or ():
            spoken = None if token.word is None else utterance.words[token.word]
            if not token.is_clitic:
                words.append((spoken.text if spoken and not spoken.is_chinese else token.text).casefold())
    return words


@cache
def _word_frequencies(language: str) -> Mapping[str, float]:
    """Each word's share of all words: by wordfreq, or in HKCanCor."""
    if language != "yue":
        import wordfreq

        return wordfreq.get_frequency_dict(language)
    import pycantonese

    counts = Counter(word.casefold() for word in pycantonese.hkcancor().words() if word.isalnum())
    total = counts.total()
    return {word: count / total for word, count in counts.items()}
