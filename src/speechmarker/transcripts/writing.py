"""Recognised words as TextGrid and CHAT, for a user to correct. Each bears a stamp of where it came from."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from speechmarker.spans import INTERVIEWER, PARTICIPANT, Span
from speechmarker.transcripts.model import Stamp, Transcript, Utterance, Word

_ROLES = {PARTICIPANT: "Participant", INTERVIEWER: "Investigator"}
_LANGUAGES = {"en": "eng", "zh": "zho", "yue": "yue"}


def as_textgrid(words: Mapping[str, Sequence[Word]], seconds: float, stamp: Stamp) -> str:
    """A tier of words for each speaker."""
    from praatio import textgrid

    end = max([seconds, *(word.end or 0 for each in words.values() for word in each)])
    grid = textgrid.Textgrid(0, end)
    for speaker, spoken in words.items():
        entries = [(word.start, word.end, _label(word)) for word in spoken]
        grid.addTier(textgrid.IntervalTier(f"{speaker} - words", entries, 0, end))
    grid.addTier(textgrid.PointTier("origin", [(0, str(stamp))], 0, end))
    # praatio writes only to a path.
    with TemporaryDirectory() as folder:
        grid.save(str(path := Path(folder) / "grid"), "long_textgrid", includeBlankSpaces=True)
        return path.read_text(encoding="utf-8")


def _label(word: Word) -> str:
    return {"unintelligible": "xxx", "fragment": f"{word.text}-"}.get(word.kind, word.text) + word.after


def as_chat(transcript: Transcript, language: str, media: str) -> str:
    speakers, code = dict.fromkeys([PARTICIPANT, *transcript.speakers]), _LANGUAGES[language]
    lines = ["@UTF8", "@Begin", f"@Languages:\t{code}"]
    lines.append("@Participants:\t" + ", ".join(f"{speaker} {_ROLES[speaker]}" for speaker in speakers))
    lines += [f"@ID:\t{code}|speechmarker|{speaker}|||||{_ROLES[speaker]}|||" for speaker in speakers]
    lines += [f"@Media:\t{' '.join(media.split())}, audio", f"@Comment:\t{transcript.stamp}"]
    for speaker, run in groupby(transcript.utterances, lambda utterance: utterance.speaker):
        turn = list(run)
        # An utterance's bullet runs on to the next, so that the bullets add up to the turn.
        ends = [*(utterance.spans[0][0] for utterance in turn[1:]), turn[-1].spans[0][1]]
        for utterance, end in zip(turn, ends, strict=True):
            main = " ".join(_chat_word(word) + " ," * ("," in word.after) for word in utterance.words).removesuffix(
                " ,"
            )
            timed = " ".join(
                f"{_chat_word(word)} {_bullet((word.start or 0, word.end or 0))}" for word in utterance.words
            )
            lines.append(f"*{speaker}:\t{main} {_terminator(utterance)} {_bullet((utterance.spans[0][0], end))}")
            lines.append(f"%wor:\t{timed} {_terminator(utterance)}")
    return "\n".join([*lines, "@End", ""])


def _chat_word(word: Word) -> str:
    # In CHAT these marks would end the word, and a leading 0 means that it was not said.
    text = word.text.translate(str.maketrans("", "", ".,:")).lstrip("0") or "zero"
    return {"unintelligible": "xxx", "fragment": f"&+{text}", "filler": f"&-{text}"}.get(word.kind, text)


def _terminator(utterance: Utterance) -> str:
    return next((mark for mark in utterance.words[-1].after if mark in "?!"), ".")


def _bullet(span: Span) -> str:
    return f"\x15{round(span[0] * 1000)}_{round(span[1] * 1000)}\x15"
