"""What is computed again after each kind of change. The tests share one study, and each leaves it finished."""

import os
import shutil

import pandas as pd
import pytest
from sounds import CHECKOUT, DEMO, write_wav
from studies import StudyFolder

from speechmarker.audio.decode import decode

pytestmark = pytest.mark.xdist_group("caching")

FEATURE_RULES = {"model", "extract", "join_shards"}
SELECTION_RULES = {"cohort", "rank", "join_rankings"}
EVALUATION_RULES = {"evaluate", "tables"}
TABLES = "results/tables/metrics.csv"


def clip(study, name, number):
    source = sorted((DEMO / "audio").iterdir())[number]
    write_wav(study.folder / name, decode(source, end=3).samples)


def edit_manifest(study, change):
    rows = pd.read_csv(study.folder / "recordings.csv")
    change(rows).to_csv(study.folder / "recordings.csv", index=False)


@pytest.fixture(scope="module")
def study(tmp_path_factory, tiny_models):
    folder = tmp_path_factory.mktemp("a study's {folder}")
    shutil.copytree(tiny_models["bert"], folder / "model")
    config = {
        "corpus": {"recordings": "recordings.csv"},
        "features": ["egemaps", "bert"],
        "models": {"bert": "model"},
        "selection": {"rankers": [{"method": "dfr", "steps": 10, "hidden": [4]}], "sizes": [2, 4]},
        "evaluation": {"folds": 2, "repeats": 1, "controls": False, "permutations": 0},
    }
    study = StudyFolder(folder, config)
    # The study runs on a copy of the package, whose code a test can edit.
    shutil.copytree(CHECKOUT / "src" / "speechmarker", folder / "code" / "speechmarker")
    study.environment = {"PYTHONPATH": str(folder / "code")}
    rows = [(f"s{n}", "ab"[n % 2], 60 + n, f"{n}.wav", "abcdefghij"[n:]) for n in range(8)]
    pd.DataFrame(rows, columns=["speaker", "label", "age", "audio", "text"]).to_csv(
        folder / "recordings.csv", index=False
    )
    for number in range(8):
        clip(study, f"{number}.wav", number)
    first = study.run(TABLES)
    assert first.computed("measured") == {"egemaps": 8, "bert": 8}
    assert first.computed("ranked") == {"dfr": 2, "random": 2}
    return study


def test_nothing(study):
    edit_manifest(study, lambda rows: rows[::-1])
    assert study.run(TABLES).jobs == {}


def test_a_recording_added_and_a_file_replaced_with_its_old_date(study):
    before, status = study.result("features/egemaps.parquet").set_index("recording"), (study.folder / "0.wav").stat()
    clip(study, "0.wav", 20)
    os.utime(study.folder / "0.wav", ns=(status.st_atime_ns, status.st_mtime_ns))
    clip(study, "8.wav", 21)
    edit_manifest(
        study, lambda rows: pd.concat([rows, pd.DataFrame([["s8", "a", 70, "8.wav", "new"]], columns=rows.columns)])
    )
    run = study.run(TABLES)
    assert run.computed("measured") == {"egemaps": 2, "bert": 1}
    assert run.computed("ranked") == {"dfr": 2, "random": 2}
    after = study.result("features/egemaps.parquet").set_index("recording").loc[before.index]
    assert list(before.index[(before != after).any(axis=1)]) == ["0"]


def test_a_label(study):
    edit_manifest(study, lambda rows: rows.assign(label=rows["label"].mask(rows["speaker"] == "s0", "b")))
    run = study.run(TABLES)
    assert run.jobs.keys() == SELECTION_RULES | EVALUATION_RULES
    assert run.computed("ranked") == {"dfr": 2, "random": 2}


def test_a_covariate(study):
    edit_manifest(study, lambda rows: rows.assign(age=rows["age"] + 1_000))
    run = study.run(TABLES)
    assert not run.jobs.keys() & FEATURE_RULES
    assert run.computed("ranked") == {}
    assert '"1,06' in (study.folder / "results" / "tables" / "cohort.csv").read_text()


def test_the_classifier_and_the_sizes(study):
    study.config["evaluation"]["classifier"] = "rbf_svm"
    assert study.run(TABLES).jobs == {"evaluate": len(study.config["selection"]["rankers"]) + 2, "tables": 1}
    study.config["selection"]["sizes"] = [3]
    assert study.run(TABLES).jobs.keys() == EVALUATION_RULES
    assert set(study.result("tables/metrics.csv").query("method == 'dfr'")["n_features"]) == {3}


def test_a_feature_set_added(study):
    study.config["features"].append("pause")
    run = study.run(TABLES)
    assert run.jobs["extract"] == 1
    assert run.computed("measured").keys() == {"pause"}
    assert "pause" in set(study.result("tables/biomarkers.csv")["feature_set"])


def test_a_ranker_added(study):
    study.config["selection"]["rankers"].append("fisher")
    run = study.run(TABLES)
    assert run.jobs == dict.fromkeys(["rank", "join_rankings", *EVALUATION_RULES], 1)
    assert run.computed("ranked") == {"fisher": 2}


def only_remeasures(study, name):
    plan = study.run("--dry-run").output
    assert all(f"rule {rule}:" in plan for rule in SELECTION_RULES | EVALUATION_RULES)
    run = study.run("--until", "join_shards")
    return run.jobs["extract"] == 1 and run.computed("measured") == {
        name: len(study.result(f"features/{name}.parquet"))
    }


def test_an_extractors_code_library_or_model(study):
    with (study.folder / "code" / "speechmarker" / "features" / "smile.py").open("a") as code:
        code.write("\n_LOUDEST = 0.5\n")
    assert only_remeasures(study, "egemaps")

    (upgrade := study.folder / "code" / "opensmile-99.dist-info").mkdir()
    (upgrade / "METADATA").write_text("Name: opensmile\nVersion: 99\n")
    assert only_remeasures(study, "egemaps")

    settings = study.folder / "model" / "config.json"
    settings.write_text(settings.read_text().replace('"gelu"', '"relu"'))
    assert only_remeasures(study, "bert")
    assert "tables" in study.run(TABLES).jobs
