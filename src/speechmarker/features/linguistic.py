"""The 34 measures of CLAN's EVAL."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from speechmarker.errors import InputError
from speechmarker.features.extractor import Column
from speechmarker.features.idea_density import count_propositions
from speechmarker.features.recording import Recording
from speechmarker.features.tagged import NOUNS, TaggedSet, ratio
from speechmarker.transcripts.model import Utterance

_VERBS = ("v", "part", "cop")
_OPEN_CLASSES = ("n", *_VERBS, "adj", "adv")
_UTTERANCE_ERRORS = {"*", "gram", "jar", "es", "per", "cir"}
_SHARES_OF_WORDS = {
    "nouns": ("n",),
    "verbs": _VERBS,
    "auxiliaries": ("aux",),
    "prepositions": ("prep",),
    "adverbs": ("adv",),
    "adjectives": ("adj",),
    "conjunctions": ("conj",),
    "determiners": ("det:art", "det:dem", "det:int"),
    "pronouns": ("pro",),
}
_SHARES_OF_VERBS = {
    "third_singular": ("3S", "Third person singular forms"),
    "first_third_singular": ("13S", "Forms shared by the first and third person singular (was)"),
    "past": ("PAST", "Past tense forms"),
    "past_participles": ("PASTP", "Past participles"),
    "present_participles": ("PRESP", "Present participles"),
}

COLUMNS = [
    Column("duration", "The participant's time", "s"),
    Column("utterances_per_minute", "Utterances", "1/min"),
    Column("mlu_utterances", "Utterances used for mean length: those with nothing unintelligible", "count"),
    Column("mlu_words", "Mean length of an utterance in words", "words"),
    Column("mlu_morphemes", "Mean length of an utterance in morphemes", "morphemes"),
    Column("types", "Different stems", "count"),
    Column("tokens", "Words, a clitic counting as one", "count"),
    Column("type_token_ratio", "Different stems over words", "ratio"),
    Column("words_per_minute", "Words, without retraced ones and fillers", "1/min"),
    Column("verbs_per_utterance", "Verbs, copulas and participles in an utterance", "1/utterance"),
    Column("percent_word_errors", "Words marked [*]", "% of words"),
    Column("utterance_errors_per_minute", "Utterances with a postcode for an error, such as [+ gram]", "1/min"),
    Column("idea_density", "Propositions over words", "ratio"),
    *(Column(f"percent_{name}", name.capitalize(), "% of words") for name in _SHARES_OF_WORDS),
    Column("percent_plurals", "Plurals", "% of nouns"),
    *(Column(f"percent_{name}", about, "% of verbs") for name, (_, about) in _SHARES_OF_VERBS.items()),
    Column("noun_verb_ratio", "Nouns over verbs", "ratio"),
    Column("open_closed_ratio", "Open-class words over closed-class words", "ratio"),
    Column("open_class_per_minute", "Nouns, verbs, adjectives and adverbs", "1/min"),
    Column("closed_class_per_minute", "Other words, without interjections and onomatopoeia", "1/min"),
    Column("retracings_per_minute", "Self-corrections, marked [//]", "1/min"),
    Column("repetitions_per_minute", "Repetitions, marked [/]", "1/min"),
]


@dataclass
class Linguistic(TaggedSet):
    """CLAN's EVAL, for English. The four measures of a transcriber's codes are null for any format but CHAT."""

    def columns(self) -> list[Column]:
        if self.context.language != "en":
            raise InputError("`linguistic` is for English only. Use `lexical` and `fluency`.")
        return COLUMNS

    def count(self, utterances: list[Utterance], minutes: float, recording: Recording) -> dict[str, float]:
        tokens = [token for utterance in utterances for token in utterance.tokens or ()]
        classes = Counter(token.category for token in tokens)
        classes.update(token.category.partition(":")[0] for token in tokens if ":" in token.category)
        marks = Counter(mark for token in tokens for mark in token.marks)
        n_words, n_types = len(tokens), len({token.lemma for token in tokens})
        n_verbs, n_open = (sum(classes[name] for name in names) for names in (_VERBS, _OPEN_CLASSES))
        n_closed = n_words - n_open - classes["co"] - classes["on"]
        for_mlu = [each.tokens for each in utterances if each.tokens and _enters_mlu(each)]
        codes = [each.codes for each in utterances if each.codes]
        coded = 1.0 if codes else np.nan
        return {
            "duration": 60 * minutes,
            "utterances_per_minute": len(utterances) / minutes,
            "mlu_utterances": len(for_mlu),
            "mlu_words": ratio(sum(not token.is_clitic for each in for_mlu for token in each), len(for_mlu)),
            "mlu_morphemes": ratio(sum(token.morphemes for each in for_mlu for token in each), len(for_mlu)),
            "types": n_types,
            "tokens": n_words,
            "type_token_ratio": n_types / n_words,
            "words_per_minute": n_words / minutes,
            "verbs_per_utterance": n_verbs / len(utterances),
            "percent_word_errors": coded * 100 * sum(each.word_errors for each in codes) / n_words,
            "utterance_errors_per_minute": coded
            * sum(bool(each.postcodes & _UTTERANCE_ERRORS) for each in codes)
            / minutes,
            "idea_density": sum(count_propositions(each.tokens or ()) for each in utterances) / n_words,
            **{
                f"percent_{name}": 100 * sum(classes[each] for each in names) / n_words
                for name, names in _SHARES_OF_WORDS.items()
            },
            "percent_plurals": 100
            * ratio(sum("PL" in token.marks and token.upos in NOUNS for token in tokens), classes["n"]),
            **{f"percent_{name}": 100 * ratio(marks[mark], n_verbs) for name, (mark, _) in _SHARES_OF_VERBS.items()},
            "noun_verb_ratio": ratio(classes["n"], n_verbs),
            "open_closed_ratio": ratio(n_open, n_closed),
            "open_class_per_minute": n_open / minutes,
            "closed_class_per_minute": n_closed / minutes,
            "retracings_per_minute": coded * sum(each.retracings for each in codes) / minutes,
            "repetitions_per_minute": coded * sum(each.repetitions for each in codes) / minutes,
        }


def _enters_mlu(utterance: Utterance) -> bool:
    set_aside = utterance.codes and "mlue" in utterance.codes.postcodes
    return not set_aside and all(word.kind != "unintelligible" for word in utterance.words)
