"""What the sets that count tagged words share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import batched

import numpy as np

from speechmarker.errors import Unmeasurable
from speechmarker.features.extractor import Extractor, attempt
from speechmarker.features.recording import Recording
from speechmarker.transcripts.model import Utterance
from speechmarker.transcripts.participant import Speech
from speechmarker.transcripts.tagging import tag_all

NOUNS = ("NOUN", "PROPN")
_TRANSCRIPTS_AT_ONCE = 16


def ratio(count: float, whole: float) -> float:
    return count / whole if whole else np.nan


@dataclass
class TaggedSet(Extractor):
    NEEDS = frozenset({"text"})
    SHAPED_BY = ("language", "tagger", "retag")

    def reads(self, recording: Recording) -> frozenset[str]:
        """The audio gives the duration where the transcript has no times."""
        timed = (
            recording.has_audio
            and isinstance(seconds := attempt(lambda each: each.speech.seconds, recording), float)
            and seconds
        )
        return self.NEEDS if timed else self.NEEDS | {"audio"}

    def measure_all(self, recordings: Sequence[Recording]) -> Iterator[np.ndarray | Unmeasurable]:
        # No threads: counting holds Python's lock, and taggers are not safe in them.
        context = self.context
        for batch in batched(recordings, _TRANSCRIPTS_AT_ONCE, strict=False):
            speeches = [attempt(lambda each: each.speech, recording) for recording in batch]
            readable = [each for each in speeches if isinstance(each, Speech)]
            tagged = iter(tag_all(readable, context.language, context.tagger, context.retag))
            for recording, speech in zip(batch, speeches, strict=True):
                yield attempt(partial(self._values, next(tagged)), recording) if isinstance(speech, Speech) else speech

    def _values(self, utterances: list[Utterance], recording: Recording) -> np.ndarray:
        if not any(utterance.tokens for utterance in utterances):
            raise Unmeasurable("the transcript has no words but fillers and fragments")
        values = self.count(utterances, recording.seconds() / 60, recording)
        return np.array([values[name] for name in self._names], dtype=float)

    @cached_property
    def _names(self) -> list[str]:
        return [column.name for column in self.columns()]

    def count(self, utterances: list[Utterance], minutes: float, recording: Recording) -> dict[str, float]:
        """Each column's value. `minutes` is NaN if it is not known."""
        raise NotImplementedError
