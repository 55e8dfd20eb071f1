"""Corpora as they are distributed. Each layout gives the table that a user would otherwise write."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from speechmarker.corpus.sheet import Sheet
from speechmarker.corpus.sheet_files import read_sheet
from speechmarker.errors import InputError, Problems, some_of, suggestion
from speechmarker.files import read_text

Row = dict[str, object]

AUDIO = {".wav", ".flac", ".mp3", ".m4a", ".aac", ".ogg", ".opus", ".wma", ".aif", ".aiff", ".mp4", ".mov", ".webm"}
TRANSCRIPTS = {".cha", ".cex", ".textgrid", ".eaf", ".json", ".srt", ".vtt", ".txt", ".lab"}


@dataclass
class Places:
    """A layout's files and folders by name, each from `root` and in any letter case."""

    root: Path
    usual: Mapping[str, str]
    given: Mapping[str, Path]

    def find(self, name: str, *below: str) -> Path | None:
        path = self.root
        for part in (*Path(self.given.get(name, self.usual[name])).expanduser().parts, *below):
            alike = (
                (each for each in path.iterdir() if each.name.casefold() == part.casefold()) if path.is_dir() else ()
            )
            path = path / part if (path / part).exists() else next(iter(alike), path / part)
        return path if path.exists() else None

    def need(self, name: str, *below: str) -> Path:
        if found := self.find(name, *below):
            return found
        wanted = Path(self.given.get(name, self.usual[name]), *below)
        raise InputError(
            f"{self.root}: has no {wanted}. Correct corpus.root, or give its place as corpus.paths.{name}."
        )

    def optional(self, name: str) -> Path | None:
        return self.need(name) if name in self.given else self.find(name)


def files_in(folder: Path | None, suffixes: set[str]) -> dict[str, Path]:
    """By stem, without the hidden files that systems leave behind."""
    found: dict[str, Path] = {}
    for file in sorted(folder.iterdir()) if folder and folder.is_dir() else ():
        if file.suffix.lower() in suffixes and not file.name.startswith("."):
            if file.stem in found:
                raise InputError(f"{file}: has the same name as {found[file.stem].name}. Move one away.")
            found[file.stem] = file.absolute()
    return found


def _by_id(path: Path, key: str, columns: Mapping[str, str]) -> dict[str, Row]:
    """Each row of a table of metadata, with `columns` renamed. Those that the table lacks are left empty."""
    sheet = read_sheet(path, [key, *columns.values()])
    if not sheet.find(key):
        raise InputError(f"{path}: has no column '{key}'. {suggestion(key, sheet.cells)}")
    cells = {name: sheet.text(sheet.find(column)) for name, column in columns.items()}
    return {
        name: {each: cells[each][index] for each in cells} for index, name in enumerate(sheet.text(sheet.find(key)))
    }


def _adress(places: Places) -> Iterator[Row]:
    described = {"age": "age", "sex": "gender", "mmse": "mmse"}

    def rows(audio: Path, transcripts: Path, about: Mapping[str, Row], **same: object) -> Iterator[Row]:
        sounds, words = files_in(audio, AUDIO), files_in(transcripts, {".cha"})
        for name in sorted(sounds | words):
            row = {
                "speaker": name,
                "audio": sounds.get(name),
                "transcript": words.get(name),
                **about.get(name, {}),
                **same,
            }
            # The test set's files code sex as 0 and 1.
            yield row | {"sex": {"0": "male", "1": "female"}.get(str(row.get("sex")), row.get("sex"))}

    for folder, label in (("cc", "control"), ("cd", "AD")):
        about = _by_id(places.need(f"{folder}_metadata"), "ID", described)
        yield from rows(
            places.need("train_audio", folder),
            places.need("train_transcripts", folder),
            about,
            label=label,
            split="train",
        )
    if audio := places.optional("test_audio"):
        about = _by_id(
            places.optional("test_labels") or places.need("test_metadata"), "ID", described | {"label": "Label"}
        )
        for row in about.values():
            row["label"] = {"0": "control", "1": "AD"}.get(str(row["label"]), row["label"])
        yield from rows(audio, places.need("test_transcripts"), about, split="test")


