"""Writing the exhibits as files, and as one page beside the published figures."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from textwrap import fill
from typing import NamedTuple

import pandas as pd

from speechmarker.files import write_bytes, write_text
from speechmarker.report.drawing import house_style, rendered
from speechmarker.report.page import templates
from speechmarker.storage import write_csv, write_latex
from speechmarker.thesis.exhibit import Exhibit, title_of
from speechmarker.thesis.scoring import KEY

_COMPARED = [*KEY, "value", "std", "published", "published_std", "difference", "note"]
_ROWS_SHOWN = 50


class Missing(NamedTuple):
    what: str
    why: str


def write_exhibits(folder: Path, exhibits: Iterable[Exhibit], missing: Sequence[Missing]) -> None:
    """`exhibits` is consumed here, so that its figures are drawn in the house style."""
    images, compared = {}, [pd.DataFrame(columns=_COMPARED)]
    with house_style():
        ordered = sorted(exhibits, key=_place)
        for exhibit in ordered:
            if exhibit.table is not None:
                write_csv(folder / f"{exhibit.name}.csv", exhibit.table, digits=4)
                write_latex(folder / f"{exhibit.name}.tex", exhibit.table.head(_ROWS_SHOWN))
            if exhibit.results is not None:
                compared.append(exhibit.results[_COMPARED])
            if exhibit.figure:
                if exhibit.note:
                    width = int(16 * exhibit.figure.get_figwidth())
                    exhibit.figure.supxlabel(fill(exhibit.note, width), fontsize=7, color="#c0392b")
                images[exhibit.name] = rendered(exhibit.figure)
                for suffix, image in images[exhibit.name].items():
                    write_bytes(folder / f"{exhibit.name}.{suffix}", image)
    write_csv(folder / "comparison.csv", pd.concat(compared[1:] or compared), digits=4)
    environment = templates("speechmarker.thesis")
    environment.filters |= {"title_of": title_of, "cell": _cell}
    environment.tests["known"] = pd.notna
    page = environment.get_template("thesis.html.jinja")
    write_text(folder / "index.html", page.render(exhibits=ordered, images=images, missing=missing, most=_ROWS_SHOWN))


def _place(exhibit: Exhibit) -> tuple:
    kind, *rest = exhibit.name.split("_")
    numbers = [int(part) for part in rest if part.isdigit()]
    return kind == "chung", numbers[0], kind == "figure", numbers


def _cell(value: object) -> str:
    return "" if pd.isna(value) else f"{value:.3f}" if isinstance(value, float) else str(value)
