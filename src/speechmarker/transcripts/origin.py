"""Who made a transcript: a person, a model, or a person correcting a model."""

from collections.abc import Iterable
from pathlib import Path

from speechmarker.fingerprint import digest
from speechmarker.transcripts.model import Transcript, Word


def origin_of(transcript: Transcript, path: Path | None) -> str:
    if not (stamp := transcript.stamp):
        return "another recogniser" if path and path.suffix.lower() == ".json" else "manual"
    unchanged = stamp.words == words_digest(word for each in transcript.utterances for word in each.words)
    return stamp.model if unchanged else f"{stamp.model}, corrected"


def words_digest(words: Iterable[Word]) -> str:
    """Equal for the same letters in any format."""
    return digest("".join(sorted(letter for word in words for letter in word.text.casefold() if letter.isalnum())))[:8]
