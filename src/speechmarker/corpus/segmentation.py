"""Who speaks when, from a file: ADReSSo's CSV (`speaker`, `begin` and `end` in milliseconds) or RTTM."""

import math
from pathlib import Path

from speechmarker.corpus.labels import label_key
from speechmarker.corpus.sheet_files import read_sheet
from speechmarker.errors import InputError, some_of
from speechmarker.files import check_readable, read_text
from speechmarker.spans import Turn, total_length

_MOST_MEGABYTES = 50
_SUMMARY_ROWS = {"total", "totals", "grand total", "sum", "mean", "average"}


def read_segmentation(path: Path, audio: Path | None) -> list[Turn]:
    check_readable(path, _MOST_MEGABYTES)
    turns = _read_rttm(path, audio) if path.suffix.lower() == ".rttm" else _read_table(path)
    for row, turn in turns.items():
        if not (turn.speaker and 0 <= turn.start <= turn.end and math.isfinite(turn.end)):
            raise InputError(f"{path}, row {row}: needs a speaker, a beginning, and an end that is not before it.")
    if not turns:
        raise InputError(f"{path}: has no turns. Fill it in, or take it out of the manifest.")
    return list(turns.values())


def _read_table(path: Path) -> dict[int, Turn]:
    sheet = read_sheet(path, ["speaker", "begin", "start", "end"])
    speaker, begin, end = sheet.find("speaker"), sheet.find("begin") or sheet.find("start"), sheet.find("end")
    if not (speaker and begin and end):
        raise InputError(f"{path}: needs the columns speaker, begin and end, and has {some_of(sheet.cells)}.")
    try:
        begins, ends = sheet.numbers(begin), sheet.numbers(end)
    except InputError as error:
        raise InputError(f"{str(error).partition(' Set corpus')[0]} Write whole milliseconds, as in 2100.") from None
    turns = zip(
        sheet.row_numbers,
        map(Turn, begins / 1e3, ends / 1e3, map(label_key, sheet.text(speaker)), strict=True),
        strict=True,
    )
    spoken = {row: turn for row, turn in turns if turn.speaker not in _SUMMARY_ROWS}
    if 0 <= total_length(turn[:2] for turn in spoken.values()) < 0.1 * len(spoken):
        raise InputError(f"{path}: its times look like seconds. Give them in milliseconds.")
    return spoken


def _read_rttm(path: Path, audio: Path | None) -> dict[int, Turn]:
    by_file: dict[str, dict[int, Turn]] = {}
    for row, line in enumerate(read_text(path, _MOST_MEGABYTES).splitlines(), 1):
        fields = line.split()
        if fields and fields[0].upper() == "SPEAKER":
            try:
                start, length = float(fields[3]), float(fields[4])
                by_file.setdefault(fields[1], {})[row] = Turn(start, start + length, fields[7])
            except ValueError, IndexError:
                raise InputError(f"{path}, row {row}: write it as SPEAKER file 1 1.5 2.0 <NA> <NA> name.") from None
    if len(by_file) <= 1:
        return next(iter(by_file.values()), {})
    if not audio or audio.stem not in by_file:
        raise InputError(f"{path}: is about {some_of(by_file)}. Name one of them as the audio file is named.")
    return by_file[audio.stem]
