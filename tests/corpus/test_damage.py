"""A damaged table, segmentation or config is read, or refused with a message. Nothing else is ever raised."""

import os
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from speechmarker import InputError
from speechmarker.config import Corpus
from speechmarker.config_file import read_settings, validate
from speechmarker.corpus.feature_table import read_feature_table
from speechmarker.corpus.manifest import read_manifest
from speechmarker.corpus.segmentation import read_segmentation
from speechmarker.errors import Problems


def manifest(path, kind="recordings"):
    found = read_manifest(corpus := Corpus(**{kind: path}), problems := Problems())
    problems.raise_if_any()
    return read_feature_table(corpus, found) if corpus.table else found.rows


READERS = {
    "m.csv": (
        manifest,
        "speaker,label,age,text,start,end,channel,split\na,AD,71.5,hi,0,2,1,train\nb,HC,60,so,1,3,2,test\n",
    ),
    "t.csv": (lambda path: manifest(path, "table"), 'speaker;label;f;g\na;AD;1,5;2\nb;HC;"2,25";NA\nc;HC;3;1.200,5\n'),
    "s.csv": (lambda path: read_segmentation(path, None), "speaker,begin,end\nINV,0,1500\nPAR,1600,9000\n"),
    "s.rttm": (
        lambda path: read_segmentation(path, None),
        "SPEAKER a 1 0.5 1.5 <NA> <NA> PAR\nSPEAKER a 1 2 1 x x INV\n",
    ),
    "c.yaml": (
        lambda path: validate(read_settings(path), path).model_dump_json(),
        "corpus: {table: t.csv, only: {a: [1]}, speaker_pattern: (a)}\nfeatures: [pause, {name: bert, layer: 2}]\n"
        "selection:\n  rankers: [auto, {method: ddr}]\n  sizes: 5, 10\nanalyses: {b: {evaluation: {folds: 3}}}\n"
        "thesis: {quick: true}\n",
    ),
}
PIECES = [*",;\t\n\"' .:-[]{}&*!?|#09eé老\0", "inf", "nan", "1e999", "null", "speaker", "label", "\n\n"]


@settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 300)))
@given(st.sampled_from(sorted(READERS)), st.data())
def test_damage_never_raises_anything_but_an_input_error(tmp_path_factory, name, data):
    read, text = READERS[name]
    (path := tmp_path_factory.getbasetemp() / name).write_text(text)
    assert len(read(path))
    for _ in range(data.draw(st.integers(1, 4))):
        at, added = data.draw(st.integers(0, len(text))), data.draw(st.lists(st.sampled_from(PIECES), max_size=2))
        text = text[:at] + "".join(added) + text[at + data.draw(st.integers(0, 7)) :]
    path.write_text(text)
    with suppress(InputError):
        assert read(path) is not None
