"""Subtitles and recognisers' output: SRT, WebVTT, and the JSON of Whisper and WhisperX."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any

from speechmarker.errors import InputError
from speechmarker.transcripts.model import Transcript, Utterance
from speechmarker.transcripts.prose import (
    UNNAMED,
    Interval,
    holds_single_words,
    timed_words,
    utterances_of,
    utterances_of_words,
    with_named_speakers,
)

_VOICE = re.compile(r"<v(?:\.[\w.]+)?\s+([^<>]+)>")
_TIMING = re.compile(r"^.*-->.*$", re.M)


def read_subtitles(text: str) -> Transcript:
    import pysubs2

    # pysubs2 would read notes, styles and the next cue's name as speech, so it is given the cues alone,
    # which but for the decimal mark are the same in both formats.
    cues = []
    for block in re.split(r"\n\s*\n", text):
        if timing := _TIMING.search(block):
            cues.append(timing[0].replace(",", ".") + block[timing.end() :])
    try:
        events = pysubs2.SSAFile.from_string("\n\n".join(cues), "vtt", keep_html_tags=True).events
    except ValueError:
        events = []
    if len(events) != len(_TIMING.findall(text)) or (not cues and text.strip() not in ("", "WEBVTT")):
        raise InputError("has cues whose times cannot be read. Write each as 00:00:01,000 --> 00:00:02,500.")
    intervals = []
    for event in events:
        voice = _VOICE.search(event.text)
        words = html.unescape(event.text.replace(r"\N", " "))
        intervals.append(Interval(voice[1].strip() if voice else None, words, event.start / 1000, event.end / 1000))
    intervals = with_named_speakers(intervals)
    by_word = holds_single_words(intervals)
    return _named_throughout(utterances_of_words(timed_words(intervals)) if by_word else utterances_of(intervals))


def read_whisper(text: str) -> Transcript:
    try:
        return _named_throughout(each for segment in json.loads(text)["segments"] for each in _segment(segment))
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: is not valid JSON ({error.msg}). Export it again.") from None
    except KeyError, TypeError, ValueError, AttributeError, RecursionError:
        raise InputError(
            "is not Whisper's or WhisperX's JSON, which has `segments` with `text`. Export it as that."
        ) from None


def _segment(segment: dict[str, Any]) -> Iterator[Utterance]:
    speaker = segment.get("speaker")
    whole = Interval(speaker and str(speaker), segment["text"], _time(segment, "start"), _time(segment, "end"))
    words = segment.get("words")
    if not words:
        return utterances_of([whole])
    next_starts = [*(_time(word, "start") for word in words[1:]), whole.end]
    intervals = [
        Interval(
            str(word["speaker"]) if word.get("speaker") else whole.speaker,
            word["word"] if "word" in word else word["text"],
            _time(word, "start"),
            # A word with no end runs on to the next, so that no pause is made up.
            next_start if word.get("end") is None else _time(word, "end"),
        )
        for word, next_start in zip(words, next_starts, strict=True)
    ]
    return utterances_of_words(timed_words(intervals))


def _time(entry: dict[str, Any], key: str) -> float | None:
    seconds = float("nan") if entry.get(key) is None else float(entry[key])
    return seconds if abs(seconds) < float("inf") else None


def _named_throughout(utterances: Iterator[Utterance]) -> Transcript:
    """Where some speech has a speaker, the rest is not assumed to be theirs."""
    found = tuple(utterances)
    if any(each.speaker for each in found):
        found = tuple(each._replace(speaker=each.speaker or UNNAMED) for each in found)
    return Transcript(found)
