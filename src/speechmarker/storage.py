"""The files that we write: versioned Parquet, spreadsheet-safe CSV, and the store of finished work."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from speechmarker.errors import InputError
from speechmarker.files import atomic, write_text
from speechmarker.fingerprint import content_digest, digest, stamp

FORMAT_VERSION = 1
_METADATA_KEY = b"speechmarker"


def write_parquet(path: Path, frame: pd.DataFrame, **metadata: Any) -> None:
    """NaN is stored as null. `metadata` is kept as JSON under the file's key `speechmarker`."""
    table = pa.table({str(name): pa.array(column, from_pandas=True) for name, column in frame.items()})
    record = json.dumps({"format_version": FORMAT_VERSION, **metadata}, default=str)
    with atomic(path) as partial:
        pq.write_table(table.replace_schema_metadata({_METADATA_KEY: record}), partial, store_schema=True)


def read_parquet(path: Path) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A file that `write_parquet` wrote, and its metadata."""
    table = pq.ParquetFile(path).read()
    metadata = json.loads((table.schema.metadata or {}).get(_METADATA_KEY, "{}"))
    version = metadata.pop("format_version", None)
    if version is None:
        raise InputError(f"{path}: was not written by speechmarker. Move it away, and run again.")
    if version > FORMAT_VERSION:
        raise InputError(f"{path}: has format version {version}, from a newer speechmarker. Upgrade to read it.")
    return table.to_pandas(), metadata


def to_csv(frame: pd.DataFrame, digits: int | None = None) -> str:
    """CSV in which text that a spreadsheet would run as a formula has an apostrophe put before it."""

    def as_text(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell

    form = f"%.{digits}g" if digits else None
    safe = frame.apply(lambda column: column if pd.api.types.is_numeric_dtype(column) else column.map(as_text))
    return safe.rename(columns=as_text).to_csv(index=False, lineterminator="\n", float_format=form)


def write_csv(path: Path, frame: pd.DataFrame, digits: int | None = None) -> None:
    text = to_csv(frame, digits)
    with atomic(path) as partial:
        # Excel reads a file as UTF-8 only if it is marked, and plain ASCII needs no mark.
        partial.write_text(text, encoding="utf-8" if text.isascii() else "utf-8-sig", newline="")


def write_latex(path: Path, frame: pd.DataFrame) -> None:
    """A `tabular` for the booktabs package, with all text escaped."""
    style = frame.reset_index(drop=True).style.hide().format(escape="latex", na_rep="–", precision=3)
    write_text(path, style.format_index(escape="latex", axis=1).to_latex(hrules=True))


class Store:
    """Small results by the digest of all that shaped them. It outlives the workflow's own outputs."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def get(self, key: str) -> dict[str, np.ndarray] | None:
        try:
            with self._path(key).open("rb") as file, np.load(file) as arrays:
                return dict(arrays)
        except FileNotFoundError, EOFError, ValueError, zipfile.BadZipFile:
            return None

    def put(self, key: str, **arrays: Any) -> None:
        with atomic(self._path(key)) as partial, partial.open("wb") as file:
            np.savez(file, **arrays)

    def file_digest(self, path: Path) -> str:
        """The digest of a file's content. It is remembered, since a corpus can be hundreds of gigabytes."""
        try:
            key = digest(path.resolve(), stamp(path))
            if known := self.get(key):
                return str(known["digest"])
            content = content_digest(path)
        except OSError as error:
            raise InputError(f"{path}: cannot be read ({error.strerror}).") from None
        self.put(key, digest=content)
        return content

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.npz"
