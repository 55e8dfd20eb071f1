"""Numbers as people type them: with a decimal point or a decimal comma, and thousands grouped or not."""

import re
import unicodedata
from collections.abc import Iterable

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "null", "none", "missing", "-", "–", "—", "--", "?", ".", "<na>"}
    | {"#n/a", "#div/0!", "#num!", "#value!", "#null!", "--undefined--"}
)


def _pattern(decimal: str, grouping: str) -> str:
    whole = rf"[1-9]\d{{0,2}}(?:[{grouping} '’]\d{{3}})+|\d+"
    return rf"[+-]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?"


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_NUMBER = {mark: re.compile(pattern) for mark, pattern in _PATTERNS.items()}
_ONLY = {
    mark: re.compile(rf"^(?=[^\n]*[.,])(?!{_PATTERNS[other]}$){_PATTERNS[mark]}$", re.M) for mark, other in (".,", ",.")
}


def evident_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell can only be read with."""
    lines = "\n".join(cells)
    return {mark for mark, only in _ONLY.items() if (mark == "." or "," in lines) and only.search(lines)}


def readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that it fits. It is NaN under both if the cell means "missing"."""
    cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
    if cell.casefold() in MISSING:
        return dict.fromkeys(_NUMBER, float("nan"))
    if cell.casefold().lstrip("+-") in ("inf", "infinity"):
        return dict.fromkeys(_NUMBER, float("inf"))
    return {
        mark: float(re.sub(rf"[^\deE+\-{mark}]", "", cell).replace(",", "."))
        for mark, number in _NUMBER.items()
        if number.fullmatch(cell)
    }
