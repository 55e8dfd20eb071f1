"""A transcript with the times that the aligner found."""

from collections.abc import Sequence
from dataclasses import replace

from speechmarker.spans import Span
from speechmarker.transcripts.model import Transcript


def with_word_times(transcript: Transcript, times: Sequence[Span | None], untranscribed: Sequence[Span]) -> Transcript:
    """`times` has an entry for every word in order, or None to leave it alone. Utterances keep any times they had."""
    remaining, utterances = iter(times), []
    for utterance in transcript.utterances:
        own = [next(remaining) for _ in utterance.words]
        found = [span for span in own if span]
        words = tuple(
            word._replace(start=span[0], end=span[1]) if span else word
            for word, span in zip(utterance.words, own, strict=True)
        )
        spans = utterance.spans or (((found[0][0], found[-1][1]),) if found else ())
        utterances.append(utterance._replace(words=words, spans=spans))
    timed_here = transcript.timed_here or not any(utterance.spans for utterance in transcript.utterances)
    return replace(transcript, utterances=tuple(utterances), timed_here=timed_here, untranscribed=tuple(untranscribed))
