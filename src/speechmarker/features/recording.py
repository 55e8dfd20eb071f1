"""One recording as the extractors see it: its sound and words, and never its name or label."""

from dataclasses import dataclass

import numpy as np

from speechmarker.audio.decode import Audio, decode
from speechmarker.corpus.source import Source
from speechmarker.errors import Unmeasurable
from speechmarker.fingerprint import digest
from speechmarker.storage import Store
from speechmarker.transcripts.plain import count_words, read_transcript, spoken_words

SHORTEST_SECONDS = 0.1


@dataclass
class Recording:
    """Each part is read when it is asked for, and raises `Unmeasurable` if it is absent or empty."""

    _source: Source

    def audio(self) -> Audio:
        source = self._source
        if source.audio is None:
            raise Unmeasurable("no audio file is given")
        audio = decode(source.audio, start=source.start, end=source.end, channel=source.channel)
        if audio.seconds < SHORTEST_SECONDS:
            raise Unmeasurable(f"the audio lasts {audio.seconds:.3f} s, under the {SHORTEST_SECONDS} s needed")
        if np.ptp(audio.samples) < 2**-15:
            raise Unmeasurable("the audio is digital silence")
        return audio

    def text(self) -> str:
        source = self._source
        if source.transcript is None and source.text is None:
            raise Unmeasurable("no transcript or text is given")
        text = spoken_words(read_transcript(source.transcript) if source.transcript else source.text or "")
        if not count_words(text):
            raise Unmeasurable("the transcript has no words")
        return text

    def audio_key(self, digests: Store) -> str:
        """Stands for the audio's content and segment, wherever the file lies."""
        source = self._source
        content = source.audio and digests.file_digest(source.audio)
        return digest(content, source.start, source.end, source.channel)

    def text_key(self) -> str:
        try:
            return digest(self.text())
        except Unmeasurable as reason:
            return digest(None, reason.problems)
