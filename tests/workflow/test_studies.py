"""Whole studies, run by Snakemake."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from browser import check_in_a_browser
from sklearn.metrics import balanced_accuracy_score
from sounds import DEMO, silence, write_wav
from studies import StudyFolder
from synthetic import cohort
from writing import chat


def demo_study(folder, **config):
    shutil.copytree(DEMO, folder / "data")
    return StudyFolder(folder, {"corpus": {"recordings": "data/recordings.csv", "positive": "affected"}, **config})


def copy_recording(folder, name, other):
    shutil.copy(folder / "data" / "audio" / f"{name}.opus", folder / "data" / "audio" / f"{other}.opus")


def test_a_small_demo_finds_the_planted_differences_and_names_its_bad_recordings(tmp_path, tiny_models):
    rankers = ["auto", {"method": "dfr", "steps": 600}, {"method": "ddr", "steps": 20}]
    study = demo_study(
        tmp_path,
        features=["pause", "linguistic", "fluency", "bert", "wav2vec2"],
        models=tiny_models,
        selection={"rankers": rankers},
    )
    study.config["evaluation"] = {"folds": 3, "repeats": 1}
    audio = tmp_path / "data" / "audio"
    (audio / "S01_garden.opus").write_text("not audio")
    write_wav(audio / "S02_garden.opus", silence(30))
    write_wav(audio / "S03_garden.opus", 0.01 * np.random.default_rng(0).standard_normal(480_000))
    copy_recording(tmp_path, "S04_garden", "S04_harbour")
    next((tmp_path / "data" / "transcripts").glob("S05_garden.*")).write_text("")
    study.run()

    quality = study.result("tables/quality.csv")
    reasons = quality[quality["action"].str.startswith("left out")].set_index("recording")["problem"]
    expected = {
        "S01_garden": "cannot be decoded",
        "S02_garden": "digital silence",
        "S03_garden": "no speech",
        "S04_harbour": "same audio as S04_garden",
        "S05_garden": "no words",
    }
    assert list(reasons.index) == list(expected)
    assert all(part in reasons[name] for name, part in expected.items())
    page = (tmp_path / "results" / "report.html").read_text()
    assert all(name in page for name in expected)
    assert str(tmp_path) not in page

    pauses = pq.read_table(tmp_path / "results" / "features" / "pause.parquet")
    assert pauses.shape == (80, 31)
    assert pauses.column_names[0] == "recording"
    assert {column.null_count for column in pauses.columns[1:]} == {4}
    assert json.loads(pauses.schema.metadata[b"speechmarker"])["format_version"] == 1

    splits = study.result("splits.parquet")
    assert (splits.groupby(["repeat", "fold", "speaker"])["role"].nunique() == 1).all()
    for method in ("auto", "dfr", "ddr", "random", "all_features"):
        assert set(study.result(f"predictions/{method}.parquet")["recording"]) == set(splits["recording"])
    assert splits["recording"].nunique() == 75

    score = study.result("tables/metrics.csv").query(
        "method == 'auto' and n_features == 15 and metric == 'balanced_accuracy'"
    )
    assert score["ci_low"].item() > 0.5
    markers = study.result("tables/biomarkers.csv").query("method == 'auto'").set_index("feature")
    planted = {"pause_1-2s_per_word": 1, "articulation_rate": -1, "percent_pronouns": 1, "repetitions_per_minute": 1}
    assert (markers.loc[list(planted), "effect_size"] * list(planted.values()) > 0.8).all()
    assert (markers.loc[list(planted), "q_value"] < 0.05).all()
    assert markers.index[:10].str.contains("pause|rate|per_minute|new_words|pronoun|repetition").sum() >= 5
    assert list(markers["interpretable"]) == list(~markers["feature_set"].isin(["bert", "wav2vec2"]))
    assert markers["interpretable"][:10].all()
    assert "No control raised an alarm" in page

    files = [next((tmp_path / "data" / kind).glob("S09_garden.*")) for kind in ("audio", "transcripts")]
    shown = study.command("speechmarker", "predict", "results/model", *files, "-o", "scores.csv").output
    assert "not a diagnosis" in shown
    assert "Unlike" not in shown
    scored = pd.read_csv(tmp_path / "scores.csv").iloc[0]
    assert scored["predicted"] == pd.read_csv(DEMO / "recordings.csv").query("speaker == 'S09'")["label"].iloc[0]
    for column, value in scored.filter(like=":").items():
        name, feature = column.split(":")
        stored = study.result(f"features/{name}.parquet").set_index("recording")
        assert value == pytest.approx(stored.loc["S09_garden", feature], nan_ok=True)


def table_study(folder, table, **config):
    folder.mkdir(exist_ok=True)
    table.to_csv(folder / "table.csv", index=False)
    return StudyFolder(folder, {"corpus": {"table": "table.csv"}, **config})


def simulated_table(class_sizes, labels):
    X, y, speakers = cohort(class_sizes, takes=2, d=12, n_valid=2, shift=2.5)
    return pd.DataFrame(X).add_prefix("f").assign(speaker=[f"{n:03d}" for n in speakers], label=np.array(labels)[y])


def test_a_table_with_three_classes_a_test_split_and_awkward_text(tmp_path):
    table = simulated_table((16, 12, 12), ["<script>x</script>", "=1+1", "輕度 $a$"]).rename(columns={"f0": "@f0"})
    table["split"] = np.where(table["speaker"].astype(int) % 4 == 0, "test", "train")
    table.loc[table["speaker"] == "000", "label"] = ""
    table["speaker"] = table["speaker"].replace({"001": "<script>y</script>", "002": "=2+2"})
    table.loc[3, "f5"], table["constant"], table["empty"] = np.inf, 1.5, np.nan
    study = table_study(
        tmp_path, table, selection={"rankers": "fisher", "sizes": [2, 40]}, evaluation={"folds": 3, "calibrate": True}
    )
    study.run()

    metrics = study.result("tables/metrics.csv").query("metric == 'balanced_accuracy'")
    assert list(metrics.columns) == ["method", "n_features", "split", "metric", "value", "ci_low", "ci_high"]
    fused = {f"{method}{fusion}" for method in ("fisher", "random") for fusion in ("", "+union", "+majority")}
    assert set(metrics.query("split == 'test'")["method"]) == {*fused, "all_features"}
    assert set(metrics["n_features"]) == {2, 14}
    predictions = study.result("predictions/fisher.parquet")
    assert "000" in set(predictions.query("split == 'test'")["speaker"])
    assert not set(predictions.query("split == 'test'")["speaker"]) & set(study.result("splits.parquet")["speaker"])
    scores = metrics.set_index(["method", "n_features", "split"])["value"]
    for key, rows in predictions.dropna(subset="label").groupby(["method", "n_features", "split"]):
        assert scores[key] == pytest.approx(balanced_accuracy_score(rows["label"], rows["predicted"]))
    assert scores["fisher", 2, "test"] > 0.7

    assert set(study.result("tables/biomarkers.csv")["feature"][:2]) == {"'@f0", "f1"}
    quality = study.result("tables/quality.csv")
    assert "infinite in f5" in set(quality["problem"])
    assert not quality["speaker"].astype(str).str.startswith("=").any()
    page = (tmp_path / "results" / "report.html").read_text()
    assert "<script>" not in page
    assert "&lt;script&gt;x" in page
    assert "@f0" in (tmp_path / "results" / "tables" / "biomarkers.tex").read_text()
    assert r"輕度 \$a\$" in (tmp_path / "results" / "tables" / "cohort.tex").read_text()
    check_in_a_browser(tmp_path / "results" / "report.html", drawn="輕度")


def test_changing_held_out_rows_changes_nothing_that_was_fitted(tmp_path):
    table = simulated_table((10, 10), ["a", "b"]).assign(recording=[f"r{n:02d}" for n in range(40)])
    table.loc[::5, "f3"] = np.nan
    rankers = [{"method": name, "steps": 20, "hidden": [8]} for name in ("dfr", "ddr")]
    config = {
        "selection": {"prescreen": {"keep": 8}, "rankers": rankers, "sizes": [8]},
        "evaluation": {"folds": 3, "repeats": 1, "calibrate": True},
    }
    original = table_study(tmp_path / "original", table, **config)
    original.run("--until", "evaluate")
    witness, *changed = original.result("splits.parquet").query("fold == 0 and role == 'held_out'")["recording"]
    table.loc[table["recording"].isin(changed), table.filter(like="f").columns] *= -50
    altered = table_study(tmp_path / "altered", table, **config)
    altered.run("--until", "evaluate")

    for method in ("dfr", "ddr"):
        before, after = (study.result(f"rankings/{method}.parquet") for study in (original, altered))
        pd.testing.assert_frame_equal(before.query("fold == 0"), after.query("fold == 0"), check_exact=True)
        assert not before.equals(after)
    # The one held-out row that was left alone goes through the imputer, scaler, SVM and calibration.
    for method in ("dfr", "ddr", "all_features"):
        before, after = (
            study.result(f"predictions/{method}.parquet").set_index("recording") for study in (original, altered)
        )
        assert before.loc[witness, "score_a"] == after.loc[witness, "score_a"]


@pytest.mark.parametrize("command", [("snakemake", "--cores", "2"), ("speechmarker", "check")])
def test_every_problem_is_listed_before_anything_is_measured(tmp_path, command):
    rankers = [{"method": "dfr", "step": 5, "hidden": [0]}, {"method": "dfr", "name": "wide", "s": 40}]
    study = demo_study(tmp_path, features=[{"name": "pause", "detector": "energy"}], selection={"rankers": rankers})
    audio = tmp_path / "data" / "audio"
    (audio / "S07_garden.opus").unlink()
    copy_recording(tmp_path, "S01_garden", "S02_garden")
    output = study.command(*command, fails=True).output
    assert "5 problems" in output
    assert "there is no file data/audio/S07_garden.opus" in output
    assert "there is no option 'step'. Did you mean 'steps'?" in output
    assert "hidden must be" in output
    assert "s is 40, but it ranks only 30" in output
    assert "'S02_garden' is the same audio as 'S01_garden' under another speaker" in output
    assert not (tmp_path / "results" / "features").exists()


def test_losing_over_a_fifth_of_a_class_stops_the_run_early(tmp_path):
    study = demo_study(tmp_path, features=["egemaps"])
    for name in pd.read_csv(DEMO / "recordings.csv").query("label == 'affected'")["audio"][:9]:
        (tmp_path / "data" / name).write_bytes(b"")
    run = study.run(fails=True)
    assert "9 of the 40 recordings of the class 'affected' cannot be used" in run.output
    assert run.jobs == {}


def text_study(folder, transcripts, **config):
    for number, text in enumerate(transcripts):
        (folder / f"{number}.cha").write_text(text)
    rows = [(f"s{n}", "ab"[n % 2], f"{n}.cha") for n in range(len(transcripts))]
    pd.DataFrame(rows, columns=["speaker", "label", "transcript"]).to_csv(folder / "recordings.csv", index=False)
    return StudyFolder(folder, {"corpus": {"recordings": "recordings.csv"}, "evaluation": {"folds": 2}, **config})


def test_mixed_styles_of_tags_are_refused_unless_all_are_retagged(tmp_path, spacy_models):
    tiers = ["n|dog-PL v|bark", "n|dog-PL v|bark", "noun|dog-Plur verb|bark", "noun|dog-Plur verb|bark"]
    study = text_study(tmp_path, [chat("*PAR:\tdogs bark .", f"%mor:\t{tier} .") for tier in tiers], tagger="spacy")
    assert "Set `retag: true`" in study.command("speechmarker", "check", fails=True).output
    study.config["retag"] = True
    assert study.run("--until", "join_shards").computed("measured").keys() == {"linguistic", "lexical", "fluency"}
    assert len(study.result("features/linguistic.parquet").drop(columns="recording").drop_duplicates()) == 1


def test_a_cantonese_study(tmp_path, shared_data):
    rows = [
        (f"{path.stem}-{code}", sex, path, code)
        for path in sorted((shared_data / "hkcancor" / "chat").iterdir())[:12]
        for code, sex in re.findall(r"@ID:.*?\|(XX.)\|[^|]*\|(male|female)", path.read_text())
    ]
    pd.DataFrame(rows, columns=["speaker", "sex", "transcript", "participant"]).to_csv(tmp_path / "m.csv", index=False)
    corpus = {"recordings": "m.csv", "language": "yue", "target": "sex"}
    study = StudyFolder(
        tmp_path, {"corpus": corpus, "selection": {"rankers": "fisher"}, "evaluation": {"folds": 3, "permutations": 0}}
    )
    study.run("--until", "tables")
    assert set(study.result("tables/biomarkers.csv")["feature_set"]) == {"lexical", "fluency"}
    lexical = study.result("features/lexical.parquet")
    assert lexical["tokens"].nunique() > 20
    assert lexical["y_share"].median() > 0.05


def test_numeric_targets_named_analyses_sites_and_an_alarm(tmp_path):
    table, random = simulated_table((24, 24), ["HC", "AD"]), np.random.default_rng(1)
    number = table["speaker"].astype(int)
    table = table.assign(
        age=60 + 15 * (number >= 24) + random.integers(0, 8, 48)[number],
        clinic=np.array(["north", "south", "east"])[number % 3],
        mmse=(22 + 3 * table["f5"] + random.standard_normal(96)).round().mask(number == 7),
        speaker="Mr " + table["speaker"],
    )
    analyses = {
        "severity": {"target": "mmse", "only": {"clinic": ["North", "south"]}},
        "adjusted": {"evaluation": {"site": "clinic", "remove_confounders": "age"}},
    }
    settings = {"selection": {"rankers": "fisher", "sizes": 2}, "evaluation": {"repeats": 1, "permutations": 39}}
    study = table_study(tmp_path, table, analyses=analyses, report={"identifiers": "replace"}, **settings)
    assert study.run().jobs["table"] == 1

    def score(analysis, metric, method="fisher"):
        return study.result(f"{analysis}tables/metrics.csv").set_index(["method", "metric"]).loc[method, metric]

    page = (tmp_path / "results" / "report.html").read_text()
    assert page.index("can be predicted from the covariates alone") < page.index('class="summary"')
    assert "Mr 0" not in page
    assert set(study.result("tables/biomarkers.csv")["feature"]) == set(table.filter(regex=r"^f\d"))
    assert (
        score("", "balanced_accuracy")["value"] > 0.85 > 0.7 > score("analyses/adjusted/", "balanced_accuracy")["value"]
    )
    held_out = study.result("analyses/adjusted/splits.parquet").query("role == 'held_out'")
    assert list(held_out.merge(table).groupby("fold")["clinic"].unique().str.join("")) == ["east", "north", "south"]

    predictions = study.result("analyses/severity/predictions/fisher.parquet")
    assert len(predictions) == 62
    error = np.sqrt(((predictions["predicted"] - predictions["label"]) ** 2).mean())
    assert score("analyses/severity/", "rmse")["value"] == pytest.approx(error)
    assert error < 1.5
    assert study.result("analyses/severity/tables/biomarkers.csv")["feature"][0] == "f5"
    assert "it has no mmse" in study.result("analyses/severity/tables/quality.csv")["problem"][0]

    table.loc[0, "f5"] = 40
    table.head(10).to_csv(tmp_path / "new.csv", index=False)
    study.command("speechmarker", "predict", "results/analyses/severity/model", "--table", "new.csv", "-o", "p.csv")
    scored = pd.read_csv(tmp_path / "p.csv")
    assert list(scored["cautions"].notna()) == [True] + [False] * 9
    np.testing.assert_allclose(scored["predicted"][1:], 22 + 3 * table["f5"][1:10], atol=1)
    refusal = study.command(
        "speechmarker", "predict", "results/analyses/adjusted/model", "--table", "new.csv", fails=True
    )
    assert "--covariate age=NUMBER" in refusal.output
