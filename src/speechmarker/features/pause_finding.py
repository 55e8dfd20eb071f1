"""The pauses within the participant's turns, from the audio, from word times, or from tags."""

from typing import Literal, NamedTuple

import numpy as np

from speechmarker.errors import Unmeasurable
from speechmarker.features.recording import Recording
from speechmarker.transcripts.participant import Speech

# Matching a tag to a silence this many seconds of speech away costs as much as halving the silence's length.
_SECONDS_OF_DOUBT = 0.7


class Pauses(NamedTuple):
    """`speech_seconds` is the rest of the turns' time, or NaN."""

    lengths: np.ndarray
    speech_seconds: float


def from_voice_activity(recording: Recording, detector: Literal["neural", "energy"] = "neural") -> Pauses:
    lengths, _, speech_seconds = _silences(recording, detector)
    return Pauses(lengths, speech_seconds)


def _silences(recording: Recording, detector: Literal["neural", "energy"]) -> tuple[np.ndarray, np.ndarray, float]:
    """Their lengths, the seconds of speech before each, and the seconds of speech in all."""
    from speechmarker.audio.activity import speech_intervals  # onnxruntime is not needed for text

    audio = recording.audio()
    speech = speech_intervals(audio.samples, detector=detector)
    if not len(speech):
        raise Unmeasurable("no speech was found in the audio")
    starts, ends, spoken = speech[:-1, 1], speech[1:, 0], np.cumsum(np.diff(speech))
    in_one_turn = np.searchsorted(audio.joins, starts - 0.011) == np.searchsorted(audio.joins, ends + 0.011)
    return (ends - starts)[in_one_turn], spoken[:-1][in_one_turn], spoken[-1]


def from_word_times(speech: Speech) -> Pauses:
    if not speech.has_word_times or not speech.floor:
        raise Unmeasurable("the transcript has no word times")
    words = [word for turn in speech.turns for utterance in turn for word in utterance.words]
    times = np.array([(word.start, word.end) for word in words], dtype=float)
    timed = np.flatnonzero(~np.isnan(times).any(axis=1))
    starts, ends = times[timed[:-1], 1], times[timed[1:], 0]
    floor = np.array(speech.floor)
    turn = np.searchsorted(floor[:, 0], starts, side="right") - 1
    gaps = np.where((turn >= 0) & (ends <= floor[turn, 1]) & (ends > starts), ends - starts, 0.0)
    # A gap that holds a word with no times is that word.
    is_pause = np.diff(timed) == 1
    speech_seconds = np.diff(times[timed]).sum() + gaps[~is_pause].sum()
    return Pauses(gaps[is_pause & (gaps > 0)], speech_seconds or np.nan)


def from_tags(recording: Recording, detector: Literal["neural", "energy"]) -> Pauses:
    stated: dict[int, float] = {}
    n_units = 0
    for turn in recording.speech.turns:
        first, tags = n_units, []
        for utterance in turn:
            before = n_units + np.cumsum([0, *(word.units for word in utterance.words)])
            tags += [(before[min(index, len(before) - 1)], seconds) for index, seconds in utterance.pauses]
            n_units = before[-1]
        for place, seconds in tags:
            if first < place < n_units:
                stated[place] = stated.get(place, 0.0) + (np.nan if seconds is None else seconds)
    lengths = np.array(list(stated.values()))
    if not np.isnan(lengths).any():
        speech_seconds = recording.seconds() - lengths.sum()
        return Pauses(lengths, speech_seconds if speech_seconds > 0 else np.nan)
    if not recording.has_audio:
        raise Unmeasurable("the transcript's pause tags have no lengths, and there is no audio to take them from")
    silences, positions, speech_seconds = _silences(recording, detector)
    found = _matched(np.array(list(stated)) / n_units * speech_seconds, positions, silences)
    lengths = np.where(np.isnan(lengths), found, lengths)
    return Pauses(lengths, speech_seconds + silences.sum() - found.sum())


def _matched(expected: np.ndarray, positions: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """For each tag in order, the length of a different silence, long and near where it is expected; or 0."""
    # The worth of any match is positive, so that a tag goes without only if no silence is left for it.
    best = np.zeros(len(lengths) + 1)
    taken = np.zeros((len(expected), len(lengths) + 1), dtype=np.int8)
    for tag, place in enumerate(expected):
        worth = 100 + np.log2(lengths) - np.sqrt(np.abs(positions - place) / _SECONDS_OF_DOUBT)
        matching = np.r_[-np.inf, best[:-1] + worth]
        with_tag = np.maximum.accumulate(np.maximum(best, matching))
        taken[tag] = np.select([with_tag == matching, with_tag == best], [1, 2], 0)
        best = with_tag
    found, silence = np.zeros(len(expected)), len(lengths)
    for tag in reversed(range(len(expected))):
        while taken[tag, silence] == 0:
            silence -= 1
        if taken[tag, silence] == 1:
            silence -= 1
            found[tag] = lengths[silence]
    return found
