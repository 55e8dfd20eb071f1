"""What is found by listening before any feature is measured: who speaks when, what is said, and each word's time."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from speechmarker.audio import voices
from speechmarker.audio.activity import speech_intervals
from speechmarker.audio.decode import Audio
from speechmarker.audio.excerpts import Excerpts
from speechmarker.corpus.source import Source
from speechmarker.errors import Unmeasurable
from speechmarker.features.extractor import attempt
from speechmarker.features.recording import DOUBTFUL, Recording
from speechmarker.progress import log
from speechmarker.spans import INTERVIEWER, PARTICIPANT, Span, Turn, floor_of, total_length, with_participant
from speechmarker.transcripts.model import Stamp, Word
from speechmarker.transcripts.origin import words_digest
from speechmarker.transcripts.word_edges import refine_edges
from speechmarker.transcripts.writing import as_textgrid

if TYPE_CHECKING:
    from speechmarker.transcripts.alignment import Aligner
    from speechmarker.transcripts.recognition import Recogniser

Task = Literal["speakers", "asr", "aligner"]

# How far inside a word's rough times a silence may lie and still be a pause beside it.
_ALIGNER_SLACK, _WHISPER_SLACK = 0.06, np.inf
_TURN_MARGIN = 0.25


@dataclass
class Heard:
    """What listening added to a recording. It is stored as JSON. `text` is a TextGrid of recognised words."""

    turns: Sequence[Turn] = ()
    text: str = ""
    word_times: Sequence[Span | None] = ()
    untranscribed: Sequence[Span] = ()
    notes: list[tuple[str, str]] = field(default_factory=list)

    def added_to(self, source: Source) -> Source:
        return replace(
            source,
            text=self.text or source.text,
            turns=tuple(Turn(*turn) for turn in self.turns),
            word_times=tuple(span and (span[0], span[1]) for span in self.word_times),
            untranscribed=tuple((start, end) for start, end in self.untranscribed),
        )


@dataclass
class Listener:
    """`uses` is what the sets read, of "audio", "text" and "word_times". `models` holds names and revisions."""

    uses: Collection[str]
    language: str
    models: Mapping[str, tuple[str, str | None]]
    find_participant: bool = True
    transcribe: bool = True
    align: Literal["auto", "always", "never"] = "auto"
    device: str = "auto"
    threads: int = 1

    def tasks(self, recording: Recording) -> list[Task]:
        """What the recording needs, told without opening its audio."""
        aligning = self.align == "always" or (self.align == "auto" and "word_times" in self.uses)
        if not recording.has_audio:
            return []
        if not recording.has_text:
            transcribing = self.transcribe and "text" in self.uses
            wanted: dict[Task, bool] = {
                "speakers": self.find_participant and not recording.turns and (transcribing or "audio" in self.uses),
                "asr": transcribing,
                "aligner": transcribing and aligning,
            }
            return [task for task, needed in wanted.items() if needed]
        speech = attempt(lambda each: each.speech, recording)
        if isinstance(speech, Unmeasurable) or self.align == "never":
            return []
        stamp = recording.transcript.stamp
        well_timed = speech.has_word_times and (not stamp or stamp.aligned) and self.align == "auto"
        mixed = "audio" in self.uses and not (speech.alone or speech.floor or recording.turns)
        return ["aligner"] if mixed or (aligning and not well_timed) else []

    def fetch(self, tasks: Collection[str]) -> None:
        """So that a model that cannot be had is found before any recording is heard."""
        if "asr" in tasks:
            self.recogniser.folder()
        if "aligner" in tasks:
            replace(self.aligner, device="cpu").load()

    @cached_property
    def recogniser(self) -> Recogniser:
        from speechmarker.transcripts.recognition import Recogniser

        name, revision = self.models["asr"]
        return Recogniser(name, self.language, revision, self.device, self.threads)

    @cached_property
    def aligner(self) -> Aligner:
        from speechmarker.transcripts.alignment import Aligner

        return Aligner(*self.models["aligner"], self.device)

    def heard(self, source: Source, recording: Recording | None = None) -> Recording:
        """The recording, with whatever it needed from listening."""
        recording = recording or Recording(source)
        if not self.tasks(recording):
            return recording
        heard = self.listen(source)
        for problem, action in heard.notes:
            log.warning("%s: %s; %s", source.audio, problem, action)
        return Recording(heard.added_to(source))

    def listen(self, source: Source) -> Heard:
        recording, heard = Recording(source), Heard()
        tasks = self.tasks(recording)
        audio = attempt(Recording.whole_audio, recording) if tasks else None
        if not isinstance(audio, Audio) or (tasks == ["speakers"] and not _could_be_dialogue(audio)):
            return heard
        offset, speech = source.start or 0.0, speech_intervals(audio.samples)
        try:
            if "speakers" in tasks and len(speech) and _could_be_dialogue(audio):
                _find_participant(source, audio, speech, heard)
            if "asr" in tasks:
                heard.text = self._transcribed(
                    audio, speech, heard.turns or recording.turns, offset, "aligner" in tasks
                )
            elif "aligner" in tasks:
                self._align_given(recording, audio, speech, offset, heard)
        except Unmeasurable as reason:
            heard.notes.append((str(reason), "its words have no times"))
        return heard

    def _transcribed(self, audio: Audio, speech: np.ndarray, turns: Sequence[Turn], offset: float, align: bool) -> str:
        by_speaker = {PARTICIPANT: speech}
        if turns:
            floors = {
                name: np.reshape(floor_of(turns, name == PARTICIPANT), (-1, 2)) for name in (PARTICIPANT, INTERVIEWER)
            }
            by_speaker = {name: _within(speech, floor - offset) for name, floor in floors.items()}
        spoken: dict[str, list[Word]] = {}
        for speaker, own in by_speaker.items():
            words, rough, slack = [], [np.empty((0, 2))], _WHISPER_SLACK
            for chunk, said in self.recogniser.chunks(audio.samples, own):
                times = np.array([(word.start, word.end) for word in said], dtype=float).reshape(-1, 2)
                if align and said and speaker == PARTICIPANT:
                    times, slack = self.aligner.align(chunk.samples, [word.text for word in said]), _ALIGNER_SLACK
                words += said
                rough.append(chunk.restored(times))
            edges = refine_edges(np.concatenate(rough), own, slack)[0] + offset if words else []
            spoken[speaker] = [word._replace(start=at[0], end=at[1]) for word, at in zip(words, edges, strict=True)]
        name = self.models["asr"][0]
        everything = [word for words in spoken.values() for word in words]
        stamp = Stamp(Path(name).name, align, words_digest(everything))
        return as_textgrid(spoken, offset + audio.seconds, stamp)

    def _align_given(self, recording: Recording, audio: Audio, speech: np.ndarray, offset: float, heard: Heard) -> None:
        """Each of the participant's turns within its own time, or else everyone's words at once."""
        own, everyone = recording.speech, recording.transcript.utterances
        passages = [(everyone, floor_of(recording.turns) if own.alone else ())]
        if own.floor:
            spans = [[time for each in turn for span in each.spans for time in span] for turn in own.turns]
            passages = [(turn, ((min(at), max(at)),)) for turn, at in zip(own.turns, spans, strict=True) if at]
        found: dict[int, list[Span]] = {}
        for utterances, stated in passages:
            words = [word.text for utterance in utterances for word in utterance.words]
            limits = np.array(stated or [(offset, offset + audio.seconds)]) - offset
            part = Excerpts(audio.samples, limits + np.array([-_TURN_MARGIN, _TURN_MARGIN]) * bool(own.floor))
            if not words or not part.seconds:
                continue
            try:
                rough = self.aligner.align(part.samples, words)
            except Unmeasurable as reason:
                heard.notes.append((str(reason), "those words have no times"))
                continue
            edges, unknown = refine_edges(part.restored(rough), _within(speech, limits), _ALIGNER_SLACK)
            times = iter((edges.clip(limits.min(), limits.max()) + offset).tolist())
            found |= {id(utterance): [next(times) for _ in utterance.words] for utterance in utterances}
            heard.untranscribed = [*heard.untranscribed, *((start + offset, end + offset) for start, end in unknown)]
        heard.word_times = [at for each in everyone for at in found.get(id(each), [None] * len(each.words))]
        if heard.untranscribed:
            seconds = total_length(heard.untranscribed)
            heard.notes.append(
                (f"{seconds:.0f} s of speech have no words in the transcript", "taken as someone else's")
            )


def _could_be_dialogue(audio: Audio) -> bool:
    return audio.seconds >= voices.SHORTEST_DIALOGUE_SECONDS


def _find_participant(source: Source, audio: Audio, speech: np.ndarray, heard: Heard) -> None:
    pieces, turns, named, doubt = voices.pieces_of(speech), [], None, ""
    if audio.channels == 2:
        first, second = (Recording(replace(source, channel=channel)).whole_audio().samples for channel in (1, 2))
        # The other speaker may be too faint on the participant's channel to be found there.
        both = speech_intervals(np.where(np.abs(first) > np.abs(second), first, second))
        turns = voices.turns_by_channel(first, second, voices.pieces_of(both if len(both) else speech))
        named = f"channel{source.channel}" if turns and source.channel else None
    if not turns:
        turns, doubt = voices.turns_by_voice(audio.samples, pieces)
    if doubt:
        heard.notes.append((doubt, "taken as one voice; listen, and give a segmentation if there are two"))
    if not turns:
        return
    if (source.participant or "").casefold() in {turn.speaker for turn in turns}:
        named = source.participant
    offset = source.start or 0.0
    heard.turns, doubt = with_participant([Turn(start + offset, end + offset, who) for start, end, who in turns], named)
    share = total_length(turn[:2] for turn in heard.turns if turn.speaker == PARTICIPANT) / total_length(
        turn[:2] for turn in heard.turns
    )
    heard.notes.append((doubt, DOUBTFUL) if doubt else ("two people speak", f"the participant's {share:.0%} is used"))


def _within(speech: np.ndarray, spans: np.ndarray) -> np.ndarray:
    parts = np.concatenate(
        [speech[:0], *(speech[(speech[:, 1] > a) & (speech[:, 0] < b)].clip(a, b) for a, b in spans)]
    )
    return parts[parts[:, 1] > parts[:, 0]]
