"""Each preset on a stand-in for its corpus, with small models and a few steps."""

import contextlib

import numpy as np
import pytest
import stand_ins
from sounds import CHECKOUT
from studies import StudyFolder

from speechmarker.config_file import read_settings
from speechmarker.evaluation.biomarkers import selection_counts
from speechmarker.thesis.corpora import CORPORA
from speechmarker.thesis.exhibit import published
from speechmarker.thesis.scoring import KEY
from speechmarker.transcripts.model import Word
from speechmarker.transcripts.recognition import Recogniser
from speechmarker.workflow import paths
from speechmarker.workflow.loading import load_study

PRESETS = CHECKOUT / "presets"
METRICS = ["accuracy", "precision", "recall", "f1"]
FILTERS, FILTER_SIZES = ["fisher", "pearson", "mutual_info"], [25, 50, 100, *range(150, 601, 50)]
CHAPTER_4 = ["ddr", "dfs", "dropout_fr", "fir", "random"]


def study_of(preset, folder, **changes):
    getattr(stand_ins, preset)(folder)
    study = StudyFolder(folder, read_settings(PRESETS / f"{preset}.yaml") | changes)
    study.config["thesis"]["quick"] = 0.0001
    return study


def built(study, *targets):
    study.run(paths.THESIS_DATA)
    study.run_in_this_process(paths.THESIS, *targets)
    files = {file.stem for file in (study.folder / paths.THESIS).iterdir()}
    assert files == {*CORPORA[study.config["thesis"]["corpus"]].exhibits.values(), "index", "comparison"}
    comparison = study.result("thesis/comparison.csv")
    assert comparison["value"].between(0, 1).all()
    assert comparison["published"].isna().all()
    # With the real corpus, every published figure would have one of ours beside it.
    theirs = published()[published()["dataset"] == study.config["thesis"]["corpus"]]
    assert len(theirs.merge(comparison, on=KEY)) == len(theirs) > 100
    for file in (study.folder / paths.THESIS).glob("table_*.csv"):
        assert study.result(f"thesis/{file.name}")["note"].str.contains("no reproduction").all()
    for file in (study.folder / paths.THESIS).glob("*.svg"):
        assert "not the published corpus" in file.read_text()


def shape_of(study, name, by):
    table = study.result(f"thesis/{name}.csv")
    return list(table[by]), [column for column in table if column not in (by, "note") and not column.endswith(" sd")]


def check_chapter_4(study, sets, metric, rankers_table, sizes):
    assert shape_of(study, "table_4_3", "method") == ([*sets, "all features"], ["split", "features", *METRICS])
    assert shape_of(study, "table_4_4", "size") == (list(range(5, 50, 5)), [metric])
    assert shape_of(study, "table_4_5", "size") == (FILTER_SIZES, FILTERS)
    assert shape_of(study, rankers_table, "size") == (list(sizes), CHAPTER_4)
    assert shape_of(study, "table_4_8", "method") == ([*sets, "all features", *CHAPTER_4], METRICS)
    assert set(study.result("thesis/table_4_9.csv")["out_of"]) == {10 * len(sizes)}
    assert study.result("thesis/table_4_3.csv")["note"].str.contains("1 of 100 repeats").all()
    assert study.result(f"thesis/{rankers_table}.csv")["note"].str.contains("4 of 25,000 steps").all()


def test_adress(tmp_path, tiny_models):
    study = study_of("adress", tmp_path, models={name: tiny_models[name] for name in ("bert", "aligner")})
    study.config["evaluation"]["permutations"] = 0
    built(study, "results/report.html")
    check_chapter_4(study, ["linguistic", "bert", "pause"], "accuracy", "table_4_6", range(5, 26, 5))
    assert list(study.result("thesis/table_4_1.csv"))[1:-1] == [
        "AD (train)",
        "control (train)",
        "AD (test)",
        "control (test)",
    ]

    ours = study.result("tables/metrics.csv").query("method == 'ddr' and metric == 'accuracy'")
    assert list(study.result("thesis/table_4_6.csv")["ddr"]) == pytest.approx(
        list(ours.query("split == 'cv'")["value"]), abs=1e-4
    )
    on_test = study.result("thesis/table_4_8.csv").set_index("method").at["ddr", "accuracy"]
    assert on_test == pytest.approx(ours.query("split == 'test'")["value"].mean(), abs=1e-4)
    honest = study.result("analyses/honest/tables/metrics.csv").query("method == 'auto' and n_features == 15")
    report = (tmp_path / "results" / "report.html").read_text()
    assert "departs from" in report
    assert f"<strong>{honest['value'].iloc[0]:.0%} " in report.partition("Beside it")[2][:400]
    assert "dementia.talkbank.org" not in (page := (tmp_path / paths.THESIS / "index.html").read_text())
    assert "THUsatlab" in page


