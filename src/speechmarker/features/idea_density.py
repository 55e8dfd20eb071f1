"""Counting propositions by the main rules of CPIDR (Brown et al. 2008)."""

from collections.abc import Sequence

from speechmarker.transcripts.model import Token

_PROPOSITIONS = {"v", "part", "cop", "adj", "adv", "post", "prep", "conj", "coord", "comp", "rel", "neg", "qn", "poss"}
_ALSO = {"det:dem", "det:int", "det:poss", "pro:wh", "pro:int", "pro:rel"}
_QUESTION_WORDS = {"who", "what", "which", "whom"}
_LINKING_VERBS = {"be", "become", "get", "seem", "look", "appear", "feel", "sound", "smell", "taste", "remain", "stay"}
_COMPLETED_BY = {"either": "or", "neither": "nor", "both": "and"}
_ONE_IDEA = {("how", "come"), ("how", "many"), ("how", "much")}


def count_propositions(tokens: Sequence[Token]) -> int:
    """Verbs, adjectives, adverbs, prepositions, conjunctions, and determiners other than articles, with exceptions."""
    return sum(
        _is_proposition(tokens[max(0, index - 10) : index], token, tokens[index + 1 : index + 11])
        for index, token in enumerate(tokens)
    )


def _is_proposition(before: Sequence[Token], token: Token, after: Sequence[Token]) -> bool:
    lemma, previous, following = token.lemma, before[-1].lemma if before else "", after[0].lemma if after else ""
    if token.upos == "NUM":
        return any(each.upos == "NOUN" for each in after[:5])
    if not (token.category.partition(":")[0] in _PROPOSITIONS or token.category in _ALSO):
        return token.upos == "PRON" and lemma in _QUESTION_WORDS
    if lemma in _LINKING_VERBS:
        # In "is tall" and "is on the table", the adjective or the preposition is the idea.
        complement = next((each for each in after if each.category != "neg" and each.upos != "ADV"), None)
        return not (complement and (complement.upos == "ADJ" or (lemma == "be" and complement.upos == "ADP")))
    if lemma in _COMPLETED_BY:
        return all(each.lemma != _COMPLETED_BY[lemma] for each in after)
    if lemma == "then":
        return all(each.lemma != "if" for each in before)
    if lemma == "go" and "PRESP" in token.marks:
        return not (after and after[0].category == "inf")
    return (previous, lemma) not in _ONE_IDEA and ("each", "other") not in ((previous, lemma), (lemma, following))
