"""CHAT's `%mor` and `%gra` tiers, in CLAN's classic style, TalkBank's UD style, or HKCanCor's."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from speechmarker.transcripts.grammar import classic_token, depths, ud_token, with_copulas
from speechmarker.transcripts.model import Token, Word
from speechmarker.transcripts.tagsets import hkcancor_tags, hkcancor_token

_PUNCTUATION_TAGS = {"cm", "punct", "end", "beg", "bq", "eq", "w", "#"}
_ONLY_UD = {"noun", "verb", "pron", "propn", "adp", "cconj", "sconj", "intj"}
_ONLY_CLASSIC = {"n", "v", "pro", "prep", "co", "conj", "coord", "cop", "inf", "qn"}
_JYUTPING_ITEM = re.compile(r"(?<!\S)(\w+)\|(?:[a-z]+[1-6])+(?!\S)")
_ROOTS = {"ROOT", "INCROOT"}


def tag_style(mor_tiers: Sequence[str]) -> str | None:
    """None if there are no tags."""
    text = " ".join(mor_tiers[:200])
    tags = Counter(tag.lower() for tag in re.findall(r"(?<![^\s~$#])(\w+)[\w:]*\|", text))
    in_jyutping = len(_JYUTPING_ITEM.findall(text))
    if in_jyutping > tags.total() / 2 and sum(tags[tag] for tag in hkcancor_tags()) > 0.95 * tags.total():
        return "hkcancor"
    if not tags:
        return None
    ud, classic = (sum(tags[tag] for tag in only) for only in (_ONLY_UD, _ONLY_CLASSIC))
    return "classic" if classic > ud or (not ud and ":" in text) else "ud"


def read_mor(mor_tier: str, gra_tier: str, words: Sequence[Word], style: str) -> tuple[Token, ...]:
    """Tokens know their word only if the tier has one item for each counted word."""
    # A full stop may be typed against the last item, and %gra numbers it all the same.
    items = [_item(written, style) for written in re.sub(r"(?<=\w)([.?!])\s*$", r" \1", mor_tier).split()]
    counted = [index for index, word in enumerate(words) if word.counted]
    aligned = sum(map(any, items)) == len(counted)
    owners = iter(counted)
    placed = [
        (token, owner)
        for item in items
        for owner in [next(owners) if aligned and any(item) else None]
        for token in item
    ]

    arcs = re.findall(r"\d+\|(\d+)\|(\S+)", gra_tier)
    parsed = len(arcs) == len(placed)
    # Some versions of Batchalign give the root a head.
    levels = depths([-1 if relation in _ROOTS else int(head) - 1 for head, relation in arcs]) if parsed else None
    tokens, relations = [], []
    for index, (token, owner) in enumerate(placed):
        if token:
            text = token.text if owner is None or token.is_clitic else words[owner].text
            lemma = text if style == "hkcancor" else token.lemma
            tokens.append(Token(text, lemma.casefold(), *token[2:-2], owner, levels[index] if levels else None))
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
