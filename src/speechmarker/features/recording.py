"""One recording as the extractors see it: the participant's sound and words, and never a name or a label."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from speechmarker.audio.decode import Audio, decode
from speechmarker.audio.excerpts import Excerpts
from speechmarker.corpus.segmentation import read_segmentation
from speechmarker.corpus.source import Source
from speechmarker.errors import InputError, Unmeasurable
from speechmarker.fingerprint import digest
from speechmarker.spans import Span, Turn, floor_of, with_participant, without
from speechmarker.storage import Store
from speechmarker.transcripts.model import Transcript
from speechmarker.transcripts.participant import NoParticipant, Speech, speech_of
from speechmarker.transcripts.reading import parse_transcript, read_transcript
from speechmarker.transcripts.timing import with_word_times

SHORTEST_SECONDS = 0.1
DOUBTFUL = "taken as the participant; listen, and name the other under 'participant' if that is wrong"


@dataclass
class Recording:
    """Each part is read when it is asked for, and raises `Unmeasurable` if it is absent or empty."""

    _source: Source

    @property
    def has_audio(self) -> bool:
        return self._source.audio is not None

    @property
    def has_text(self) -> bool:
        return self._source.has("text")

    @property
    def turns(self) -> tuple[Turn, ...]:
        """Who speaks when, if that is known from anything but the transcript."""
        return self._source.turns or self.segmentation[0]

    @cached_property
    def segmentation(self) -> tuple[tuple[Turn, ...], str]:
        """The turns in the user's file, and any doubt about which are the participant's."""
        source = self._source
        if not source.segmentation:
            return (), ""
        turns = read_segmentation(source.segmentation, source.audio)
        try:
            return with_participant(turns, source.participant)
        except InputError as error:
            raise InputError(f"{source.segmentation}: {error}") from None

    def audio(self) -> Audio:
        """Where it is known who speaks when, only the participant's turns, joined end to end."""
        return self.participants_part(self.whole_audio())

    def others_part(self, audio: Audio) -> Audio:
        """What other people say, where it is known who speaks when."""
        spans = floor_of(self.turns, participant=False) if self.turns else self.speech.others
        parts = Excerpts(audio.samples, np.reshape(spans, (-1, 2)) - (self._source.start or 0))
        if parts.seconds < 1:
            raise Unmeasurable("nobody else is known to speak")
        return replace(audio, samples=parts.samples)

    def whole_audio(self) -> Audio:
        source = self._source
        if source.audio is None:
            raise Unmeasurable("no audio file is given")
        return decode(source.audio, start=source.start, end=source.end, channel=source.channel)

    def participants_part(self, audio: Audio) -> Audio:
        if floor := self._floor():
            audio = _only(audio, np.array(floor) - (self._source.start or 0))
        if audio.seconds < SHORTEST_SECONDS:
            raise Unmeasurable(f"the audio lasts {audio.seconds:.3f} s, under the {SHORTEST_SECONDS} s needed")
        if np.ptp(audio.samples) < 2**-15:
            raise Unmeasurable("the audio is digital silence")
        return audio

    @cached_property
    def transcript(self) -> Transcript:
        source = self._source
        if not source.has("text"):
            raise Unmeasurable("no transcript or text is given")
        given = read_transcript(source.transcript) if source.transcript else parse_transcript(source.text or "")
        return with_word_times(given, source.word_times, source.untranscribed) if source.word_times else given

    @cached_property
    def speech(self) -> Speech:
        source, transcript = self._source, self.transcript
        try:
            return speech_of(transcript, source.participant, (source.start, source.end))
        except Unmeasurable:
            raise
        except InputError as error:
            raise InputError(f"{source.transcript or 'the text'}: {error}") from None

    def seconds(self) -> float:
        """How long the participant had the floor: by the transcript, else by the audio if they are alone, else NaN."""
        if seconds := self.speech.seconds:
            return seconds
        try:
            return self.audio().seconds if self.speech.alone or self.turns else np.nan
        except Unmeasurable:
            return np.nan

    def audio_key(self, digests: Store) -> str:
        """Stands for the audio's content and the parts used, wherever the file lies."""
        source = self._source
        try:
            floor: object = self._floor()
        except NoParticipant as reason:
            floor = str(reason)
        return digest(
            source.audio and digests.file_digest(source.audio), source.start, source.end, source.channel, floor
        )

    def text_key(self, digests: Store) -> str:
        source = self._source
        content = (
            (digests.file_digest(source.transcript), source.transcript.suffix) if source.transcript else source.text
        )
        return digest(
            content, self.turns, source.participant, source.start, source.end, source.word_times, source.untranscribed
        )

    def _floor(self) -> tuple[Span, ...] | None:
        if self.turns:
            outside = [(-np.inf, self._source.start or 0), (self._source.end or np.inf, np.inf)]
            if floor := without(floor_of(self.turns), outside):
                return tuple(floor)
            raise NoParticipant("the participant has no turn")
        try:
            speech = self.speech
        except NoParticipant:
            raise
        except Unmeasurable:
            return None
        # Times that we found ourselves leave one speaker's audio whole, as it was before they were asked for.
        whole = speech.alone and self.transcript.timed_here and not self.transcript.untranscribed
        return None if whole else speech.floor


def _only(audio: Audio, spans: np.ndarray) -> Audio:
    parts = Excerpts(audio.samples, spans)
    if parts.seconds < np.diff(spans).sum() / 2:
        raise Unmeasurable("the participant's times lie mostly outside the audio")
    return replace(audio, samples=parts.samples, joins=tuple(parts.joins))
