"""One kind of token from CLAN's classic tags and from Universal Dependencies, each filling in the other's view."""

import re
from collections.abc import Sequence

from speechmarker.transcripts.model import Token
from speechmarker.transcripts.tagsets import UD_TAGS

_UPOS_OF_CLASSIC = {
    **dict.fromkeys(("v", "part"), "VERB"),
    **dict.fromkeys(("cop", "aux", "mod"), "AUX"),
    **dict.fromkeys(("pro", "det:poss"), "PRON"),
    **dict.fromkeys(("det", "qn"), "DET"),
    **dict.fromkeys(("inf", "neg", "poss"), "PART"),
    **dict.fromkeys(("co", "on"), "INTJ"),
    **dict.fromkeys(("adv", "post"), "ADV"),
    **dict.fromkeys(("conj", "comp", "rel"), "SCONJ"),
    **dict.fromkeys(("num", "det:num"), "NUM"),
    **{"n": "NOUN", "n:prop": "PROPN", "adj": "ADJ", "prep": "ADP", "coord": "CCONJ"},
}
_CLASSIC_OF_UPOS = {
    **{"NOUN": "n", "PROPN": "n:prop", "VERB": "v", "AUX": "aux", "ADJ": "adj", "ADV": "adv", "ADP": "prep"},
    **{"PRON": "pro", "DET": "det", "NUM": "det:num", "SCONJ": "conj", "CCONJ": "coord", "INTJ": "co"},
}
_OLDER_TAGS = {"v:cop": "cop", "v:aux": "aux", "conj:coo": "coord", "pro:poss:det": "det:poss", "mod:aux": "mod"}
_OLDER_MARKS = {"PERF": "PASTP", "PROG": "PRESP", "ING": "PRESP", "PRES_PART": "PRESP"}
_MARKS = {"PL", "3S", "13S", "PAST", "PASTP", "PRESP"}
_MODALS = {"can", "could", "may", "might", "must", "shall", "should", "will", "would", "ought", "ca", "wo", "'ll"}
_DETERMINERS = {
    **dict.fromkeys(("a", "an", "the"), "det:art"),
    **dict.fromkeys(("this", "that", "these", "those"), "det:dem"),
    **dict.fromkeys(("which", "what", "whose", "whichever", "whatever"), "det:int"),
}
_POSSESSIVES = {"my", "your", "his", "its", "our", "their"}


def classic_token(tag: str, rest: str) -> Token:
    """From an item such as `un#v|tie-PAST` or `n|+n|ice+n|cream`, split at its first bar."""
    *prefixes, category = tag.lower().split("#")
    parts = [part.rpartition("|")[2].partition("=")[0] for part in rest.split("+") if part] or [""]
    stem = "+".join(re.split(r"(?<=.)[-&]", part)[0] for part in parts)
    marks = {_OLDER_MARKS.get(mark, mark) for mark in re.findall(r"[-&]([^-&]+)", parts[-1].upper())}
    category = _OLDER_TAGS.get(category, category)
    category = _DETERMINERS.get(stem.lower(), category) if category == "det" else category
    upos = _UPOS_OF_CLASSIC.get(category) or _UPOS_OF_CLASSIC.get(category.partition(":")[0], "X")
    morphemes = len(prefixes) + sum(1 + part[1:].count("-") for part in parts)
    return Token(
        stem, "#".join([*prefixes, stem]).casefold(), upos, upos, category, frozenset(marks & _MARKS), morphemes
    )


def ud_token(text: str, lemma: str, upos: str, features: set[str]) -> Token:
    """`features` are values as TalkBank writes them, such as Fin, Past, S3 and Plur."""
    upos, lemma = upos if upos in UD_TAGS else "X", lemma.casefold()
    category, marks = _CLASSIC_OF_UPOS.get(upos, "other"), set()
    if upos in ("VERB", "AUX"):
        if features & {"Part", "Ger"}:
            marks.add("PASTP" if "Past" in features else "PRESP")
            category = "part" if upos == "VERB" else category
        elif "Past" in features:
            marks |= {"PAST", "13S"} if lemma == "be" and features & {"S1", "S3"} else {"PAST"}
        elif {"Pres", "S3"} <= features:
            marks.add("3S")
        if upos == "AUX" and lemma in _MODALS:
            category, marks = "mod", set()
    elif upos == "DET":
        category = _DETERMINERS.get(lemma, "qn")
    elif upos == "PRON" and (lemma in _POSSESSIVES or features & {"Gen", "Poss"}):
        category = "det:poss"
    elif upos == "PART":
        category = {"to": "inf", "not": "neg", "n't": "neg"}.get(lemma, "poss")
    elif upos in ("NOUN", "PROPN") and "Plur" in features:
        marks.add("PL")
    return Token(text, lemma, upos, upos, category, frozenset(marks), 1 + ("Plur" in features))


def with_copulas(tokens: Sequence[Token], relations: Sequence[str | None]) -> tuple[Token, ...]:
    """UD tags every "be" as an auxiliary. It is a copula unless the parse, or else a verb after it, says so."""
    result = list(tokens)
    for index, (token, relation) in enumerate(zip(tokens, relations, strict=True)):
        if token.lemma == "be" and token.upos in ("AUX", "VERB"):
            helps = (
                relation.lower().startswith("aux")
                if relation
                else any(each.category == "part" for each in tokens[index + 1 : index + 4])
            )
            result[index] = token._replace(category="aux" if helps else "cop")
    return tuple(result)


def depths(heads: Sequence[int]) -> list[int] | None:
    """Each node's depth, 1 for a root, whose head is -1. None if the heads do not form trees."""
    depth = [0] * len(heads)
    children: dict[int, list[int]] = {}
    for node, head in enumerate(heads):
        children.setdefault(head, []).append(node)
    waiting = [(root, 1) for root in children.get(-1, ())]
    for node, level in waiting:
        depth[node] = level
        if node in children:
            waiting += [(child, level + 1) for child in children[node]]
    return depth if len(waiting) == len(heads) else None
