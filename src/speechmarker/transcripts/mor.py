"""CHAT's `%mor` and `%gra` tiers, in CLAN's classic style, TalkBank's UD style, or HKCanCor's."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import repeat

from speechmarker.transcripts.grammar import classic_token, depths, ud_token, with_copulas
from speechmarker.transcripts.model import Token, Word
from speechmarker.transcripts.tagsets import hkcancor_tags, hkcancor_token

_PUNCTUATION_TAGS = {"cm", "punct", "end", "beg", "bq", "eq", "w", "#"}
_ONLY_UD = {"noun", "verb", "pron", "propn", "adp", "cconj", "sconj", "intj"}
_ONLY_CLASSIC = {"n", "v", "pro", "prep", "co", "conj", "coord", "cop", "inf", "qn"}
_JYUTPING_ITEM = re.compile(r"(?<!\S)(\w+)\|(?:[a-z]+[1-6])+(?!\S)")
_ARC = re.compile(r"\|(\d{1,6})\|(\S+)")
_ROOTS = {"ROOT", "INCROOT"}


def tag_style(mor_tiers: Sequence[str]) -> str | None:
    """None if there are no tags."""
    text = " ".join(mor_tiers[:200])
    tags = Counter[str]()
    for item, count in Counter(text.split()).items():
        for tag in _tags_in(item):
            tags[tag] += count
    in_jyutping = 0 if "noun" in tags else len(_JYUTPING_ITEM.findall(text))
    if in_jyutping > tags.total() / 2 and sum(tags[tag] for tag in hkcancor_tags()) > 0.95 * tags.total():
        return "hkcancor"
    if not tags:
        return None
    ud, classic = (sum(tags[tag] for tag in only) for only in (_ONLY_UD, _ONLY_CLASSIC))
    return "classic" if classic > ud or (not ud and ":" in text) else "ud"


@lru_cache(maxsize=2**16)
def _tags_in(item: str) -> list[str]:
    return re.findall(r"(?<![^~$#])(\w+)[\w:]*\|", item.lower())


def read_mor(mor_tier: str, gra_tier: str, words: Sequence[Word], style: str) -> tuple[Token, ...]:
    """Tokens know their word only if the tier has one item for each counted word."""
    written = mor_tier.split()
    if written and written[-1][-1] in ".?!" and "|" in written[-1] and written[-1][-2] != "|":
        # A full stop may be typed against the last item, and %gra numbers it all the same.
        written[-1:] = written[-1][:-1], "."
    items = [_item(each, style) for each in written]
    counted = [index for index, word in enumerate(words) if word.counted]
    owners: Iterator[int | None] = iter(counted) if sum(map(any, items)) == len(counted) else repeat(None)

    arcs = _ARC.findall(gra_tier)
    levels: Sequence[int | None] | None = None
    if parsed := len(arcs) == sum(map(len, items)):
        # Some versions of Batchalign give the root a head.
        levels = depths([-1 if relation in _ROOTS else int(head) - 1 for head, relation in arcs])
    tokens, relations, index = [], [], -1
    for item in items:
        owner = next(owners) if any(item) else None
        for token in item:
            index += 1
            if token:
                text, lemma, upos, tag, category, marks, morphemes, is_clitic, _, _ = token
                text = text if owner is None or is_clitic else words[owner].text
                lemma = text.casefold() if style == "hkcancor" else lemma
                depth = levels[index] if levels else None
                tokens.append(Token(text, lemma, upos, tag, category, marks, morphemes, is_clitic, owner, depth))
                relations.append(arcs[index][1] if parsed else None)
    return with_copulas(tokens, relations) if style == "ud" else tuple(tokens)


@lru_cache(maxsize=2**16)
def _item(written: str, style: str) -> tuple[Token | None, ...]:
    """A word's token and its clitics'. None stands for punctuation or an omitted word."""
    tokens: list[Token | None] = []
    for part in re.split(r"[~$]", written.partition("^")[0]):
        tag, bar, rest = part.partition("|")
        if not bar or tag.lower() in _PUNCTUATION_TAGS or tag.startswith("0"):
            tokens.append(None)
            continue
        if style == "classic":
            token = classic_token(tag, rest)
        elif style == "ud":
            lemma, *features = re.split(r"(?<=.)-(?=[A-Z0-9]|irr\b)", rest)
            token = ud_token(lemma, lemma, tag.upper(), set(features))
        else:
            token = hkcancor_token(rest, tag)
        tokens.append(token._replace(is_clitic=any(tokens)))
    return tuple(tokens)
