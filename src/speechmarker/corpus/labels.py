"""The target's classes, however each is spelt."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from speechmarker.corpus.numbers import MISSING
from speechmarker.errors import InputError, suggestion

_CONTROLS = {
    "0",
    "cc",
    "cn",
    "control",
    "controls",
    "ctrl",
    "false",
    "h",
    "hc",
    "healthy",
    "nc",
    "negative",
    "no",
    "normal",
}


def label_key(label: str) -> str:
    """Equal for `AD`, `ad `, `AD.` and `ＡＤ`, and for `1` and `1.0`."""
    plain = " ".join(unicodedata.normalize("NFKC", label).split()).casefold()
    return re.sub(r"(?<=\w)\.$", "", re.sub(r"^(-?\d+)[.,]0*$", r"\1", plain))


def unify_spellings(labels: Sequence[str]) -> list[str]:
    """Each label in its commonest spelling, or empty if it is missing. "None" is a grade, and stays."""
    spelling: dict[str, str] = dict.fromkeys(MISSING - {"none"}, "")
    for label, _ in sorted(Counter(labels).items(), key=lambda item: (-item[1], len(item[0]), item[0])):
        key = label_key(label)
        spelling.setdefault(key, key if key.lstrip("-").isdigit() else " ".join(label.split()))
    return [spelling[label_key(label)] for label in labels]


def positive_class(classes: Sequence[str], stated: str | None) -> str | None:
    if stated is None:
        cases = [label for label in classes if label_key(label) not in _CONTROLS]
        return cases[0] if len(classes) == 2 and len(cases) == 1 else None
    for label in classes:
        if label_key(label) == label_key(stated):
            return label
    raise InputError(f"corpus.positive is '{stated}', which is not a class. {suggestion(stated, classes)}")
