from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal, stats
from scipy.spatial.distance import cdist
from sounds import RATE, phrase, silence, spliced, tone, write_wav
from vowels import vowel

from speechmarker import extract
from speechmarker.voice.cepstral_peak import peak_prominence
from speechmarker.voice.recurrence import DELAY, RADIUS, recurrence_measures


def plain_recurrence(window):
    states = np.column_stack([window[: -2 * DELAY], window[DELAY:-DELAY], window[2 * DELAY :]])
    plot, n = cdist(states, states) <= RADIUS * window.std(), len(states)

    def lengths(lines):
        return np.array([len(list(run)) for line in lines for on, run in groupby(line) if on])

    def line_measures(runs):
        return runs[runs > 1].sum() / runs.sum(), runs[runs > 1].mean(), runs.max()

    diagonals = lengths(plot.diagonal(offset) for offset in range(1, n))
    times = np.concatenate([np.diff(np.flatnonzero(row)) for row in plot])
    periods = np.concatenate([np.diff(np.flatnonzero(np.diff(row * 1, prepend=0) == 1)) for row in plot])
    edges = plot - np.eye(n)
    closed, pairs = (edges @ edges @ edges).diagonal(), edges.sum(0) * (edges.sum(0) - 1)
    return [
        *(plot.mean(), *line_measures(diagonals), stats.entropy(np.bincount(diagonals)[2:])),
        *(*line_measures(lengths(plot)), times.mean(), periods.mean(), stats.entropy(np.bincount(periods)) / np.log(n)),
        *((closed / np.maximum(pairs, 1)).mean(), closed.sum() / pairs.sum()),
    ]


@given(st.sampled_from([80, 81, 143, 144, 200]), st.integers(0, 1_000))
def test_recurrence_measures_are_those_of_the_plain_matrix(length, seed):
    window = np.sin(np.arange(length) / 4) + 0.1 * np.random.default_rng(seed).standard_normal(length)
    window = window.astype(np.float32)
    np.testing.assert_allclose(recurrence_measures(window[None])[0], plain_recurrence(window))


def acoustic(folder, samples, **options):
    return extract("acoustic", audio=write_wav(folder / "a.wav", samples), **options)


@pytest.mark.parametrize("formants", [(700, 1_200, 2_600), (320, 2_200, 2_950), (500, 1_500, 2_500)])
def test_a_vowels_formants_come_back(tmp_path, formants):
    values = acoustic(tmp_path, np.r_[silence(0.5), vowel(105, formants=formants), silence(0.5)], detector="energy")
    np.testing.assert_allclose(values[["F1_mean", "F2_mean", "F3_mean"]], formants, rtol=0.06)
    assert values["speech_share"] == pytest.approx(0.5, abs=0.02)


def test_the_closed_forms_of_a_tone(tmp_path):
    values = acoustic(tmp_path, tone(4, hertz=200), detector="energy")
    assert len(values) == 30
    expected = {"sample_kurtosis": -1.5, "zero_crossing_rate": 400 / RATE, "autocorrelation_max": 1 - 80 / 500}
    assert dict(values[list(expected)]) == pytest.approx(expected, rel=0.03)
    assert values["recurrence_time_2"] == pytest.approx(80, rel=0.01)
    assert values["rpde"] < 0.15
    assert values["lpc_residual_energy"] < 1e-4


def test_the_residual_of_a_known_filter(tmp_path):
    noise = signal.lfilter([0.05], [1, -0.8], np.random.default_rng(0).standard_normal(2 * RATE))
    values = acoustic(tmp_path, noise, detector="energy")
    assert values["lpc_residual_energy"] == pytest.approx(1 - 0.8**2, rel=0.1)
    assert values["rpde"] > 0.6


@pytest.mark.parametrize("name", ["acoustic", "cpps"])
def test_gain_polarity_and_pauses_change_little(tmp_path, name):
    usual, other = (
        extract(name, audio=write_wav(tmp_path / "a.wav", samples)).filter(regex="mean|rate|rpde|sample")
        for samples in (spliced([0.5, 0.5]), -0.1 * spliced([3, 4]))
    )
    np.testing.assert_allclose(usual, other, rtol=0.08, atol=0.01)


def test_cepstral_peak_prominence_falls_as_noise_is_added(tmp_path):
    heights = [np.mean(peak_prominence(vowel(noise=noise), 330)[1]) for noise in (1e-4, 3e-3, 3e-2, 1)]
    assert heights == sorted(heights, reverse=True)
    assert heights[0] > 20 > 5 > heights[-1]
    values = extract("cpps", audio=write_wav(tmp_path / "a.wav", phrase()))
    assert values["cpps_voiced_mean"] >= values["cpps_speech_mean"] > heights[-1]
