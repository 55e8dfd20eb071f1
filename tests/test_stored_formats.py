"""Files of each released format version must open whole in every later release."""

import numpy as np
import pandas as pd
import pytest
from sounds import CHECKOUT

from speechmarker import InputError
from speechmarker.predict import Predictor
from speechmarker.storage import read_parquet

STORED = CHECKOUT / "tests" / "stored" / "1"


def test_a_feature_file():
    table, about = read_parquet(STORED / "cpps.parquet")
    assert table.shape == (80, 4)
    assert list(about["columns"]) == list(table.columns[1:])
    assert about["options"] == {"highest_pitch": 330}


def test_a_model_gives_the_scores_that_it_gave():
    expected = pd.read_csv(STORED / "rows.csv")
    predictions = list(Predictor.load(STORED).predict({}, STORED / "rows.csv", {"age": 70}))
    found = pd.DataFrame(each.scores for each in predictions)
    np.testing.assert_allclose(found, expected[found.columns])
    assert list(found.columns[:3]) == ["score_a", "score_b", "score_c"]


@pytest.mark.parametrize(("text", "message"), [('{"format_version": 99}', "Upgrade"), ('{"form', "not a whole model")])
def test_a_newer_or_broken_model_is_refused(tmp_path, text, message):
    (tmp_path / "model.json").write_text(text)
    with pytest.raises(InputError, match=message):
        Predictor.load(tmp_path)
