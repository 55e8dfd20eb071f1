import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
from sounds import DEMO, silence, write_wav
from writing import chat

from speechmarker import extract, extract_all

AUDIO, TRANSCRIPT = DEMO / "audio" / "S01_garden.opus", DEMO / "transcripts" / "S01_garden.cha"


def command(*arguments):
    program = Path(sys.executable).with_name("speechmarker")
    finished = subprocess.run([program, "extract", *arguments], capture_output=True, text=True)
    assert "Traceback" not in finished.stderr
    return finished


def test_files_are_paired_by_stem_and_a_bad_one_gets_an_empty_row(tmp_path):
    silent = write_wav(tmp_path / "=silent.wav", silence(1))
    finished = command("egemaps", AUDIO, silent, TRANSCRIPT, "-o", tmp_path / "f.csv")
    assert finished.returncode == 0
    assert "=silent: egemaps cannot be measured: the audio is digital silence" in finished.stderr
    table = pd.read_csv(tmp_path / "f.csv", index_col="recording")
    assert table.isna().all(axis=1).to_dict() == {"S01_garden": False, "'=silent": True}
    pd.testing.assert_series_equal(
        table.iloc[0], extract("egemaps", audio=AUDIO, transcript=TRANSCRIPT), check_names=False
    )


def test_options_and_parquet(tmp_path):
    shutil.copy(TRANSCRIPT, tmp_path)
    command(
        "fluency",
        TRANSCRIPT,
        tmp_path / TRANSCRIPT.name,
        "--option",
        "content_units={place: [the]}",
        "-o",
        tmp_path / "f.parquet",
    )
    table = pd.read_parquet(tmp_path / "f.parquet")
    assert list(table["content_units"]) == [1, 1]
    assert table["recording"].is_unique


def test_mistakes_are_named(tmp_path):
    (tmp_path / "a.cha").write_text(chat("*PAR:\thello ."))
    cases = {
        "Did you mean 'lexical'?": ["lexicl", TRANSCRIPT],
        "there is no file": ["lexical", tmp_path / "gone.cha"],
        "a.cha: has no speaker 'CHI'": ["lexical", tmp_path / "a.cha", "--participant", "CHI"],
        "language must be 'en' or 'zh' or 'yue'": ["lexical", TRANSCRIPT, "--language", "fr"],
        "no audio file is given": ["egemaps", TRANSCRIPT],
    }
    for message, arguments in cases.items():
        finished = command(*arguments)
        assert finished.returncode == 1
        assert message in finished.stderr


def test_extract_all_gives_what_extract_does():
    files = sorted((DEMO / "audio").iterdir())[:3]
    table = extract_all("emobase", files)
    assert list(table.index) == [file.stem for file in files]
    assert table.iloc[2].equals(extract("emobase", audio=files[2]))


def test_a_folder_stands_for_its_recordings(tmp_path):
    for file in (AUDIO, TRANSCRIPT):
        shutil.copy(file, tmp_path)
    (tmp_path / "notes.txt").write_text("not a transcript")
    assert extract_all("pause", [tmp_path]).equals(extract_all("pause", [AUDIO, TRANSCRIPT]))
