"""Each language's fixed list of tags, so that a set's columns never depend on the corpus."""

from functools import cache

from speechmarker.transcripts.model import Token

UD_TAGS = {
    "ADJ": "adjectives",
    "ADP": "prepositions",
    "ADV": "adverbs",
    "AUX": "auxiliaries and copulas",
    "CCONJ": "coordinating conjunctions",
    "DET": "determiners",
    "INTJ": "interjections",
    "NOUN": "common nouns",
    "NUM": "numerals",
    "PART": "particles",
    "PRON": "pronouns",
    "PROPN": "proper nouns",
    "SCONJ": "subordinating conjunctions",
    "SYM": "symbols",
    "VERB": "verbs",
    "X": "other words",
}

# Each with its meaning and its nearest UD tag.
CHINESE_TREEBANK_TAGS = {
    "AD": ("adverbs", "ADV"),
    "AS": ("aspect markers", "PART"),
    "BA": ("把 constructions", "ADP"),
    "CC": ("coordinating conjunctions", "CCONJ"),
    "CD": ("cardinal numbers", "NUM"),
    "CS": ("subordinating conjunctions", "SCONJ"),
    "DEC": ("的 in relative clauses", "PART"),
    "DEG": ("associative 的", "PART"),
    "DER": ("resultative 得", "PART"),
    "DEV": ("adverbial 地", "PART"),
    "DT": ("determiners", "DET"),
    "ETC": ("words for “and so on”", "PART"),
    "FW": ("foreign words", "X"),
    "IJ": ("interjections", "INTJ"),
    "JJ": ("noun modifiers", "ADJ"),
    "LB": ("被 in long passives", "ADP"),
    "LC": ("localisers", "ADP"),
    "M": ("measure words", "NUM"),
    "MSP": ("other particles", "PART"),
    "NN": ("common nouns", "NOUN"),
    "NR": ("proper nouns", "PROPN"),
    "NT": ("nouns of time", "NOUN"),
    "OD": ("ordinal numbers", "NUM"),
    "ON": ("onomatopoeia", "INTJ"),
    "P": ("prepositions", "ADP"),
    "PN": ("pronouns", "PRON"),
    "SB": ("被 in short passives", "ADP"),
    "SP": ("sentence-final particles", "PART"),
    "VA": ("predicative adjectives", "VERB"),
    "VC": ("copulas", "VERB"),
    "VE": ("有 as a main verb", "VERB"),
    "VV": ("other verbs", "VERB"),
    "X": ("other words", "X"),
}

# Stanza's Mandarin model learnt the GSD treebank's tags, of which these differ from the Chinese Treebank's.
_TREEBANK_OF_GSD = {
    **dict.fromkeys(("PRP", "PRD", "WP"), "PN"),
    **{"BB": "BA", "EC": "ETC", "IN": "P", "MD": "VV", "NNB": "M", "NNP": "NR", "RB": "AD", "UH": "SP"},
    **{"PFA": "JJ", "PFN": "JJ", "SFA": "JJ", "SFN": "NN", "SFV": "VV"},
}

_HKCANCOR_MEANINGS = {
    **{"a": "adjectives", "ad": "adjectives used as adverbs", "an": "adjectives used as nouns"},
    **{"b": "non-predicate adjectives", "c": "conjunctions", "d": "adverbs", "e": "interjections"},
    **{"f": "directional words", "g": "morphemes", "h": "prefixes", "i": "idioms", "j": "abbreviations"},
    **{"k": "suffixes", "l": "fixed expressions", "m": "numerals", "n": "common nouns", "nr": "names of people"},
    **{"ns": "names of places", "nt": "names of organisations", "nx": "strings of letters", "nz": "other proper nouns"},
    **{"o": "onomatopoeia", "p": "prepositions", "q": "classifiers", "r": "pronouns", "s": "words of place"},
    **{"t": "words of time", "u": "auxiliary particles", "v": "verbs", "vd": "verbs used as adverbs"},
    **{"vn": "verbs used as nouns", "vu": "auxiliary verbs", "x": "unclassified words", "y": "final particles"},
    **{"z": "descriptive words"},
}


def tag_meanings(language: str) -> dict[str, str]:
    if language == "zh":
        return {tag: meaning for tag, (meaning, _) in CHINESE_TREEBANK_TAGS.items()}
    return UD_TAGS if language == "en" else {tag: _hkcancor_meaning(tag) for tag in hkcancor_tags()}


def mandarin_token(text: str, tag: str) -> Token:
    tag = _TREEBANK_OF_GSD.get(tag, tag)
    tag = tag if tag in CHINESE_TREEBANK_TAGS else "X"
    return Token(text, text.casefold(), CHINESE_TREEBANK_TAGS[tag][1], tag)


@cache
def hkcancor_tags() -> dict[str, str]:
    """Each tag, in lower case, with its nearest UD tag."""
    from pycantonese.pos_tagging import hkcancor_to_ud

    tags = {tag.lower(): upos for tag, upos in sorted(hkcancor_to_ud().items()) if tag[0].isalpha() and upos != "PUNCT"}
    # PyCantonese counts classifiers as nouns, which would blur the ratios that nouns enter.
    return tags | dict.fromkeys(("q", "qg", "xq"), "NUM")


def hkcancor_token(text: str, tag: str) -> Token:
    tag = tag.lower() if tag.lower() in hkcancor_tags() else "x"
    return Token(text, text.casefold(), hkcancor_tags()[tag], tag)


def _hkcancor_meaning(tag: str) -> str:
    if tag in _HKCANCOR_MEANINGS:
        return _HKCANCOR_MEANINGS[tag]
    if tag[0] == "x" and tag[1:]:
        return f"foreign {_hkcancor_meaning(tag[1:])}"
    if tag[-1] == "g" and tag[:-1]:
        return f"bound morphemes of {_hkcancor_meaning(tag[:-1])}"
    if tag[0] == "j":
        return f"abbreviated {_hkcancor_meaning(tag[1:])}"
    return f"{_HKCANCOR_MEANINGS.get(tag[:-1], 'words')} of HKCanCor's subclass {tag}"
