"""Stores the user's own table as a feature set."""

from importlib.metadata import version

import numpy as np

from speechmarker.config import TABLE
from speechmarker.corpus.feature_table import read_feature_table
from speechmarker.storage import write_parquet
from speechmarker.workflow import paths
from speechmarker.workflow.study import Study


def run(study: Study) -> None:
    table = read_feature_table(study.config.corpus, study.manifest, study.config.reserved_columns)
    infinite = np.isinf(table)
    table = table.mask(infinite)
    write_parquet(
        paths.at(paths.FEATURES, name=TABLE),
        table.reset_index(),
        feature_set=TABLE,
        speechmarker=version("speechmarker"),
        columns={name: ["", ""] for name in table},
        unmeasured=dict.fromkeys(table.index[table.isna().all(axis=1)], "the table has no values for it"),
        infinite={name: list(table.columns[row]) for name, row in infinite[infinite.any(axis=1)].iterrows()},
    )
