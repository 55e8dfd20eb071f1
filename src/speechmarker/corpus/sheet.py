"""A table that a user saved: its columns found by name, and its cells as text or as numbers."""

import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from speechmarker.corpus.numbers import MISSING, evident_marks, readings
from speechmarker.errors import InputError, some_of

_SWAPPED_MARKS = str.maketrans(".,", ",.")


def name_key(name: str) -> str:
    """Equal for names that differ only in letter case or spacing."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip()).casefold()


def cell_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if cell is None or cell != cell:
        return ""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


@dataclass
class Sheet:
    """`cells` holds each column: text, or what a workbook stored. `row_numbers` are as the user sees them.

    Rows that were found as files, and never typed, have `row_places` to name them by.
    """

    path: Path
    cells: dict[str, Any]
    row_numbers: list[int]
    separator: str = ""
    decimal: str | None = None
    row_places: list[str] | None = None
    _names: dict[str, list[str]] = field(init=False)

    def __post_init__(self) -> None:
        self._names = defaultdict(list)
        for name in self.cells:
            self._names[name_key(name)].append(name)

    def find(self, name: str) -> str | None:
        """The column's name as the file spells it."""
        if name in self.cells:
            return name
        alike = self._names.get(name_key(name), [])
        if len(alike) > 1:
            raise InputError(f"{self.path}: the columns {some_of(alike)} could each be '{name}'. Rename one.")
        return alike[0] if alike else None

    def place(self, index: int) -> str:
        return self.row_places[index] if self.row_places else f"{self.path}, row {self.row_numbers[index]}"

    def text(self, column: str | None) -> list[str]:
        """Empty strings if there is no such column."""
        return [cell_text(cell) for cell in self.cells[column]] if column else [""] * len(self.row_numbers)

    def numbers(self, column: str) -> np.ndarray:
        """NaN where a cell is empty or says that it is missing."""
        cells = self.cells[column]
        if isinstance(cells, np.ndarray):
            return cells.astype(float)
        # Most columns are plain numbers with perhaps a gap, which need no look at each cell.
        if self._usual_mark == ".":
            with suppress(ValueError, TypeError):
                return np.array(cells, dtype=float)
        if self._usual_mark:
            with suppress(ValueError, AttributeError):
                swaps = _SWAPPED_MARKS if self._usual_mark == "," else {}
                plain = ["nan" if cell.casefold() in MISSING else cell.translate(swaps) for cell in cells]
                return np.array(plain, dtype=float)
        typed = [cell for cell in cells if isinstance(cell, str)]
        marks = {self.decimal} if self.decimal else evident_marks(typed) or self._marks
        return np.array([self._number(column, index, marks) for index in range(len(cells))], dtype=float)

    def _number(self, column: str, index: int, marks: set[str]) -> float:
        cell = self.cells[column][index]
        if isinstance(cell, int | float):
            return cell
        values = readings(cell_text(cell))
        if not values:
            raise InputError(f"{self.place(index)}: '{cell_text(cell)[:40]}' in column '{column}' is not a number.")
        if len(values) == 1 or not abs(values["."] - values[","]) > 0:
            return next(iter(values.values()))
        if len(marks) == 1:
            return values[next(iter(marks))]
        if not marks and "," not in cell and self.separator != ";":
            return values["."]
        raise InputError(
            f"{self.place(index)}: '{cell}' in column '{column}' could be {values['.']:g} or {values[',']:g}. "
            "Set corpus.decimal to '.' or ',' in the config."
        )

    @cached_property
    def _marks(self) -> set[str]:
        if self.separator:
            return set().union(*map(evident_marks, self.cells.values()))
        columns = (cells for cells in self.cells.values() if not isinstance(cells, np.ndarray))
        return evident_marks(cell for cell in chain.from_iterable(columns) if isinstance(cell, str))

    @cached_property
    def _usual_mark(self) -> str | None:
        """The decimal mark of the whole sheet, if there is no doubt about it."""
        if self.decimal or len(self._marks) == 1:
            return self.decimal or next(iter(self._marks))
        return "." if not self._marks and self.separator != ";" else None
