import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from speechmarker import InputError
from speechmarker.config import Corpus
from speechmarker.corpus.feature_table import read_feature_table
from speechmarker.corpus.manifest import check_class_sizes, read_manifest
from speechmarker.corpus.segmentation import read_segmentation
from speechmarker.corpus.sheet_files import read_sheet
from speechmarker.errors import Problems

ROWS = [
    ["speaker", "label", "age", "text", "jitter"],
    ["007", "AD", "71.5", "the café, shut; again", "0.25"],
    ["7", "HC", "", 'she said "no"', "1234.5"],
    ["NA", "AD", "80", "it’s raining", "-3e-05"],
]


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def as_csv(rows, separator=",", end="\n"):
    csv.writer(buffer := io.StringIO(), delimiter=separator, lineterminator=end).writerows(rows)
    return buffer.getvalue()


def load(content, kind="recordings", files=(), **settings):
    for name in files:
        Path(name).parent.mkdir(exist_ok=True, parents=True)
        Path(name).touch()
    if content is not None:
        Path("m.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    corpus, problems = Corpus(**{kind: "m.csv", **settings}), Problems()
    with problems.collect():
        manifest = read_manifest(corpus, problems)
    problems.raise_if_any()
    return read_feature_table(corpus, manifest) if corpus.table else manifest


def decimal_commas(rows):
    return [[cell.replace(".", ",") for cell in row] for row in rows]


SAVED = {
    "clean": as_csv(ROWS),
    "excel in europe": as_csv(decimal_commas(ROWS), ";", "\r\n").encode("cp1252"),
    "quoted decimal commas": as_csv(decimal_commas(ROWS)),
    "unicode text": as_csv(ROWS, "\t", "\r\n").encode("utf-16"),
    "byte-order mark": as_csv(ROWS).encode("utf-8-sig"),
    "old mac line ends": as_csv(ROWS, end="\r"),
    "title and gaps": "sep=;\nMemory clinic, 2026\n\n" + as_csv([ROWS[0], [""] * 5, *ROWS[1:], []], ";"),
    "letter case": as_csv([[" Speaker", "LABEL ", "Age", "Text", "jitter"], *ROWS[1:3], ["NA", "ad ", *ROWS[3][2:]]]),
    "reordered": as_csv([row[::-1] for row in [ROWS[0], *ROWS[:0:-1]]]),
    "two files joined": as_csv([*ROWS[:2], ROWS[0], *ROWS[2:]]),
    "empty columns": as_csv([["", *row, "", ""] for row in ROWS]),
}


def assert_is_the_clean_result(manifest):
    assert manifest.rows[["speaker", "label"]].to_numpy().tolist() == [row[:2] for row in ROWS[1:]]
    np.testing.assert_array_equal(manifest.covariates["age"], [71.5, np.nan, 80])
    assert [source.text for source in manifest.sources.values()] == [row[3] for row in ROWS[1:]]


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_one(form):
    assert_is_the_clean_result(load(SAVED[form]))
    assert load(SAVED[form], "table").to_dict("list") == {"jitter": [0.25, 1234.5, -3e-05]}


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_workbooks_and_parquet(suffix):
    frame = pd.DataFrame(ROWS[1:], columns=ROWS[0]).assign(age=[71.5, None, 80], jitter=[0.25, 1234.5, -3e-05])
    frame.to_parquet("m.parquet")
    with pd.ExcelWriter("m.xlsx") as workbook:
        pd.DataFrame({"About": ["notes"]}).to_excel(workbook, sheet_name="Read me", index=False)
        frame.to_excel(workbook, sheet_name="Data", index=False, startrow=2, startcol=1)
    assert_is_the_clean_result(load(None, recordings=f"m.{suffix}"))
    assert list(load(None, "table", table=f"m.{suffix}")["jitter"]) == [0.25, 1234.5, -3e-05]


@pytest.mark.parametrize(
    ("encoding", "text"), [("gbk", "他们在厨房里洗碗，水流出来了"), ("big5", "他們在廚房裡洗碗，水流出來了")]
)
def test_chinese_encodings(encoding, text):
    assert load(f"speaker,label,text\nS1,AD,{text}\n".encode(encoding)).sources["S1"].text == text


@given(st.lists(st.floats(-1e7, 1e7).map(lambda x: round(x, 2)), min_size=1), st.sampled_from([",.", ".,", " ,"]))
def test_numbers_survive_any_convention(numbers, marks):
    cells = [f"{number:,.2f}".translate(str.maketrans(",.", marks)) for number in numbers]
    Path("n.csv").write_text(as_csv([["speaker", "x"], *(["s", cell] for cell in cells)], ";"))
    assert list(read_sheet(Path("n.csv"), ["speaker"]).numbers("x")) == numbers


def test_an_ambiguous_number_is_not_guessed():
    content = "speaker;label;f0\na;AD;1,234\nb;HC;2,345\n"
    with pytest.raises(InputError, match=r"row 2: '1,234' in column 'f0' could be 1234 or 1.234. Set corpus.decimal"):
        load(content, "table")
    assert list(load(content, "table", decimal=",")["f0"]) == [1.234, 2.345]


def test_recordings_are_named_by_stem_then_folder_or_segment():
    content = "speaker,label,audio,start,end\na,1,x/one.wav\nb,1,x/two.wav\nc,0,y\\two.wav\n"
    content += "d,0,long.wav,0,5\nd,0,long.wav,5.5,9\n"
    manifest = load(content, files=["x/one.wav", "x/two.wav", "y/two.wav", "long.wav"])
    assert list(manifest.rows.index) == ["long@0-5", "long@5.5-9", "one", "x/two", "y/two"]
    assert manifest.positive == "1"


def test_a_recording_column_that_repeats_is_a_take_number():
    table = load(
        "ID,Recording,Status,f\na,1,0,.1\na,2,0,.2\nb,1,1,.3\n", "table", columns={"speaker": "id"}, target="status"
    )
    assert table["f"].to_dict() == {"a_1": 0.1, "a_2": 0.2, "b_1": 0.3}


def test_the_speaker_may_come_from_a_pattern_or_be_the_row():
    content, files = "label,audio\nAD,p1_a.wav\nAD,p1_b.wav\nHC,p2_a.wav\n", ["p1_a.wav", "p1_b.wav", "p2_a.wav"]
    assert list(load(content, files=files, speaker_pattern=r"(p\d+)_").rows["speaker"]) == ["p1", "p1", "p2"]
    assert load(content, one_row_per_speaker=True).rows["speaker"].is_unique
    with pytest.raises(InputError, match="does not say who is who"):
        load(content)


def test_all_problems_are_listed_at_once_with_their_rows():
    content = (
        "speaker,label,audio,split,start,end,excluded\n"
        "a,AD,a.WAV,train,,\na,AD,b.wav,test,,\nb,,b.wav,train,9,3\n,HC,c.wav,dev,,\nB,HC,c.wav,train,,\n"
    )
    with pytest.raises(InputError) as raised:
        load(content, files=["a.wav", "b.wav", "c.wav"], positive="ADD", covariates=["educaton"])
    expected = [
        "has no column 'educaton'",
        "is the column 'excluded' meant as 'exclude'",
        "m.csv, row 2: there is no file a.WAV. Did you mean 'a.wav'?",
        "row 4: start is 9.0 and end is 3.0",
        "row 5: has no speaker",
        "'b' and 'B' differ only in letter case",
        "row 5: split is 'dev'",
        "row 4: has no label",
        "'a' is in both train and test",
        "Did you mean 'AD'?",
    ]
    assert len(raised.value.problems) == len(expected)
    assert all(part in problem for part, problem in zip(expected, raised.value.problems, strict=True))


def test_excluded_rows_and_unlabelled_test_rows_are_no_problem():
    manifest = load(
        "speaker,label,audio,split,exclude\na,AD,a.wav,,no\nb,,gone.wav,,withdrew\nc,,c.wav,Test,\n",
        files=["a.wav", "c.wav"],
    )
    assert manifest.included["split"].to_dict() == {"a": "train", "c": "test"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no rows of data"),
        ("speaker,label,text\na,AD,well, yes\n", "row 2: has 4 cells"),
        ('speaker,label,text\na,AD,"well\nb,HC,yes\n', "row 2: a quotation mark"),
        ("speaker,label,label,text\na,AD,HC,x\n", "'label' 2 times"),
        ("speaker,diagnosis,text\na,AD,x\n", "no column 'label', which is corpus.target"),
        ("recording,speaker,label,text\nr,a,AD,x\nr,a,AD,y\n", "row 3: the recording 'r' is also in row 2"),
    ],
)
def test_faulty_files_are_explained(content, message):
    with pytest.raises(InputError, match=message):
        load(content)


