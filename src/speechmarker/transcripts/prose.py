"""Running text, as typed or as a recogniser writes it, into words and utterances."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

from speechmarker.spans import Span
from speechmarker.transcripts.model import HAN, Transcript, Utterance, Word

FILLER = re.compile(r"u+h+m*|u+m+|e+r+m*|a+h+|e+h+m*|h+m+|m{2,}|[嗯呃额額诶誒欸]+|啊+", re.I)
TIMED_PAUSE = r"\((?:(?P<minutes>\d+):)?(?P<seconds>\d+\.\d*)\)|\(\.{1,3}\)"
UNNAMED = "(unnamed)"

_LETTER = rf"(?:[^\W_{HAN}]|[\u0300-\u036f])"
_PIECE = re.compile(
    rf"""(?P<pause>{TIMED_PAUSE}|<\s*pau(?:se)?[\s=:]*(?P<length>\d+(?:[.,]\d+)?)?\s*s?\s*/?>|\[pause\])
    |(?P<unclear><(?:unin|unk|inaudible)[^<>]{{0,40}}>|[\[(](?:inaudible|unintelligible|unclear)[^\[\]()]{{0,40}}[\])]
        |\b(?:xxx+|yyy|www)\b)
    |<[^<>]{{0,80}}>|\[[^\[\]]{{0,200}}\]|\{{[^{{}}]{{0,80}}\}}|\((?:laugh|cough|sigh|noise|music|applause)\w*\)
    |(?P<word>嗯+|(?:(?!嗯)[{HAN}])+|(?:mrs?|ms|dr|st|prof)\.|(?:[a-z]\.){{2,}}
        |{_LETTER}+(?:(?:['-]|(?<=\d)[.,:](?=\d)){_LETTER}+)*(?:-(?![\w-]))?)
    |(?P<punctuation>[.?!。,;:、])""",
    re.I | re.X,
)
_PREFIX = re.compile(
    r"\s*(?:\[[\d:.\s>-]+\]\s*|\d+:[\d:.]+\s+)?[*\[]?([^\W\d_][\w.]{0,19}(?: [\w.]{1,15})?)\]?\s*[:：]"
)
_SILENCE_LABELS = {"sil", "sp", "spn", "<eps>", "<sil>", "#"}
_FULL_STOPS = set(".?!。")
# Between words that carry times but no punctuation, a gap this long starts a new utterance.
_UTTERANCE_GAP_SECONDS = 1.0


class Interval(NamedTuple):
    """Some text, with whatever is known of who said it and when."""

    speaker: str | None
    text: str
    start: float | None = None
    end: float | None = None


def pause_seconds(match: re.Match) -> float | None:
    return 60 * int(match["minutes"] or 0) + float(match["seconds"]) if match["seconds"] else None


def split_words(text: str) -> tuple[list[Word], list[tuple[int, float | None]]]:
    """The words, and the tagged pauses among them. Other tags and bracketed comments are dropped."""
    words: list[Word] = []
    pauses: list[tuple[int, float | None]] = []
    for piece in _PIECE.finditer(unicodedata.normalize("NFKC", text).replace("’", "'")):
        if spelling := piece["word"]:
            if FILLER.fullmatch(spelling):
                words.append(Word(spelling, "filler", False))
            else:
                words.append(Word(spelling[:-1], "fragment", False) if spelling[-1] == "-" else Word(spelling))
        elif piece["pause"]:
            pauses.append(
                (len(words), float(piece["length"].replace(",", ".")) if piece["length"] else pause_seconds(piece))
            )
        elif piece["unclear"]:
            words.append(Word("", "unintelligible", False))
        elif piece["punctuation"] and words:
            words[-1] = words[-1]._replace(after=(words[-1].after + piece["punctuation"])[:3])
    return words, pauses


def ends_sentence(word: Word) -> bool:
    """An ellipsis is a hesitation, and ends nothing."""
    return not _FULL_STOPS.isdisjoint(word.after) and ".." not in word.after


def with_named_speakers(intervals: Sequence[Interval]) -> list[Interval]:
    """Moves prefixes such as `PAR:` out of the text. A line without one continues the speaker before it."""
    prefixes = [_prefix(interval.text) for interval in intervals]
    if not prefixes or not (prefixes[0] or sum(map(bool, prefixes)) > 1):
        return list(intervals)
    named, speaker = [], UNNAMED
    for interval, prefix in zip(intervals, prefixes, strict=True):
        speaker = prefix[1] if prefix else interval.speaker or speaker
        named.append(interval._replace(speaker=speaker, text=interval.text[prefix.end() if prefix else 0 :]))
    return named


def _prefix(text: str) -> re.Match | None:
    match = _PREFIX.match(text)
    # "She said:" and its Chinese likes are speech.
    return None if not match or re.search(r" [a-z]{2}|.[说說話话问問讲講是係有]$", match[1]) else match


def utterances_of(intervals: Iterable[Interval]) -> Iterator[Utterance]:
    """An utterance for each sentence of each interval, which share its time by their lengths."""
    for speaker, text, start, end in intervals:
        words, pauses = split_words("" if text.strip().casefold() in _SILENCE_LABELS else text)
        if not words:
            if pauses:
                yield Utterance(speaker, (), pauses=tuple(pauses))
            continue
        cuts = [0, *(index + 1 for index, word in enumerate(words[:-1]) if ends_sentence(word)), len(words)]
        for first, last in pairwise(cuts):
            spans: tuple[Span, ...] = ()
            if start is not None and end is not None:
                spans = ((start + (end - start) * first / len(words), end - (end - start) * (1 - last / len(words))),)
            n_inside = bisect_left(pauses, last + (last == len(words)), key=itemgetter(0))
            inside, pauses = pauses[:n_inside], pauses[n_inside:]
            yield Utterance(
                speaker, tuple(words[first:last]), spans, tuple((at - first, length) for at, length in inside)
            )


def holds_single_words(intervals: Sequence[Interval]) -> bool:
    """Whether intervals are the words of an alignment, and not utterances."""
    sizes = [split_words(interval.text)[0] for interval in intervals[:500]]
    single = [len(words) == 1 and words[0].units <= 4 for words in sizes if words]
    return len(single) >= 3 and sum(single) >= 0.8 * len(single)


def timed_words(intervals: Iterable[Interval]) -> Iterator[tuple[str | None, Word]]:
    """Each interval's word with its times. If it holds several, they share the time evenly."""
    for speaker, text, start, end in intervals:
        words = split_words("" if text.strip().casefold() in _SILENCE_LABELS else text)[0]
        for index, word in enumerate(words):
            if start is not None and end is not None:
                step = (end - start) / len(words)
                word = word._replace(start=start + index * step, end=end - (len(words) - 1 - index) * step)
            yield speaker, word


def utterances_of_words(words: Iterable[tuple[str | None, Word]]) -> Iterator[Utterance]:
    """Groups one speaker's timed words at full stops and long gaps."""
    for speaker, turn in groupby(words, key=itemgetter(0)):
        sentence: list[Word] = []
        for _, word in turn:
            last_end = sentence[-1].end if sentence else None
            gap = word.start - last_end if word.start is not None and last_end is not None else 0
            if sentence and (ends_sentence(sentence[-1]) or gap >= _UTTERANCE_GAP_SECONDS):
                yield _spanning(speaker, sentence)
                sentence = []
            sentence.append(word)
        yield _spanning(speaker, sentence)


def _spanning(speaker: str | None, words: list[Word]) -> Utterance:
    times = [time for word in words for time in (word.start, word.end) if time is not None]
    return Utterance(speaker, tuple(words), ((min(times), max(times)),) if times else ())


def read_plain(text: str) -> Transcript:
    lines = [Interval(None, line) for line in text.splitlines() if line.strip()]
    return Transcript(tuple(utterances_of(with_named_speakers(lines))))
