"""Each layout, on empty files that are named as the corpus's are."""

import pytest

from speechmarker import InputError
from speechmarker.config import Corpus
from speechmarker.corpus.manifest import read_manifest
from speechmarker.errors import Problems


def manifest_of(root, files, **corpus):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, newline="")
    manifest = read_manifest(Corpus(root=root, **corpus), problems := Problems())
    problems.raise_if_any()
    return manifest


def empty(*names):
    return dict.fromkeys(names, "")


ADRESS = {
    **empty("Train/full_wave_enhanced_audio/cc/S001.wav", "Train/transcription/cc/S001.cha"),
    **empty("Train/full_wave_enhanced_audio/CD/S079.wav", "Train/transcription/CD/S079.cha"),
    **empty("test/Full_wave_enhanced_audio/S160.wav", "test/transcription/S160.cha", "test/transcription/._S160.cha"),
    "Train/cc_meta_data.txt": "ID   ; age; gender ;mmse\r\nS001 ; 74 ; male   ; NA\r\n",
    "Train/cd_meta_data.txt": "ID   ; age; gender ;mmse\r\nS079 ; 50 ; female ; 11\r\n",
    "test/meta_data.txt": "ID   ;age;gender\nS160 ; 63;1\n",
}


def test_adress_with_and_without_its_test_labels(tmp_path):
    manifest = manifest_of(tmp_path, ADRESS, layout="adress")
    expected = [["control", "train"], ["AD", "train"], ["", "test"]]
    assert manifest.rows[["label", "split"]].to_numpy().tolist() == expected
    assert manifest.covariates.to_dict("list") == {"age": [74, 50, 63], "sex": ["male", "female", "female"]}
    assert manifest.positive == "AD"
    assert manifest.sources["S079"].transcript == tmp_path / "Train/transcription/CD/S079.cha"
    labels = {"later.txt": "ID;age;gender;Label;mmse\nS160;63;1;1;20"}
    assert (
        manifest_of(tmp_path, labels, layout="adress", paths={"test_labels": "later.txt"}).rows["label"]["S160"] == "AD"
    )
    with pytest.raises(InputError, match=r"S001\.wav: has no mmse"):
        manifest_of(tmp_path, {}, layout="adress", target="mmse")


def test_adresso(tmp_path):
    files = empty(*(f"diagnosis/train/{each}" for each in ("audio/ad/adrso024.mp3", "audio/cn/adrso002.mp3")))
    files |= empty("diagnosis/train/segmentation/ad/adrso024.csv", "diagnosis/train/segmentation/cn/adrso002.csv")
    files["diagnosis/train/adresso-train-mmse-scores.csv"] = (
        '"","adressfname","mmse","dx"\n1,adrso024,20,ad\n2,adrso002,29,cn'
    )
    manifest = manifest_of(tmp_path, files, layout="adresso", target="mmse", target_type="numeric")
    assert manifest.values.to_dict() == {"adrso002": 29, "adrso024": 20}
    assert manifest.sources["adrso024"].segmentation.name == "adrso024.csv"


def test_ad2021_keeps_leading_zeros(tmp_path):
    files = empty("train/AD/AD_F_030807_001.wav", "train/AD/AD_F_030807_002.wav", "train/mci/MCI_M_000012_001.wav")
    files |= empty("train/HC/HC_M_100000_001.wav", "test/F_000001_001.wav", "test/M_000002_001.wav")
    rows = manifest_of(tmp_path, files | {"answer.txt": "F_000001_001.wav 2\n"}, layout="ad2021").rows
    assert list(rows["speaker"]) == ["030807", "030807", "000001", "100000", "000012", "000002"]
    assert list(rows["label"]) == ["AD", "AD", "MCI", "HC", "MCI", ""]


def test_folders_need_to_be_told_who_is_who(tmp_path):
    files = empty("AD/p1_a.WAV", "AD/p1_a.cha", "AD/visit2/p1_b.mp3", "AD/notes.txt", "HC/p2_a.wav")
    with pytest.raises(InputError, match="who is who"):
        manifest_of(tmp_path, files, layout="folders")
    manifest = manifest_of(tmp_path, {}, layout="folders", speaker_pattern=r"(p\d)")
    assert manifest.rows[["speaker", "label"]].to_numpy().tolist() == [["p1", "AD"], ["p1", "AD"], ["p2", "HC"]]
    assert [source.has("text") for source in manifest.sources.values()] == [True, False, False]


def test_a_missing_part_is_named_with_its_key(tmp_path):
    with pytest.raises(InputError, match=r"has no train/cc_meta_data\.txt.*corpus\.paths\.cc_metadata"):
        manifest_of(tmp_path, {}, layout="adress")
