"""The groups that a score is broken down by."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

_MOST_GROUPS = 12


def subgroups(values: pd.Series) -> Iterator[tuple[str, np.ndarray]]:
    """Each group's name and rows: the values themselves if they are few, or else three bands of a number."""
    if pd.api.types.is_numeric_dtype(values) and values.nunique() > 4:
        bands = pd.qcut(values, 3, labels=False, duplicates="drop")
        values = values.groupby(bands).transform(lambda band: f"{band.min():g} to {band.max():g}")
    elif pd.api.types.is_numeric_dtype(values):
        values = values.map("{:g}".format, na_action="ignore")
    names = sorted(values.replace("", None).dropna().unique(), key=lambda name: (len(name) * name[0].isdigit(), name))
    if 1 < len(names) <= _MOST_GROUPS:
        yield from ((name, (values == name).to_numpy()) for name in names)
