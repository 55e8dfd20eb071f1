import re

import numpy as np
import pandas as pd
from sounds import DEMO, RATE, silence, write_wav
from studies import StudyFolder

from speechmarker.audio.decode import decode


def test_transcribing_correcting_one_and_refusing_a_lopsided_study(tmp_path, hub, spacy_models):
    clips = [decode(path).samples for path in sorted((DEMO / "audio").glob("*garden*"))]
    rows = pd.DataFrame({"speaker": list("abcdefgh"), "label": list("xy") * 4, "audio": [f"{n}.wav" for n in range(8)]})
    for number in range(1, 8):
        write_wav(tmp_path / f"{number}.wav", clips[number][: 5 * RATE])
    voices = pd.read_csv(DEMO / "recordings.csv").query("task == 'garden'")["sex"].tolist()
    interviewer = clips[voices.index("F" if voices[0] == "M" else "M")]
    write_wav(tmp_path / "0.wav", np.r_[interviewer[: 7 * RATE], silence(0.5), clips[0], clips[0]])
    rows.to_csv(tmp_path / "m.csv", index=False)
    config = {"corpus": {"recordings": "m.csv"}, "features": ["pause", "lexical"], "tagger": "spacy"}
    study = StudyFolder(tmp_path, config | {"models": {"asr": "openai/whisper-tiny"}, "evaluation": {"folds": 2}})
    assert study.run("--until", "cohort").computed("heard") == {"listening": 8}
    assert (study.result("features/lexical.parquet")["tokens"] > 4).all()
    assert "two people speak" in study.result("tables/quality.csv").query("recording == 0")["problem"].tolist()
    transcripts = tmp_path / "results" / "transcripts"
    assert re.findall(r"\*(\w+):", (transcripts / "0.cha").read_text())[0] == "INV"

    before = study.result("features/lexical.parquet")["tokens"]
    for name in ("3.cha", "4.cha"):
        (transcripts / name).write_text(
            corrected := (transcripts / name).read_text().replace("*PAR:\t", "*PAR:\tgosh ", 1)
        )
    rows.assign(transcript=[""] * 3 + ["results/transcripts/3.cha"] + [""] * 4).assign(recording=range(8)).to_csv(
        tmp_path / "m.csv", index=False
    )
    run = study.run("--until", "cohort")
    assert run.computed("heard") == {}
    assert run.computed("measured")["lexical"] == max(run.computed("measured").values()) == 1
    assert list(study.result("features/lexical.parquet")["tokens"] - before) == [0, 0, 0, 1, 0, 0, 0, 0]
    assert study.result("work/cohort.parquet")["origin"][3] == "whisper-tiny, corrected"
    assert (transcripts / "4.cha").read_text() == corrected

    rows.assign(text=["typed by someone", ""] * 4).to_csv(tmp_path / "m.csv", index=False)
    assert "would learn the transcriber" in study.command("speechmarker", "check", fails=True).output
