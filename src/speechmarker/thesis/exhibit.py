"""A table or figure under its number in the thesis, and results laid out as a table beside the published ones."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from speechmarker.thesis.scoring import KEY


@dataclass
class Exhibit:
    """`results` has the columns of `KEY`, `value`, `std` and `note`. `rows` names those that head the table's rows."""

    name: str
    caption: str
    table: pd.DataFrame | None = None
    figure: Figure | None = None
    note: str = ""
    results: pd.DataFrame | None = None
    rows: Sequence[str] = ()
    cells: dict[tuple, dict] = field(default_factory=dict)

    @classmethod
    def of_results(
        cls, name: str, caption: str, results: pd.DataFrame, rows: Sequence[str], columns: str, *, compare: bool = True
    ) -> Exhibit:
        results = results.assign(exhibit=name).merge(published()[: None if compare else 0], "left", KEY)
        results["difference"] = results["value"] - results["published"]
        lines = []
        for _, own in results.groupby(list(rows), sort=False):
            line = own.iloc[0][list(rows)].to_dict()
            for cell in own.to_dict("records"):
                line |= {str(cell[columns]): cell["value"], f"{cell[columns]} sd": cell["std"]}
            lines.append(line | {"note": notes_by(own[columns], own["note"])})
        table = pd.DataFrame(lines)
        table = table[[*(name for name in table if name != "note" and table[name].notna().any()), "note"]]
        cells = {(*(cell[key] for key in rows), str(cell[columns])): cell for cell in results.to_dict("records")}
        return cls(name, caption, table, results=results, rows=rows, cells=cells)

    @property
    def shown_columns(self) -> list[str]:
        """On the page, a result's spread shares its cell, and the notes stand once above the table."""
        names = [] if self.table is None else list(self.table)
        return [name for name in names if name != "note" and not (self.cells and name.endswith(" sd"))]

    @property
    def shown_note(self) -> str:
        if self.note or self.table is None or "note" not in self.table:
            return self.note
        return notes_by(self.table["method" if "method" in self.table else self.table.columns[0]], self.table["note"])

    def result_at(self, row: Mapping[str, object], column: str) -> dict | None:
        return self.cells.get((*(row[key] for key in self.rows), column))


def title_of(name: str) -> str:
    """As in Table 5.3, for `table_5_3`."""
    return re.sub(r"(?<=\d) (?=\d)", ".", name.replace("_", " ")).capitalize()


def joined(notes: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(filter(None, notes)))


def notes_by(names: Iterable[object], notes: Iterable[str]) -> str:
    """Each remark once, with the names that it is about unless that is all of them."""
    about: dict[str, dict[str, None]] = {}
    everyone = set()
    for name, note in zip(map(str, names), notes, strict=True):
        everyone.add(name)
        for remark in filter(None, note.split("; ")):
            about.setdefault(remark, {})[name] = None
    return joined(remark if own.keys() == everyone else f"{remark} ({', '.join(own)})" for remark, own in about.items())


@cache
def published() -> pd.DataFrame:
    """The figures of Ke (2024), as `published` and `published_std`."""
    wide = pd.read_csv(Path(__file__).with_name("published.csv"), dtype={"size": int})
    long = wide.melt(KEY[:-1], var_name="metric", value_name="cell").dropna(subset="cell")
    numbers = long.pop("cell").astype(str).str.partition("±")[[0, 2]].replace("", np.nan).astype(float)
    return long.assign(published=numbers[0], published_std=numbers[2])
