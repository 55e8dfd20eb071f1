"""One recording as the extractors see it: the participant's sound and words, and never a name or a label."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from speechmarker.audio.decode import SAMPLE_RATE, Audio, decode
from speechmarker.corpus.source import Source
from speechmarker.errors import InputError, Unmeasurable
from speechmarker.fingerprint import digest
from speechmarker.storage import Store
from speechmarker.transcripts.model import Span, Transcript
from speechmarker.transcripts.participant import NoParticipant, Speech, speech_of
from speechmarker.transcripts.reading import parse_transcript, read_transcript

SHORTEST_SECONDS = 0.1


@dataclass
class Recording:
    """Each part is read when it is asked for, and raises `Unmeasurable` if it is absent or empty."""

    _source: Source

    @property
    def has_audio(self) -> bool:
        return self._source.audio is not None

    def audio(self) -> Audio:
        """Where the transcript has times, only the participant's turns, joined end to end."""
        return self.participants_part(self.whole_audio())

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
        return read_transcript(source.transcript) if source.transcript else parse_transcript(source.text or "")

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
            return self.audio().seconds if self.speech.alone else np.nan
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
        return digest(content, source.participant, source.start, source.end)

    def _floor(self) -> tuple[Span, ...] | None:
        try:
            return self.speech.floor
        except NoParticipant:
            raise
        except Unmeasurable:
            return None


def _only(audio: Audio, spans: np.ndarray) -> Audio:
    edges = (spans * SAMPLE_RATE).round().astype(int).clip(0, len(audio.samples))
    lengths = np.diff(edges)[:, 0]
    if lengths.sum() < SAMPLE_RATE * np.diff(spans).sum() / 2:
        raise Unmeasurable("the transcript's times lie mostly outside the audio")
    samples = np.concatenate([audio.samples[start:end] for start, end in edges])
    return replace(audio, samples=samples, joins=tuple(np.cumsum(lengths[:-1]) / SAMPLE_RATE))
