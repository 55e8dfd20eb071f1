import numpy as np
import pandas as pd
import pytest

from speechmarker import InputError, storage
from speechmarker.files import atomic


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "a.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic(path) as partial:
        partial.write_text("half")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a.txt", "old")]


def test_a_damaged_entry_in_the_store_counts_as_absent(tmp_path):
    store = storage.Store(tmp_path)
    store.put("abc", values=np.arange(100))
    assert store.get("abc")["values"].sum() == 4950
    entry = next(tmp_path.rglob("*.npz"))
    for length in (100, 0):
        entry.write_bytes(entry.read_bytes()[:length])
        assert store.get("abc") is None


def test_a_file_from_a_newer_release_is_refused(tmp_path):
    storage.write_parquet(tmp_path / "a.parquet", pd.DataFrame({"x": [1]}), format_version=storage.FORMAT_VERSION + 1)
    with pytest.raises(InputError, match="newer speechmarker"):
        storage.read_parquet(tmp_path / "a.parquet")


def test_text_that_looks_like_a_formula_stays_text_and_numbers_stay_numbers():
    frame = pd.DataFrame({"=name": ["=1+1", "-x", "007"], "value": [-1.5, 2, np.nan]})
    assert storage.to_csv(frame) == "'=name,value\n'=1+1,-1.5\n'-x,2.0\n007,\n"
