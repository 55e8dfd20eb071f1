"""Where one recording's sound and words are. It holds no label, so features cannot depend on one."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from speechmarker.errors import suggestion
from speechmarker.spans import Span, Turn


@dataclass(frozen=True)
class Source:
    """The last three fields are found by listening: who speaks when, and the times of the transcript's words."""

    audio: Path | None = None
    start: float | None = None
    end: float | None = None
    channel: int | None = None
    transcript: Path | None = None
    text: str | None = None
    participant: str | None = None
    segmentation: Path | None = None
    turns: tuple[Turn, ...] = ()
    word_times: tuple[Span | None, ...] = ()
    untranscribed: tuple[Span, ...] = ()

    @property
    def files(self) -> list[Path]:
        return [file for file in (self.audio, self.transcript, self.segmentation) if file]

    def has(self, part: str) -> bool:
        """Whether it has "audio" or "text"."""
        return bool(self.audio if part == "audio" else self.transcript or self.text)

    def faults(self) -> Iterator[str]:
        """What is wrong, as far as can be told without opening a file."""
        for file in self.files:
            if file.is_dir():
                yield f"{file} is a folder. Name a file in it."
            elif not file.is_file():
                alike = [name for name in _listing(file.parent) if name.casefold().startswith(file.stem.casefold())]
                yield f"there is no file {file}. {suggestion(file.name, alike) if alike else 'Correct the path.'}"
        if not 0 <= (self.start or 0) < (1e8 if self.end is None else self.end) <= 1e8:
            yield f"start is {self.start} and end is {self.end}. Give seconds, with the end after the start."
        if self.channel is not None and self.channel < 1:
            yield "channel must be 1 for the left or first channel, 2 for the next, and so on."


@lru_cache(maxsize=16)
def _listing(folder: Path) -> list[str]:
    try:
        return [file.name for file in folder.iterdir()]
    except OSError:
        return []
