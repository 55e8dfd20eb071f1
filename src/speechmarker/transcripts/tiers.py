"""Praat's TextGrid and ELAN's files, where each speaker has a tier."""

import re
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from speechmarker.errors import InputError
from speechmarker.transcripts.model import Transcript, Utterance
from speechmarker.transcripts.prose import (
    Interval,
    holds_single_words,
    timed_words,
    utterances_of,
    utterances_of_words,
    with_named_speakers,
)

# Aligners name their tiers "words", "Ann - words" or "Ann_phones".
_TIER_NAME = re.compile(
    r"(?:(?P<speaker>.+?)[\s_@:-]+)?(?:(?P<words>words?)|(?P<sounds>phones?|phonemes?|segments?|syllables?)"
    r"|utterances?|sentences?|transcript(?:ion)?|text)",
    re.I,
)
_N_TIERS = re.compile(r"<exists>\s*(?:size\s*=\s*)?(\d+)")
_N_INTERVALS = re.compile(r'"IntervalTier"\s*\n.*\n.*\n.*\n\D*(\d+)')


def read_textgrid(text: str) -> Transcript:
    from praatio import textgrid
    from praatio.utilities.errors import PraatioException

    # praatio reads only from a path, and only two encodings.
    with TemporaryDirectory() as folder:
        (copy := Path(folder) / "copy").write_text(text.rstrip() + "\n", encoding="utf-8")
        try:
            grid = textgrid.openTextgrid(str(copy), True, reportingMode="silence", duplicateNamesMode="rename")
        except (PraatioException, ValueError, IndexError, KeyError, AttributeError) as error:
            raise InputError(f"is not a whole TextGrid ({error}). Save it again from Praat as a text file.") from None
    # praatio reads a file that was cut short without a word.
    n_tiers, sizes = _N_TIERS.search(text), [int(size) for size in _N_INTERVALS.findall(text)]
    found = [len(tier.entries) for tier in grid.tiers if isinstance(tier, textgrid.IntervalTier)]
    if not n_tiers or int(n_tiers[1]) != len(grid.tiers) or sum(found) < sum(sizes):
        raise InputError("lacks tiers or intervals that it announces. Save it again from Praat as a text file.")
    tiers = {
        tier.name: [Interval(None, entry.label, entry.start, entry.end) for entry in tier.entries if entry.label]
        for tier in grid.tiers
        if isinstance(tier, textgrid.IntervalTier)
    }
    return _from_tiers(tiers, {})


def read_elan(text: str) -> Transcript:
    from rustling.elan import ELAN

    try:
        found = ELAN.from_strs([text], parallel=False).tiers()[0]
    except ValueError as error:
        raise InputError(f"is not a whole ELAN file ({error}). Save it again from ELAN.") from None
    # A dependent tier is a translation, a gloss or a finer division of its parent.
    independent = {name: tier for name, tier in found.items() if not tier.parent_id}
    tiers = {
        name: [
            Interval(None, each.value, _seconds(each.start_time), _seconds(each.end_time)) for each in tier.annotations
        ]
        for name, tier in independent.items()
    }
    people = [tier.participant for tier in independent.values()]
    return _from_tiers(
        tiers,
        {
            tier.participant: name
            for name, tier in independent.items()
            if tier.participant and people.count(tier.participant) == 1
        },
    )


def _seconds(milliseconds: int | None) -> float | None:
    return None if milliseconds is None else milliseconds / 1000


def _from_tiers(tiers: Mapping[str, list[Interval]], tier_of_person: Mapping[str, str]) -> Transcript:
    chosen: dict[str | None, tuple[list[Interval], bool]] = {}
    aliases = {}
    for name, intervals in tiers.items():
        parts = _TIER_NAME.fullmatch(name.strip())
        if not intervals or (parts and parts["sounds"]):
            continue
        speaker = parts["speaker"] if parts else name.strip()
        by_word = bool(parts and parts["words"]) or holds_single_words(intervals)
        if speaker not in chosen or by_word:
            chosen[speaker] = sorted(intervals, key=lambda interval: interval.start or 0), by_word
        aliases[name] = speaker or name
    utterances: list[Utterance] = []
    for speaker, (intervals, by_word) in chosen.items():
        if speaker is None and len(chosen) > 1:
            speaker = next(
                name for name, alias in aliases.items() if name == alias and _TIER_NAME.fullmatch(name.strip())
            )
        intervals = [interval._replace(speaker=speaker) for interval in intervals]
        if by_word:
            utterances += utterances_of_words(timed_words(intervals))
        else:
            utterances += utterances_of(with_named_speakers(intervals))
    if len(chosen) > 1:
        utterances.sort(key=lambda utterance: utterance.spans[:1])
    aliases |= {person: aliases[name] for person, name in tier_of_person.items() if name in aliases}
    return Transcript(tuple(utterances), has_tiers=True, aliases=aliases)