def _adresso(places: Places) -> Iterator[Row]:
    scores = _by_id(places.need("scores"), "adressfname", {"mmse": "mmse"})
    for folder, label in (("ad", "AD"), ("cn", "control")):
        turns = files_in(places.need("segmentation", folder), {".csv"})
        for name, audio in files_in(places.need("audio", folder), AUDIO).items():
            yield {
                "speaker": name,
                "label": label,
                "audio": audio,
                "segmentation": turns.get(name),
                **scores.get(name, {}),
            }


def _ad2021(places: Places) -> Iterator[Row]:
    def row(audio: Path, label: str, split: str) -> Row:
        if not (parts := re.search(r"(?:^|_)([FM])_(\d+)_\d+$", audio.stem, re.I)):
            raise InputError(f"{audio}: is not named as in F_030807_001.wav. Rename it, or move it away.")
        return {"speaker": parts[2], "label": label, "sex": parts[1].upper(), "audio": audio, "split": split}

    labels = {"1": "AD", "2": "MCI", "3": "HC"}
    for label in labels.values():
        yield from (row(audio, label, "train") for audio in files_in(places.need("train", label), AUDIO).values())
    answers = {}
    if file := places.optional("answers"):
        for number, line in enumerate(read_text(file, 10).splitlines(), 1):
            if match := re.fullmatch(r"\s*(\S+?)(?:\.wav)?[\s,;]+([123])\s*", line, re.I):
                answers[match[1]] = labels[match[2]]
            elif line.strip() and number > 1:
                raise InputError(f"{file}, line {number}: write it as a file's name and then 1, 2 or 3.")
    for name, audio in files_in(places.optional("test"), AUDIO).items():
        yield row(audio, answers.get(name, ""), "test")


def _folders(places: Places) -> Iterator[Row]:
    for top in sorted(
        each for each in places.root.iterdir() if each.is_dir() and not each.name.startswith((".", "__"))
    ):
        for folder in (top, *sorted(each for each in top.rglob("*") if each.is_dir())):
            sounds, words = files_in(folder, AUDIO), files_in(folder, TRANSCRIPTS)
            # Beside audio, a text with no audio of its name is a note, and not a recording.
            for name in sounds or words:
                yield {"label": top.name, "audio": sounds.get(name), "transcript": words.get(name)}


LAYOUTS: dict[str, tuple[Callable[[Places], Iterator[Row]], dict[str, str]]] = {
    "adress": (
        _adress,
        {
            "train_audio": "train/Full_wave_enhanced_audio",
            "train_transcripts": "train/transcription",
            "cc_metadata": "train/cc_meta_data.txt",
            "cd_metadata": "train/cd_meta_data.txt",
            "test_audio": "test/Full_wave_enhanced_audio",
            "test_transcripts": "test/transcription",
            "test_metadata": "test/meta_data.txt",
            "test_labels": "test/meta_data_test.txt",
        },
    ),
    "adresso": (
        _adresso,
        {
            "audio": "diagnosis/train/audio",
            "segmentation": "diagnosis/train/segmentation",
            "scores": "diagnosis/train/adresso-train-mmse-scores.csv",
        },
    ),
    "ad2021": (_ad2021, {"train": "train", "test": "test", "answers": "answer.txt"}),
    "folders": (_folders, {}),
}


def read_layout(name: str, root: Path, paths: Mapping[str, Path]) -> Sheet:
    read, usual = LAYOUTS[name]
    Problems(
        f"corpus.paths: `{name}` has no '{key}'. {suggestion(key, usual)}" for key in paths if key not in usual
    ).raise_if_any()
    if not root.is_dir():
        raise InputError(f"corpus.root: there is no folder {root}. Give the place of the corpus.")
    rows = list(read(Places(root, usual, paths)))
    if not rows:
        raise InputError(
            f"{root}: holds no recordings in the layout `{name}`, but has {some_of(root.iterdir(), 5) or 'nothing'}. "
            "Correct corpus.root, or list the recordings in a spreadsheet and name that as corpus.recordings."
        )
    columns = dict.fromkeys(column for row in rows for column in row)
    places = [str(row.get("audio") or row.get("transcript")) for row in rows]
    cells = {column: [str(row.get(column) or "") for row in rows] for column in columns}
    return Sheet(root, cells, list(range(1, len(rows) + 1)), row_places=places)
