"""Reading users' text, and writing files so that a killed job never leaves half of one."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import chardet

from speechmarker.errors import InputError

ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030", "big5hkscs")


def check_readable(path: Path, most_megabytes: int) -> None:
    try:
        size = path.stat().st_size
    except OSError as error:
        raise InputError(f"{path}: cannot be opened ({error.strerror}). Correct the path.") from None
    if not path.is_file():
        raise InputError(f"{path}: is not a file. Correct the path.")
    if size > most_megabytes * 2**20:
        raise InputError(f"{path}: is {size / 2**20:,.0f} MB, and the limit is {most_megabytes} MB. Split it.")


def check_output(path: Path | None, *suffixes: str) -> None:
    """So that a long job does not end at a file that cannot be written."""
    if not path:
        return
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the output's name must end in {' or '.join(suffixes)}.")
    nearest = next(folder for folder in path.absolute().parents if folder.exists())
    if path.is_dir() or not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{path}: cannot be written. Name a file in a folder of your own.")


def read_text(path: Path, most_megabytes: int) -> str:
    """The file's text, with `\\n` for every kind of line end."""
    check_readable(path, most_megabytes)
    try:
        # CHAT's time bullets are a control character, which would make the file look binary.
        data = path.read_bytes().replace(b"\x15", b" ")
        found = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1, compat_names=False)
        return path.read_text(found["encoding"] or "utf-8")
    except UnicodeError:
        raise InputError(f"{path}: is not text in a known encoding. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from None


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A temporary path to write, which takes the place of `path` once the block has finished."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as partial:
        partial.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())
