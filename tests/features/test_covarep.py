import laryngograph
import numpy as np
import pytest
from covarep_agreement import agreement
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal, stats
from sounds import RATE, phrase, recording_of, silence, write_wav
from vowels import glottal_pulse, voice, vowel

from speechmarker import InputError, extract
from speechmarker.features import covarep_frames
from speechmarker.features.covarep import Covarep, circular_statistics, statistics
from speechmarker.features.extractor import Context
from speechmarker.voice.closures import glottal_closures
from speechmarker.voice.lpc import upright
from speechmarker.voice.pitch import track_pitch
from speechmarker.voice.pulse_shape import pulse_shapes
from speechmarker.voice.signals import fir


def steady(samples):
    return covarep_frames(samples, RATE)[20:-20].median()


def test_the_tracks_follow_covareps_own(shared_data):
    table = agreement(shared_data / "covarep")
    found = table["agreement"]
    assert min(found["F0"], found["peakSlope"], found["VUV"], found.filter(like="MCEP").median()) > 0.97
    assert min(found["NAQ"], found["QOQ"], found["Rd"], found["Rd_conf"], found.filter(like="HMPDD").median()) > 0.9
    assert found.drop("creak").min() > 0.85
    levels = table.drop("creak").dropna()
    assert levels["offset"].abs().max() < 0.15
    assert levels["spread"].between(0.85, 1.15).all()


def test_pitch_and_closures_agree_with_a_laryngograph(shared_data):
    found = laryngograph.compare(shared_data / "egg")
    assert found["median pitch error"] < 0.02
    assert found["share with exactly one closure"] > 0.9


@pytest.mark.parametrize(("hertz", "rd"), [(100, 0.5), (110, 0.8), (125, 1.2), (160, 1.7), (200, 2.2)])
@pytest.mark.parametrize("polarity", [1, -1])
def test_a_vowels_pitch_and_rd_come_back(hertz, rd, polarity):
    found = steady(polarity * vowel(hertz, rd=rd))
    assert found["VUV"] == 1
    assert found["F0"] == pytest.approx(hertz, abs=1)
    assert found["Rd"] == pytest.approx(rd, abs=0.15)
    assert found["Rd_conf"] > 0.85


def test_closures_come_back():
    samples, truth = voice(np.linspace(150, 120, 120), rd=0.8)
    found = glottal_closures(*upright(samples), track_pitch(samples))
    assert len(found) == pytest.approx(len(truth), abs=2)
    assert np.abs(found - truth[5:-5, None]).min(axis=1).max() < 0.25e-3 * RATE


def test_the_measures_of_a_known_pulse():
    pulse, closure = glottal_pulse(1.2, 140)
    derivative = np.tile(pulse, 9).astype(np.float32)
    naq, qoq, h1h2, _ = pulse_shapes(derivative.cumsum(), derivative, np.array([4 * 140]), np.array([140]))[0]
    flow, spectrum = pulse.cumsum(), np.abs(np.fft.rfft(pulse))
    assert naq == pytest.approx(flow.max() / -pulse[closure] / 140, rel=0.05)
    assert qoq == pytest.approx((flow > flow.max() / 2).mean(), abs=0.015)
    assert h1h2 == pytest.approx(20 * np.log10(spectrum[1] / spectrum[2]), abs=0.2)


def test_a_lax_voice_scores_as_breathier_than_a_tense_one():
    change = steady(vowel(rd=2.2)) - steady(vowel(rd=0.6))
    assert (change[["NAQ", "QOQ", "H1H2", "MDQ"]] > 0).all()
    assert change["peakSlope"] < 0


def test_mcep_changes_when_the_vowel_does():
    samples = np.r_[vowel(seconds=0.3), vowel(seconds=3, formants=(300, 2_300, 3_000))]
    frames = covarep_frames(samples, RATE).set_index("time")["MCEP_3"]
    nearer_the_second = (frames - frames.iloc[60]).abs() < (frames - frames.iloc[15]).abs()
    assert nearer_the_second.iloc[10:].idxmax() == pytest.approx(0.3, abs=0.02)


def test_no_qoq_spike_at_a_late_first_closure_and_finite_values_in_digital_silence():
    frames = covarep_frames(np.r_[silence(2), vowel(), silence(1)], RATE)
    assert frames.shape == (400, 75)
    assert np.isfinite(frames).all().all()
    assert frames["QOQ"].max() <= 1
    assert not frames["VUV"][:190].any()
    assert np.isfinite(covarep_frames(silence(0.1), RATE)).all().all()


