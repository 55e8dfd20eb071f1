import pytest

from speechmarker import InputError
from speechmarker.config import Corpus
from speechmarker.corpus.manifest import read_manifest
from speechmarker.errors import Problems


def manifest_of(folder, labels, ages=None, **corpus):
    rows = [f"s{n};{label};{ages[n] if ages else 70};hello" for n, label in enumerate(labels)]
    (path := folder / "m.csv").write_text("\n".join(["speaker;label;age;text", *rows]))
    manifest = read_manifest(Corpus(recordings=path, **corpus), problems := Problems())
    problems.raise_if_any()
    return manifest


def test_spellings_of_one_class(tmp_path):
    assert set(manifest_of(tmp_path, ["AD", "AD", "ＡＤ", "AD.", "HC"]).rows["label"]) == {"AD", "HC"}


def test_few_numbers_are_classes_and_many_a_measure(tmp_path):
    assert manifest_of(tmp_path, ["0", "0,5", "1"]).values is None
    assert list(manifest_of(tmp_path, ["0", "0,5", "1"], target_type="numeric").values) == [0, 0.5, 1]
    assert manifest_of(tmp_path, range(12)).values.sum() == 66


def test_a_stray_word_among_numbers_is_named(tmp_path):
    with pytest.raises(InputError, match="row 14: 'refused' in column 'label' is not a number"):
        manifest_of(tmp_path, [*range(12), "refused"])
    with pytest.raises(InputError, match=r"row 7: '90\+' in column 'age'"):
        manifest_of(tmp_path, "ababab", [61, 62, 73, 74, 85, "90+"])
