"""Plain text, as the participant said it."""

import re
from pathlib import Path

from speechmarker.errors import InputError
from speechmarker.files import read_text

MOST_MEGABYTES = 20
_STRUCTURED_SUFFIXES = {".cha", ".textgrid", ".eaf", ".srt", ".vtt", ".json"}


def read_transcript(path: Path) -> str:
    text = read_text(path, MOST_MEGABYTES)
    # Read as words, a header would hand the diagnosis to the features.
    if path.suffix.lower() in _STRUCTURED_SUFFIXES or re.search(r"^@(UTF8|Begin|ID)\b", text, re.M):
        raise InputError(f"{path}: only plain text is read. Save the participant's words as a .txt file.")
    return text


def spoken_words(text: str) -> str:
    """The text with pause tags removed and its white space evened out."""
    return " ".join(re.sub(r"(?i)<PAU>", " ", text).split())


def count_words(text: str) -> int:
    """Runs of letters or digits. Each Chinese character counts as one."""
    return len(re.findall(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+(?:['’-][^\W\u3400-\u9fff]+)*", text))
