import numpy as np
import opensmile
import pandas as pd
import pytest
from sounds import RATE, phrase, recording_of, silence, spliced, tone

from speechmarker.audio.activity import speech_intervals
from speechmarker.audio.decode import decode
from speechmarker.audio.syllables import syllable_nuclei
from speechmarker.errors import Unmeasurable
from speechmarker.features.extractor import Context
from speechmarker.features.pause import Pause, pause_measures
from speechmarker.features.smile import Compare, Egemaps, Emobase, Is10


def measured(extractor, recording):
    return pd.Series(extractor.measure(recording), [column.name for column in extractor.columns()])


@pytest.mark.parametrize(("kind", "width"), [(Egemaps, 88), (Is10, 1_582), (Emobase, 988), (Compare, 6_373)])
def test_opensmile_sets_are_the_librarys_values_with_descriptions(tmp_path, kind, width):
    extractor = kind(Context())
    expected = opensmile.Smile(kind.FEATURE_SET).process_signal(phrase(), RATE).iloc[0]
    values = measured(extractor, recording_of(tmp_path, phrase()))
    assert len(values) == width
    pd.testing.assert_series_equal(values, expected, check_names=False, check_dtype=False)
    assert all(column.unit and "openSMILE" not in column.description for column in extractor.columns())


def test_full_scale_samples_do_not_wrap_round(tmp_path):
    square = np.sign(tone(hertz=200) + 1e-4)
    full, nearly = (measured(Egemaps(Context()), recording_of(tmp_path, square * level)) for level in (1, 0.999))
    assert full["loudness_sma3_amean"] == pytest.approx(nearly["loudness_sma3_amean"], rel=0.01)


@pytest.mark.parametrize("kind", [Egemaps, Is10, Emobase, Compare])
def test_with_no_voiced_frame_pitch_is_null_and_loudness_is_measured(tmp_path, kind):
    noise = 0.05 * np.random.default_rng(0).standard_normal(RATE)
    values = measured(kind(Context()), recording_of(tmp_path, noise))
    assert values.filter(regex="^(F0.*_sma(?!_ff0_nnz)|jitter|shimmer|F1)").isna().all()
    assert values.filter(regex="loudness|UV|audspec").notna().all()


def test_pause_measures_worked_by_hand():
    bands = pause_measures(np.array([0.02, 0.2, 0.3, 0.5, 4.98]), speech_seconds=24, n_units=50).reshape(6, 5)
    np.testing.assert_allclose(bands[0], [4, 2 / 50, 1, 0.25, 0.5 / 24])
    np.testing.assert_allclose(bands[1], [2, 1 / 50, 1, 0.5, 0.5 / 24])
    np.testing.assert_array_equal(bands[2:5], 0)
    np.testing.assert_allclose(bands[5], [2, 1 / 50, 9.96, 4.98, 4.98 / 24])


@pytest.mark.parametrize("detector", ["neural", "energy"])
@pytest.mark.parametrize("gain", [1, 0.02])
def test_planted_pauses_come_back_and_the_edges_are_no_pause(tmp_path, detector, gain):
    pauses = [0.25, 0.75, 1.5, 2.5, 3.5, 5]
    recording = recording_of(tmp_path, gain * spliced(pauses), text="one two three four")
    values = measured(Pause(Context(), detector=detector, per="words"), recording)
    assert len(values) == 30
    np.testing.assert_allclose(values.filter(like="mean_length"), pauses, atol=0.04)
    np.testing.assert_array_equal(values.filter(like="per_word"), 1 / 4)


def test_a_noise_in_a_pause_does_not_split_it(tmp_path):
    samples = spliced([3.5])
    at = len(phrase()) + 3 * RATE
    samples[at : at + 3_000] += phrase().std() * np.random.default_rng(1).standard_normal(3_000)
    assert measured(Pause(Context(), per="syllables"), recording_of(tmp_path, samples))[
        "pause_3-4s_mean_length"
    ] == pytest.approx(3.5, abs=0.04)


def test_room_noise_alone_has_no_pauses_to_measure(tmp_path):
    with pytest.raises(Unmeasurable, match="no speech"):
        Pause(Context(), per="syllables").measure(
            recording_of(tmp_path, 0.01 * np.random.default_rng(0).standard_normal(5 * RATE))
        )


def test_syllables_are_voiced_peaks():
    vowel = sum(tone(0.2, hertz=150 * k, level=0.1) for k in range(1, 9)) * np.hanning(RATE // 5)
    hiss = 0.2 * np.random.default_rng(0).standard_normal(RATE // 5) * np.hanning(RATE // 5)
    samples = np.concatenate([silence(0.2), *[vowel] * 4, hiss, *[vowel] * 3, silence(0.2)]).astype(np.float32)
    np.testing.assert_allclose(
        syllable_nuclei(samples, np.array([[0, 2]])), [0.3, 0.5, 0.7, 0.9, 1.3, 1.5, 1.7], atol=0.02
    )


def test_voice_activity_agrees_with_an_aligner_on_real_speech(shared_data):
    speech = speech_intervals(decode(shared_data / "english-aligned" / "acoustic_corpus.flac").samples)
    aligned_pauses = np.array(
        [(7.54, 8.02), (11.8, 12.14), (13.9, 14.87), (17.19, 18.35), (22.33, 22.9), (23.53, 24.15)]
    )
    assert (np.searchsorted(speech.ravel(), aligned_pauses.mean(axis=1)) % 2 == 0).all()
    assert speech[0, 0] == pytest.approx(1.05, abs=0.1)
