"""Reading a transcript in whichever format it is."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from speechmarker.errors import InputError, Problems
from speechmarker.files import read_text
from speechmarker.transcripts.captions import read_subtitles, read_whisper
from speechmarker.transcripts.chat import read_chat
from speechmarker.transcripts.model import Stamp, Transcript
from speechmarker.transcripts.prose import read_plain
from speechmarker.transcripts.tiers import read_elan, read_textgrid

MOST_MEGABYTES = 20

# Each reader, its suffixes, and a mark of its format. The mark comes first: read as plain text, a CHAT file that
# was saved as .txt would hand its header's diagnosis to the features.
_FORMATS: list[tuple[Callable[[str], Transcript], tuple[str, ...], str]] = [
    (read_textgrid, (".textgrid",), r'\A\s*File type\s*=\s*"ooTextFile'),
    (read_elan, (".eaf",), r"<ANNOTATION_DOCUMENT\b"),
    (read_whisper, (".json",), r'\A\s*\{\s*"'),
    (read_chat, (".cha", ".cex"), r"(?m)^(@UTF8|@Begin|@ID:|@Participants:|%mor:|\*[A-Z\d]+:\t)"),
    (read_subtitles, (".srt", ".vtt"), r"(?m)\AWEBVTT|^[\d:]+[.,]\d+ *--> *[\d:]+[.,]\d+"),
    (read_plain, (".txt", ".lab"), r"(?!)"),
]
SUFFIXES = {suffix: reader for reader, suffixes, _ in _FORMATS for suffix in suffixes}
# As in whisper.cpp's printed output. Its bracket would open a comment.
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_NOT_READ = {".doc", ".docx", ".odt", ".pdf", ".rtf", ".csv", ".tsv", ".xlsx", ".xml", ".html", ".trs"}


def read_transcript(path: Path) -> Transcript:
    if path.suffix.lower() in _NOT_READ:
        raise InputError(f"{path}: is not in a format that is read. Save it as one of {', '.join(SUFFIXES)}.")
    text, problems = read_text(path, MOST_MEGABYTES), Problems()
    with problems.collect(str(path)):
        return parse_transcript(text, path.suffix)
    raise InputError(*problems)


def parse_transcript(text: str, suffix: str = "") -> Transcript:
    if "\0" in text:
        raise InputError("is not a text file. Save it as text.")
    text = _TERMINAL_COLOUR.sub("", text)
    if not text.strip():
        return Transcript(())
    marked = (reader for reader, _, mark in _FORMATS if re.search(mark, text[:20_000]))
    transcript = next(marked, SUFFIXES.get(suffix.lower(), read_plain))(text)
    stamp = Stamp.found_in(text)
    return replace(transcript, stamp=stamp, timed_here=True) if stamp else transcript
