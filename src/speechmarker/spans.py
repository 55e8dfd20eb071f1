"""Stretches of time, in seconds from the start of an audio file, and who speaks in them."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from speechmarker.errors import InputError, some_of

Span = tuple[float, float]
PARTICIPANT, INTERVIEWER = "PAR", "INV"
# Under this share of the speech, the one who speaks most may well be the interviewer.
_CLEAR_SHARE = 0.65


class Turn(NamedTuple):
    start: float
    end: float
    speaker: str


def total_length(spans: Iterable[Span]) -> float:
    return sum(end - start for start, end in spans)


def merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        elif end > start:
            merged.append((start, end))
    return merged


def without(spans: Sequence[Span], holes: Sequence[Span]) -> list[Span]:
    """Both are in order, and neither overlaps itself."""
    pieces = []
    for start, end in spans:
        index = bisect_right(holes, start, key=lambda hole: hole[1])
        while index < len(holes) and holes[index][0] < end:
            pieces.append((start, holes[index][0]))
            start, index = holes[index][1], index + 1
        pieces.append((start, end))
    return [(start, end) for start, end in pieces if end > start]


def floor_of(turns: Sequence[Turn], participant: bool = True) -> tuple[Span, ...]:
    """When the participant (or else anyone but them) had the floor: pauses included, and overlaps left out."""
    runs = [list(run) for is_own, run in groupby(sorted(turns), lambda turn: _is_on(turn, participant)) if is_own]
    own = merged((run[0].start, max(turn.end for turn in run)) for run in runs)
    return tuple(without(own, merged(turn[:2] for turn in turns if not _is_on(turn, participant))))


def _is_on(turn: Turn, participant: bool) -> bool:
    return (turn.speaker == PARTICIPANT) == participant


def with_participant(turns: Sequence[Turn], named: str | None) -> tuple[tuple[Turn, ...], str]:
    """The turns as `PAR`'s and `INV`'s, and any doubt. `PAR` is the one named, or else who speaks most."""
    seconds = Counter[str]()
    for turn in turns:
        seconds[turn.speaker.casefold()] += turn.end - turn.start  # type: ignore[assignment]
    chosen, doubt = (named or PARTICIPANT).casefold(), ""
    if chosen not in seconds and chosen != PARTICIPANT.casefold():
        raise InputError(f"has no speaker '{named}'. Set `participant` to one of: {some_of(seconds)}.")
    if chosen not in seconds and INTERVIEWER.casefold() not in seconds:
        chosen, most = seconds.most_common(1)[0]
        if most < _CLEAR_SHARE * seconds.total():
            doubt = f"{chosen} speaks most, but only {most / seconds.total():.0%} of the time"
        elif len(seconds) > 1 and min(turns).speaker.casefold() == chosen:
            doubt = f"{chosen} speaks most, but also first, as an interviewer would"
    role = {name: PARTICIPANT if name == chosen else INTERVIEWER for name in seconds}
    return tuple(sorted(turn._replace(speaker=role[turn.speaker.casefold()]) for turn in turns)), doubt