def test_a_class_needs_as_many_speakers_as_folds():
    manifest = load("speaker,label,text\na,AD,x\na,AD,y\nb,HC,x\nc,HC,x\n")
    with pytest.raises(InputError, match="the class 'AD' has 1 training speaker"):
        check_class_sizes(manifest.included, 2, "m.csv")


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("MMSE", [30, 29, 28, 30, 21, 19, 15, 22], "clinical score"),
        ("motor_UPDRS", [1.5, 2, 3, 1, 2, 5, 7, 9], "clinical score"),
        ("PatientID", [5, 9, 11, 12, 40, 41, 47, 60], "identifier"),
        ("", range(8), "row number"),
        ("group", [3, 3, 3, 3, 7, 7, 7, 7], "only the target"),
        ("site", ["x"] * 8, "row 2: 'x' in column 'site' is not a number"),
    ],
)
def test_columns_that_would_give_the_answer_away(name, values, message):
    content = as_csv([["speaker", "label", "f", name], *([f"s{i}", i // 4, i**2 / 7, v] for i, v in enumerate(values))])
    with pytest.raises(InputError, match=message):
        load(content, "table")
    assert list(load(content, "table", ignore=[name or "column 4"])) == ["f"]
    if name != "site":
        assert load(content, "table", confirmed_features=[name or "column 4"]).shape == (8, 2)


def test_the_same_row_under_two_speakers_is_refused():
    with pytest.raises(InputError, match="row 3: has the same features as row 2 under another speaker"):
        load("speaker,label,a,b,c,d,e\nx,0,.1,.2,.3,.4,.5\ny,1,.1,.2,.3,.4,.5\n", "table")


def test_a_table_beside_recordings_is_joined_on_recording():
    Path("t.csv").write_text("recording,age,f\nb,60,2.5\nstranger,1,9.5\na,70,NA\nc,1,inf\n")
    table = load("speaker,label,text\na,0,x\nb,1,x\nc,1,x\nd,1,x\n", table="t.csv")
    pd.testing.assert_series_equal(
        table["f"], pd.Series([np.nan, 2.5, np.inf, np.nan], list("abcd")), check_names=False
    )
    assert list(table) == ["f"]


def test_a_row_of_totals_is_nobody_in_a_segmentation():
    Path("s.csv").write_text("speaker,begin,end\nPAR,0,1500\nPAR,2000,3000\nTotal,2000,4500\n")
    assert read_segmentation(Path("s.csv"), None) == [(0, 1.5, "par"), (2, 3, "par")]


def test_bare_file_names_are_found_under_root():
    content, files = "speaker,label,audio\na,0,a.wav\nb,1,b.wav\n", ["sound/a.wav", "sound/b.wav"]
    with pytest.raises(InputError, match=r"Set corpus\.root"):
        load(content, files=files)
    assert load(content, root="sound").sources["a"].audio == Path("sound/a.wav")