def test_ad2021(tmp_path, tiny_models, spacy_models, monkeypatch):
    # The stand-in's sound is not Mandarin, so its words are made up in place of Whisper's.
    random, words = np.random.default_rng(0), ["我", "看到", "一个", "男孩", "在", "拿", "饼干", "妈妈", "洗", "碗"]
    said = lambda: [Word(str(each), start=n / 5, end=(n + 1) / 5) for n, each in enumerate(random.choice(words, 6))]  # noqa: E731
    monkeypatch.setattr(Recogniser, "_words", lambda self, batch: [said() for _ in batch])
    for file in ("config.json", "model.bin"):
        stand_ins.write(tmp_path / "whisper" / file, "")
    study = study_of("ad2021", tmp_path, tagger="spacy", models={"bert": tiny_models["bert"], "asr": "whisper"})
    built(study)
    sets = ["lexical", "bert", "acoustic", "covarep", "is10", "pause"]
    check_chapter_4(study, sets, "f1", "table_4_7", range(5, 51, 5))


def test_jccocc(tmp_path, tiny_models):
    encoders = ["wav2vec2", "hubert", "wavlm", "whisper"]
    study = study_of(
        "jccocc", tmp_path, models={"electra": tiny_models["bert"]} | {n: tiny_models[n] for n in encoders}
    )
    built(study)
    sets = ["lexical", "electra", "pause", "emobase", "egemaps", "acoustic", "covarep", "is10", "all features"]
    assert shape_of(study, "table_5_7", "method") == (list(np.repeat(sets, 2)), ["split", "features", *METRICS])
    assert shape_of(study, "table_5_8", "size") == ([250, 500, 1_000, 1_500, 2_500, 3_500], FILTERS)
    rankers = ["dfr", "fir", "ddr", "dfs", "dropout_fr", "random"]
    assert shape_of(study, "table_5_9", "method") == (rankers, METRICS)
    fused = [name + way for name in rankers for way in ("", ", union", ", majority", ", soft vote")]
    assert shape_of(study, "table_5_10", "method") == (encoders + fused, METRICS)
    selected = study.result("thesis/table_5_11.csv")
    assert (set(selected["out_of"]), selected["subsets"].sum()) == ({25}, 25 * 500)

    cohorts = [
        study.result(f"{root}work/cohort.parquet") for root in ("", *(f"analyses/draw_{n}/" for n in range(2, 6)))
    ]
    tested = [frozenset(each.query("split == 'test'")["speaker"]) for each in cohorts]
    assert len(set(tested)) > 2
    assert all(each.groupby("speaker")["split"].nunique().max() == 1 for each in cohorts)
    assert not tested[0] & set(study.result("splits.parquet")["speaker"])


@pytest.mark.parametrize(("preset", "count"), [("adress", 1_250), ("ad2021", 1_000), ("jccocc", 25)])
def test_a_feature_that_always_comes_first_is_counted_as_often_as_in_the_thesis(tmp_path, monkeypatch, preset, count):
    monkeypatch.setattr(stand_ins, "write_clip", lambda path, *_, **__: stand_ins.write(path, ""))
    getattr(stand_ins, preset)(tmp_path)
    with contextlib.chdir(tmp_path):
        study = load_study([PRESETS / f"{preset}.yaml"])
    sizes = study.config.selection.sizes
    orders = np.tile(np.arange(600), (sum(each.n_folds for each in study.draws), 1))
    counts = selection_counts(orders, sizes)
    assert (counts[0], counts[max(sizes) - 1], counts[max(sizes)]) == (count, count // len(sizes), 0)


def test_presets_are_short_and_no_code_knows_their_names():
    assert all(len(file.read_text().splitlines()) < 40 for file in PRESETS.iterdir())
    naming = [file.name for file in (CHECKOUT / "src").rglob("*.py") if '"jccocc' in file.read_text().lower()]
    assert naming == ["corpora.py"]
