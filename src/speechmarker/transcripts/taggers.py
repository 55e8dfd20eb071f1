"""Tagging text that has no tags of its own: Stanza or spaCy for English and Mandarin, PyCantonese for Cantonese."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from speechmarker.errors import InputError, require
from speechmarker.models import old_checkpoints_allowed
from speechmarker.transcripts.grammar import depths, ud_token, with_copulas
from speechmarker.transcripts.model import Token
from speechmarker.transcripts.prose import split_words
from speechmarker.transcripts.tagsets import hkcancor_token, mandarin_token

Tagged = list[tuple[int, Token]]
"""One utterance's tokens, each after the position in the text where it starts."""

Tagger = Callable[[Sequence[str]], list[Tagged]]

_LATIN_IN_CANTONESE = "xx"


class _Parsed(NamedTuple):
    position: int
    text: str
    lemma: str
    upos: str
    xpos: str
    features: Mapping[str, str]
    head: int
    relation: str


@cache
def load_tagger(name: str, language: str) -> Tagger:
    """The tagger that the config names. There is never a silent change to the other."""
    if language == "yue":
        require("pycantonese", "Tagging Cantonese")
        return lambda texts: [_tag_cantonese(text) for text in texts]
    return _load_stanza(language) if name == "stanza" else _load_spacy(language)


def _load_stanza(language: str) -> Tagger:
    import stanza

    try:
        # Stanza saves its models in the old format, and checks each against its published digest as it fetches it.
        with old_checkpoints_allowed(Path(stanza.resources.common.DEFAULT_MODEL_DIR)):
            pipeline = stanza.Pipeline(
                "en" if language == "en" else "zh-hans",
                processors="tokenize,pos,lemma,depparse",
                tokenize_no_ssplit=True,
                download_method="reuse_resources",
                use_gpu=False,
                verbose=False,
            )
    except Exception as error:  # a failed download surfaces as any of several kinds
        reason = str(error).strip().partition("\n")[0][:200]
        raise InputError(
            f"Stanza's model for '{language}' cannot be loaded ({reason}). Run once with a network so that it is "
            "fetched, or set `tagger: spacy`."
        ) from None
    return lambda texts: [from_stanza(document, language) for document in pipeline.bulk_process(list(texts))]


def from_stanza(document: Any, language: str) -> Tagged:
    parsed: list[_Parsed] = []
    for sentence in document.sentences:
        offset = len(parsed)
        for word in sentence.words:
            features = dict(pair.split("=", 1) for pair in (word.feats or "").split("|") if "=" in pair)
            head = offset + word.head - 1 if word.head else -1
            lemma = word.lemma or word.text
            parsed.append(
                _Parsed(word.parent.start_char, word.text, lemma, word.upos, word.xpos, features, head, word.deprel)
            )
    return _tokens(parsed, language)


def _load_spacy(language: str) -> Tagger:
    model = find_spec("en_core_web_sm") if language == "en" else find_spec("zh_core_web_sm")
    if not (model and find_spec("spacy")):
        raise InputError(
            f"`tagger: spacy` needs spaCy and its model. Run `pip install spacy spacy-pkuseg`, then "
            f"`python -m spacy download {language}_core_web_sm`."
        )
    import spacy

    pipeline = spacy.load(model.name, exclude=["ner"])

    def parsed(document: Any) -> Iterator[_Parsed]:
        for each in document:
            head = -1 if each.head == each else each.head.i
            yield _Parsed(each.idx, each.text, each.lemma_, each.pos_, each.tag_, each.morph.to_dict(), head, each.dep_)

    return lambda texts: [_tokens(list(parsed(document)), language) for document in pipeline.pipe(texts)]


def _tokens(parsed: Sequence[_Parsed], language: str) -> Tagged:
    levels = depths([each.head for each in parsed])
    kept = [(index, each) for index, each in enumerate(parsed) if any(map(str.isalnum, each.text))]
    tokens = [
        (_english_token(each) if language == "en" else mandarin_token(each.text, each.xpos))._replace(
            depth=levels[index] if levels else None
        )
        for index, each in kept
    ]
    tokens = list(with_copulas(tokens, [each.relation for _, each in kept]))
    return [(each.position, token) for (_, each), token in zip(kept, tokens, strict=True)]


def _english_token(parsed: _Parsed) -> Token:
    features = {value for name, value in parsed.features.items() if name in ("VerbForm", "Tense")}
    features |= {"S3"} if parsed.xpos == "VBZ" or parsed.text.casefold() == "was" else set()
    features |= {"Plur"} if parsed.xpos in ("NNS", "NNPS") else set()
    features |= {"Poss"} if parsed.xpos == "PRP$" else set()
    return ud_token(parsed.text, parsed.lemma, parsed.upos, features)


def _tag_cantonese(text: str) -> Tagged:
    import pycantonese

    # Each run of characters is segmented by itself, so that an English word is never glued to a neighbour.
    pieces: list[tuple[str, bool]] = []
    for word in split_words(text)[0]:
        pieces += (
            [(piece, True) for piece in pycantonese.segment(word.text)] if word.is_chinese else [(word.text, False)]
        )
        pieces += [(word.after[0].replace("。", "."), True)] if word.after else []
    tagged, position = [], 0
    for (piece, is_chinese), (_, tag) in zip(
        pieces, pycantonese.pos_tag([piece for piece, _ in pieces], tagset="hkcancor"), strict=True
    ):
        if piece not in ".?!,;:、":
            position = max(position, text.find(piece, position))
            tagged.append((position, hkcancor_token(piece, tag if is_chinese else _LATIN_IN_CANTONESE)))
            position += len(piece)
    return tagged
