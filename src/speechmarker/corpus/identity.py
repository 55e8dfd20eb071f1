"""Who is who: each row's speaker, and a name for each recording that no other has."""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from speechmarker.config import Corpus
from speechmarker.corpus.roles import Columns
from speechmarker.corpus.source import Source
from speechmarker.errors import InputError, Problems, some_of


def identify(
    columns: Columns, sources: Sequence[Source], included: Sequence[bool], corpus: Corpus, problems: Problems
) -> tuple[list[str], list[str]]:
    """Each row's recording and speaker."""
    sheet = columns.sheet
    given = columns.text("recording")
    files = [source.audio or source.transcript for source in sources]
    if "speaker" in columns.roles:
        named = columns.text("speaker")
    elif corpus.speaker_pattern:
        named = [name or (file.stem if file else "") for name, file in zip(given, files, strict=True)]
    elif corpus.one_row_per_speaker:
        names = recording_names(sources, given)
        return names, names
    else:
        raise InputError(
            f"{sheet.path}: does not say who is who, so one person could be both trained and tested on. Add a "
            "'speaker' column, or set one of corpus.columns.speaker, corpus.speaker_pattern and "
            f"corpus.one_row_per_speaker. The columns are: {some_of(sheet.cells)}."
        )
    speakers = []
    for index, name in enumerate(named):
        speakers.append(_speaker_in(name, corpus))
        if included[index] and not name:
            problems.append(f"{sheet.place(index)}: has no speaker. Fill it in, or give a reason under 'exclude'.")
        elif included[index] and not speakers[-1]:
            problems.append(f"{sheet.place(index)}: corpus.speaker_pattern finds no speaker in '{name}'. Correct it.")
    _check_speakers(columns, [name for name, used in zip(speakers, included, strict=True) if used], corpus, problems)

    if _is_take_number(given, speakers):
        given = [f"{speaker}_{take}" if take else "" for speaker, take in zip(speakers, given, strict=True)]
    first_row: dict[str, int] = {}
    for index, name in enumerate(given):
        if name and included[index] and first_row.setdefault(name, index) != index:
            problems.append(
                f"{sheet.place(index)}: the recording '{name}' is also in row {sheet.row_numbers[first_row[name]]}. "
                "Remove one, or give each its own name."
            )
    return recording_names(sources, given, named), speakers


def _speaker_in(name: str, corpus: Corpus) -> str:
    if not corpus.speaker_pattern:
        return name
    match = corpus.speaker_pattern.search(name)
    return (match.groupdict().get("speaker") or match[min(1, match.re.groups)] or "") if match else ""


def _check_speakers(columns: Columns, speakers: list[str], corpus: Corpus, problems: Problems) -> None:
    counts = Counter(filter(None, speakers))
    spellings = defaultdict(list)
    for speaker in counts:
        spellings["".join(unicodedata.normalize("NFKC", speaker).split()).casefold()].append(speaker)
    problems.extend(
        f"{columns.sheet.path}: the speakers {' and '.join(map(repr, alike))} differ only in letter case or spacing. "
        "Spell them alike if they are one person, and further apart if not."
        for alike in spellings.values()
        if len(alike) > 1
    )
    if corpus.one_row_per_speaker and (repeated := [name for name, count in counts.items() if count > 1]):
        problems.append(
            f"{columns.sheet.path}: {some_of(repeated)} have several rows. Remove corpus.one_row_per_speaker."
        )


def _is_take_number(given: list[str], speakers: list[str]) -> bool:
    pairs = {(name, speaker) for name, speaker in zip(given, speakers, strict=True) if name and speaker}
    return len({name for name, _ in pairs}) < len(pairs)


def recording_names(sources: Sequence[Source], given: Sequence[str] = (), fallbacks: Sequence[str] = ()) -> list[str]:
    """The given name, or else the file's stem, with its folder, segment or participant where the stem is shared."""
    files = [source.audio or source.transcript for source in sources]
    by_stem: dict[str, set[Path]] = defaultdict(set)
    for path in filter(None, files):
        by_stem[path.stem].add(path)
    shared_folder = {
        stem: os.path.commonpath([path.absolute().parent for path in paths])
        for stem, paths in by_stem.items()
        if len(paths) > 1
    }
    uses, participants = Counter(files), defaultdict(set)
    for file, source in zip(files, sources, strict=True):
        participants[file].add(source.participant)
    names = []
    for name, file, source, fallback in zip_longest(given, files, sources, fallbacks):
        if not name and file:
            name = file.stem
            if name in shared_folder:
                name = (file.absolute().parent.relative_to(shared_folder[name]) / name).as_posix()
            if uses[file] > 1 and (source.start is not None or source.end is not None):
                name += f"@{source.start or 0:g}-{'end' if source.end is None else f'{source.end:g}'}"
            if uses[file] > 1 and source.channel:
                name += f"#{source.channel}"
            if len(participants[file]) > 1:
                name += f"-{source.participant}"
        names.append(name or fallback or "row")
    return _numbered(names)


def _numbered(names: list[str]) -> list[str]:
    counts, taken, last = Counter(names), set(names), Counter[str]()
    unique = []
    for name in names:
        candidate = name
        while counts[name] > 1 and candidate in taken:
            last[name] += 1
            candidate = f"{name}_{last[name]}"
        taken.add(candidate)
        unique.append(candidate)
    return unique
