"""The participant's part of a transcript: what they said, and when the floor was theirs."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from speechmarker.errors import InputError, Unmeasurable, some_of
from speechmarker.spans import PARTICIPANT, Span, merged, total_length, without
from speechmarker.transcripts.model import Transcript, Utterance, Word, joined

_INTERVIEWERS = {"inv", "int", "exa", "ivr", "interviewer", "investigator", "examiner", "doctor", "clinician"}
# With fewer of the words timed, a duration would be too short and every rate too high.
_LEAST_TIMED_SHARE = 0.9


@dataclass(frozen=True)
class Speech:
    """One speaker's utterances.

    Attributes
    ----------
    turns : runs of utterances with no other speaker between them
    floor : the times of those turns, less any overlap with other speakers. None if the transcript has no times.
    alone : whether nobody else speaks
    others : when only other people speak
    """

    turns: tuple[tuple[Utterance, ...], ...]
    floor: tuple[Span, ...] | None
    alone: bool
    tag_style: str | None
    others: tuple[Span, ...] = ()

    @cached_property
    def utterances(self) -> list[Utterance]:
        """Those with words, less any that the transcriber marked `[+ exc]`."""
        spoken = (each for turn in self.turns for each in turn if each.words)
        return [each for each in spoken if not (each.codes and "exc" in each.codes.postcodes)]

    @cached_property
    def words(self) -> list[Word]:
        return [word for utterance in self.utterances for word in utterance.said]

    @property
    def text(self) -> str:
        return joined(self.words)[0]

    @cached_property
    def has_word_times(self) -> bool:
        return sum(word.start is not None for word in self.words) >= 0.8 * len(self.words) > 0

    @property
    def seconds(self) -> float | None:
        """The sum of the utterances' times, as CLAN has it. With word times, the pauses between them count too."""
        if self.floor is None:
            return None
        by_utterance = self.utterances[0].codes or not self.has_word_times
        spans = [span for each in self.utterances for span in each.spans] if by_utterance else self.floor
        return sum(end - start for start, end in spans) or None


def speech_of(
    transcript: Transcript, participant: str | None, segment: tuple[float | None, float | None] = (None, None)
) -> Speech:
    """The participant's speech within `segment`, whose seconds count from the start of the audio file."""
    speaker = _speaker(transcript, participant)
    utterances = [each for each in transcript.utterances if _within(each, *segment)]
    own = merged(span for each in utterances if each.speaker == speaker for span in each.spans)
    others = {
        name: merged(span for each in utterances if each.speaker == name for span in each.spans)
        for name in transcript.speakers
        if name != speaker
    }
    # A tier that runs alongside most of the participant's speech is notes or a translation, not a person.
    if transcript.has_tiers:
        others = {
            name: spans for name, spans in others.items() if total_length(without(own, spans)) >= total_length(own) / 2
        }
    spoken = [each for each in utterances if each.speaker == speaker or each.speaker in others]
    turns = tuple(tuple(turn) for name, turn in groupby(spoken, key=lambda each: each.speaker) if name == speaker)

    floor = None
    sizes = [(len(each.words), bool(each.spans)) for turn in turns for each in turn]
    if sum(size for size, timed in sizes if timed) >= _LEAST_TIMED_SHARE * sum(size for size, _ in sizes) > 0:
        times = ([time for each in turn for span in each.spans for time in span] for turn in turns)
        taken = merged(span for spans in (*others.values(), transcript.untranscribed) for span in spans)
        floor = tuple(without(merged((min(each), max(each)) for each in times if each), taken)) or None
    theirs = without(merged(span for spans in others.values() for span in spans), own)
    speech = Speech(turns, floor, not others, transcript.tag_style, tuple(theirs))
    if not speech.words and others:
        raise NoParticipant(f"{speaker} says no words in the transcript")
    if not speech.words:
        between = " between start and end" if len(utterances) < len(transcript.utterances) else ""
        raise Unmeasurable(f"the transcript has no words{between}")
    return speech


class NoParticipant(Unmeasurable):
    """Only other people speak, so the audio is not the participant's either."""


def _speaker(transcript: Transcript, participant: str | None) -> str | None:
    speakers = transcript.speakers
    if not speakers:
        return None
    usual = PARTICIPANT if transcript.stamp else transcript.usual_participant
    # A study's `participant` may be a name from the user's own transcripts, which ours do not use.
    if participant is None or (transcript.stamp and participant not in speakers):
        if usual or (len(speakers) == 1 and speakers[0].casefold() not in _INTERVIEWERS):
            return usual or speakers[0]
        raise InputError(
            f"does not say which of its speakers is the participant: {some_of(speakers)}. Set `participant` to one."
        )
    names = transcript.aliases | {name: name for name in (*speakers, *filter(None, [usual]))}
    wanted = participant.strip().lstrip("*").rstrip(":")
    if found := names.get(wanted) or {name.casefold(): each for name, each in names.items()}.get(wanted.casefold()):
        return found
    raise InputError(f"has no speaker '{participant}'. Set `participant` to one of: {some_of(speakers)}.")


def _within(utterance: Utterance, start: float | None, end: float | None) -> bool:
    if not utterance.spans:
        return True
    middle = (utterance.spans[0][0] + utterance.spans[-1][1]) / 2
    return (start or 0) <= middle and (end is None or middle < end)
