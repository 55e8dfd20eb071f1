"""What every transcript is read into. It holds what was said, and nothing from a file's name or header."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from speechmarker.spans import Span

HAN = r"\u3007\u3400-\u9fff\uf900-\ufaff\ue000-\uf8ff\U00020000-\U000323af"
_HAN_CHARACTER = re.compile(f"[{HAN}]")


class Word(NamedTuple):
    """A word as spoken. In Chinese that has not been segmented, it is a whole run of characters.

    Attributes
    ----------
    counted : whether it is part of the sentence, and so gets tagged. Retraced words are not.
    after : the punctuation that follows it
    """

    text: str
    kind: Literal["word", "filler", "fragment", "unintelligible"] = "word"
    counted: bool = True
    after: str = ""
    start: float | None = None
    end: float | None = None

    @property
    def is_chinese(self) -> bool:
        return bool(_HAN_CHARACTER.match(self.text))

    @property
    def units(self) -> int:
        """Words where no segmenter is at hand: each Chinese character counts as one."""
        return len(self.text) if self.is_chinese else 1


class Token(NamedTuple):
    """A tagged word, or a clitic such as the 's of it's.

    Attributes
    ----------
    upos : its Universal Dependencies tag
    tag : its tag in the language's own list: UD's for English, the Penn Chinese Treebank's, or HKCanCor's
    category : its class in CLAN's English grammar, such as "n", "cop" or "det:art"
    marks : of "PL", "3S", "13S", "PAST", "PASTP" and "PRESP", those that it carries
    word : the index of its word in the utterance, if known
    depth : 1 for the root of the parse tree, if there is one
    """

    text: str
    lemma: str
    upos: str
    tag: str
    category: str = ""
    marks: frozenset[str] = frozenset()
    morphemes: int = 1
    is_clitic: bool = False
    word: int | None = None
    depth: int | None = None


class Codes(NamedTuple):
    """What a CHAT transcriber marks."""

    retracings: int = 0
    repetitions: int = 0
    word_errors: int = 0
    postcodes: frozenset[str] = frozenset()


class Utterance(NamedTuple):
    """`pauses` pairs the index of the word that each tagged pause precedes with its seconds, or None."""

    speaker: str | None
    words: tuple[Word, ...]
    spans: tuple[Span, ...] = ()
    pauses: tuple[tuple[int, float | None], ...] = ()
    tokens: tuple[Token, ...] | None = None
    codes: Codes | None = None

    @property
    def said(self) -> list[Word]:
        return [word for word in self.words if word.kind != "unintelligible"]


class Stamp(NamedTuple):
    """The recogniser's name, whether the words were aligned, and a digest of them that shows if they were corrected."""

    model: str
    aligned: bool
    words: str

    def __str__(self) -> str:
        return f"Transcribed by speechmarker with {self.model} ({'aligned' if self.aligned else 'rough'}, {self.words})"

    @classmethod
    def found_in(cls, text: str) -> Stamp | None:
        match = re.search(r"Transcribed by speechmarker with (.{1,200}?) \((aligned|rough), (\w+)\)", text)
        return cls(match[1], match[2] == "aligned", match[3]) if match else None


@dataclass(frozen=True)
class Transcript:
    """Utterances in order.

    Attributes
    ----------
    tag_style : that of the file's own tags: "classic", "ud" or "hkcancor"
    usual_participant : the speaker that the format means by default, whether or not they speak
    has_tiers : whether the speakers are tiers, some of which may be annotations and not people
    aliases : other names for speakers, such as a tier's whole name
    notes : faults that were worked around, each with what was done
    stamp : what a transcript that speechmarker wrote says of its making
    timed_here : whether all its times came from our aligner, or our recogniser
    untranscribed : where the aligner heard speech that it has no words for
    """

    utterances: tuple[Utterance, ...]
    tag_style: str | None = None
    usual_participant: str | None = None
    has_tiers: bool = False
    aliases: dict[str, str] = field(default_factory=dict)
    notes: tuple[tuple[str, str], ...] = ()
    stamp: Stamp | None = None
    timed_here: bool = False
    untranscribed: tuple[Span, ...] = ()

    @property
    def speakers(self) -> list[str]:
        return list(dict.fromkeys(each.speaker for each in self.utterances if each.speaker is not None))


def joined(words: list[Word]) -> tuple[str, list[int]]:
    """Words as running text, and where each starts. Only Chinese beside Chinese goes without a space."""
    text, starts, after_chinese = "", [], False
    for word in words:
        text += " " if text and not (after_chinese and word.is_chinese) else ""
        starts.append(len(text))
        text += word.text + word.after
        after_chinese = word.is_chinese
    return text, starts