@pytest.mark.parametrize("periods", [[320] * 25, np.random.default_rng(0).uniform(260, 600, 20)])
def test_slow_pulses_are_creak_and_modal_voice_is_not(periods):
    modal = vowel(seconds=1.5)
    creak = covarep_frames(np.r_[modal, voice(periods, rd=0.5)[0], modal], RATE)["creak"]
    assert creak[160:190].mean() > 0.5
    assert max(creak[10:135].max(), creak[-135:-10].max()) < 0.2


def test_a_long_recording_has_no_seams():
    samples = np.tile(np.resize(phrase(), 3 * RATE), 9)
    frames = covarep_frames(samples, RATE).drop(columns="time").filter(regex="F0|peak|Rd|creak|MCEP|HMPDD")
    np.testing.assert_allclose(frames[600:2_100], frames[900:2_400], atol=0.02)


def test_the_length_of_pauses_does_not_reach_the_voice_source(tmp_path):
    short, long = (
        extract("covarep", audio=write_wav(tmp_path / "a.wav", np.tile(np.r_[silence(gap), vowel(seconds=0.5)], 6)))
        for gap in (0.3, 3)
    )
    names = [f"{track}_{name}" for track in ("F0", "NAQ", "QOQ", "H1H2", "MDQ", "Rd") for name in ("mean", "median")]
    np.testing.assert_allclose(short[names], long[names], rtol=0.03)
    assert long["NAQ_min"] > 0
    assert long["MCEP_0_min"] > -20


def test_statistics_over_all_rows_are_those_of_the_frames(tmp_path):
    values = Covarep(Context(), rows="all").measure(recording_of(tmp_path, phrase())).reshape(74, 7)
    frames = covarep_frames(phrase(), RATE).drop(columns="time").astype(float)
    np.testing.assert_allclose(values[:, :4], frames.agg(["mean", "max", "min", "median"]).T, atol=1e-4)


def test_plain_statistics_are_scipys():
    values = np.random.default_rng(0).gamma(2, size=200)
    np.testing.assert_allclose(statistics(values)[4:], [values.std(), stats.skew(values), stats.kurtosis(values)])


@given(st.floats(-3, 3), st.integers(0, 100))
def test_statistics_of_angles_turn_with_them(turn, seed):
    angles = np.random.default_rng(seed).vonmises(np.pi, 3, 51)
    before, after = circular_statistics(angles), circular_statistics(np.angle(np.exp(1j * (angles + turn))))
    np.testing.assert_allclose(np.exp(1j * after[:4]), np.exp(1j * (before[:4] + turn)), atol=1e-9)
    np.testing.assert_allclose(after[4:], before[4:], atol=1e-9)
    assert before[0] == pytest.approx(stats.circmean(angles, np.pi, -np.pi))
    assert before[4] == pytest.approx(stats.circstd(angles))


@given(st.integers(1, 2_500), st.integers(1, 40), st.integers(0, 39))
def test_the_filter_is_a_convolution(length, n_taps, delay):
    random = np.random.default_rng(length)
    samples, taps = random.standard_normal(length), random.standard_normal(n_taps)
    expected = np.pad(np.convolve(samples, taps), (0, 40))[delay : delay + length]
    np.testing.assert_allclose(fir(samples, taps, delay), expected, atol=1e-12)


def test_any_rate_type_and_number_of_channels():
    stereo = (signal.resample_poly(vowel(), 3, 1)[:, None] * [30_000, 30_000]).astype(np.int16)
    found, expected = covarep_frames(stereo, 48_000)[20:-20].median(), steady(vowel())
    np.testing.assert_allclose(found[["time", "F0", "MCEP_1"]], expected[["time", "F0", "MCEP_1"]], rtol=0.05)


@pytest.mark.parametrize(
    ("samples", "rate", "message"),
    [
        (np.zeros(800), RATE, "shorter than"),
        (np.zeros((2, RATE)), RATE, "shape"),
        (np.full(RATE, np.nan), RATE, "finite"),
        (np.zeros(RATE), 16, "in Hz"),
    ],
)
def test_bad_arrays_are_refused(samples, rate, message):
    with pytest.raises(InputError, match=message):
        covarep_frames(samples, rate)
