import functools
import hashlib
import http.server
import threading

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from sklearn.metrics import balanced_accuracy_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from studies import StudyFolder
from synthetic import shifted

from speechmarker import InputError
from speechmarker.evaluation.cross_validation import Predictions
from speechmarker.thesis import open_data, open_runs
from speechmarker.thesis.experiments import EXPERIMENTS, PROTOCOLS
from speechmarker.thesis.open_data import OpenData, Table, fetch
from speechmarker.thesis.open_exhibits import open_exhibits
from speechmarker.thesis.open_runs import as_fold, judged, published_folds
from speechmarker.thesis.scoring import ensembles, metrics_of, repeat_scores
from speechmarker.workflow import paths
from speechmarker.workflow.ranking import rank_with_store


def test_the_benchmarks_scores_are_scikit_learns():
    X, y, _ = shifted(60, 120, 30, shift=0.4)
    held_out, order = published_folds(table := Table(X, y), seed=0), np.arange(120)[::-1]
    ours = judged(PROTOCOLS["benchmarks"], as_fold(table), held_out, [order] * 5).set_index(["metric", "size", "fold"])
    for name, classifier in (("nearest_neighbour", KNeighborsClassifier(1)), ("linear_svm", SVC(kernel="linear"))):
        for size in (10, 100):
            for fold, rows in enumerate(held_out):
                model = make_pipeline(StandardScaler(), classifier).fit(X[~rows][:, order[:size]], y[~rows])
                expected = balanced_accuracy_score(y[rows], model.predict(X[rows][:, order[:size]]))
                assert ours.at[(name, size, fold), "value"] == pytest.approx(expected)


def test_averaging_scores_over_repeats_is_not_averaging_their_metrics():
    # Two repeats of two folds. Each repeat gets one of four rows narrowly wrong, and the mean gets all right.
    y = np.array([0, 0, 1, 1])
    held_out = np.array([[1, 0, 1, 0], [0, 1, 0, 1], [1, 0, 0, 1], [0, 1, 1, 0]], dtype=bool)
    margins = [[0.2, 1], [-1, 1], [-1, 1], [-1, -0.2]]
    repeats = repeat_scores(held_out, [np.outer(each, [-1, 1]) for each in margins], n_folds=2)
    assert repeats[:, :, 1].tolist() == [[0.2, -1, 1, 1], [-1, -1, -0.2, 1]]
    assert list(metrics_of(y, map(Predictions.from_scores, repeats))["accuracy"]) == [0.75, 0.75]
    assert list(ensembles(y, repeats, size=2, n_draws=3, seed=0)["accuracy"]) == [1, 1, 1]


def test_a_download_is_checked(tmp_path, monkeypatch):
    savemat(tmp_path / "set.mat", {"X": np.eye(3), "Y": [1, 2, 2]})
    checksum = hashlib.sha256((tmp_path / "set.mat").read_bytes()).hexdigest()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/set.mat"
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        for folder, shape, expected, fault in (
            ("right", (3, 3), checksum, None),
            ("tampered", (3, 3), "0" * 64, "could not be downloaded"),
            ("other", (4, 3), None, "not the published file"),
        ):
            monkeypatch.setitem(open_data.DATA, "set", OpenData(shape, url, {"set.mat": expected}))
            if fault:
                with pytest.raises(InputError, match=fault):
                    fetch("set", tmp_path / folder, download=True)
            else:
                assert list(open_data.load("set", fetch("set", tmp_path / folder, download=True)).y) == [0, 1, 1]
        server.shutdown()


def test_a_quick_run_is_marked_beside_the_published_figures(tmp_path, shared_data):
    (data := tmp_path / "open data").mkdir()
    (data / "colon.mat").symlink_to(shared_data / "benchmarks" / "colon.mat")
    (data / "GLIOMA.mat").write_text("cut short")
    study = StudyFolder(tmp_path, {"thesis": {"quick": 0.001, "data": "open data", "parts": ["benchmarks"]}})
    assert "in full, or" in study.run(paths.THESIS_DATA).output
    study.run_in_this_process("thesis")
    table = study.result("thesis/table_5_3.csv").set_index("dataset")
    assert list(table) == ["dfs", "dropout_fr", "fir", "ddr", "dfr", "auto", "random", "note"]
    assert "25 of 25,000 steps (ddr)" in table.at["colon", "note"]
    assert table.at["colon", "auto"] > table.at["colon", "random"]
    dfr = study.result("thesis/comparison.csv").query("exhibit == 'table_5_3' and method == 'dfr'").iloc[0]
    assert (dfr["published"], dfr["difference"]) == pytest.approx((0.729, dfr["value"] - 0.729), abs=1e-4)
    page = (tmp_path / paths.THESIS / "index.html").read_text()
    assert all(text in page for text in ("GLIOMA.mat is not the published file", "USPS.mat is not in", "DementiaBank"))
    assert "25 of 25,000 steps" in (tmp_path / paths.THESIS / "table_5_4.tex").read_text()


def test_chungs_tables_on_a_table_study(tmp_path):
    X, y, _ = shifted(100, 6, n_valid=1, shift=3)
    pd.DataFrame(X, columns=list("abcdef")).assign(speaker=range(100), label=y).to_csv(tmp_path / "t.csv", index=False)
    study = StudyFolder(tmp_path, {"corpus": {"table": "t.csv"}, "thesis": {"quick": 0.02, "parts": []}})
    study.run(paths.THESIS_DATA)
    study.run_in_this_process("thesis")
    by_size, by_angle = (study.result(f"thesis/chung_table_{n}.csv").set_index("measure") for n in (1, 2))
    assert (list(by_size.index), list(by_angle.index)) == (list("BGMQ"), list("BWUIC"))
    assert list(by_size.loc[["B", "Q"], "rank 1"]) == ["a", "a"]
    best = by_size[["rank 1", "rank 2", "rank 3"]].agg(set, axis=1)
    assert list(by_size["agreement"]) == pytest.approx([len(each & best["B"]) / 3 for each in best], abs=1e-4)


def test_the_synthetic_and_mnist_exhibits(tmp_path, monkeypatch):
    images, digits = np.random.default_rng(0).integers(0, 99, (90, 28, 28)), np.tile([3, 8, 5], 30)
    images[digits == 8, 10:13, 5:9] += 100
    np.savez(tmp_path / "mnist.npz", x_train=images, y_train=digits)
    monkeypatch.setattr(open_runs, "_MOST_QUICK_ROWS", 40)
    monkeypatch.chdir(tmp_path)
    outcomes = {
        (each.dataset, each.name): open_runs.run_experiment(
            each,
            open_data.load(each.dataset, tmp_path / "mnist.npz" if each.part == "mnist" else None),
            rank_with_store,
            0.001,
            "cpu",
            0,
        )
        for each in EXPERIMENTS.values()
        if each.part in ("synthetic", "mnist")
    }
    exhibits = {each.name: each for each in open_exhibits(outcomes)}
    assert list(exhibits) == ["figure_4_1", "figure_5_1", "figure_5_4", "figure_4_2", "table_5_2"]
    assert all(each.figure and "steps" in each.note for each in exhibits.values())
    assert len(exhibits["figure_5_1"].table) == 2 * 20
    mnist = exhibits["table_5_2"].results.set_index("method")
    assert mnist.at["auto", "value"] == 1
    assert mnist.at["dfr, 2 hidden", "published"] == 0.987
    assert "40 of 11,982 samples" in mnist.at["auto", "note"]
