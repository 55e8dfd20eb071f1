"""Where one recording's sound and words are. It holds no label, so features cannot depend on one."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Source:
    audio: Path | None = None
    start: float | None = None
    end: float | None = None
    channel: int | None = None
    transcript: Path | None = None
    text: str | None = None
    participant: str | None = None

    def has(self, part: str) -> bool:
        """Whether it has "audio" or "text"."""
        return bool(self.audio if part == "audio" else self.transcript or self.text)
