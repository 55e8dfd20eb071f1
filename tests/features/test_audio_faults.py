"""Every audio set on faulty sound. Faults of the file itself are in test_decode, as all sets share one decoder."""

import numpy as np
import pytest
import soxr
from sounds import RATE, phrase, silence, spliced, write_wav

from speechmarker import InputError, extract
from speechmarker.errors import Unmeasurable
from speechmarker.features.registry import FEATURE_SETS

NOISE = 0.05 * np.random.default_rng(0).standard_normal(2 * RATE)


@pytest.fixture(params=[name for name, entry in FEATURE_SETS.items() if entry.needs == "audio"])
def measure(request, tmp_path, tiny_models):
    def measure(samples, rate=RATE):
        path = write_wav(tmp_path / "訪談 {1} 'a'.wav", samples, rate)
        return extract(request.param, audio=path, model=tiny_models.get(request.param))

    return measure


def test_too_short_or_silent(measure):
    for samples, reason in ((phrase()[:300], "under the 0.1 s"), (silence(1), "digital silence")):
        with pytest.raises(InputError, match=reason):
            measure(samples)


def test_awkward_sound_gives_values_or_a_reason(measure):
    click = np.r_[silence(1), 0.5, silence(1)]
    for samples in (phrase()[3_000:4_600], NOISE, click, np.r_[silence(1), phrase(), silence(1)] + 0.3):
        try:
            values = measure(samples)
        except Unmeasurable as reason:
            assert "no speech" in str(reason)
        else:
            assert values.notna().any()
            assert not np.isinf(values).any()


def test_opposite_channels_above_full_scale_are_the_plain_recording(measure):
    samples = spliced([0.7]).astype(np.float32)
    samples /= np.abs(samples).max()
    np.testing.assert_allclose(measure(np.column_stack([4 * samples, -4 * samples])), measure(samples), atol=1e-6)


def test_telephone_speech_is_measured(measure):
    assert measure(soxr.resample(spliced([0.7]), RATE, 8_000), 8_000).notna().mean() > 0.9


def test_with_no_voiced_frame_the_voice_source_is_null(tmp_path):
    values = extract("covarep", audio=write_wav(tmp_path / "a.wav", NOISE))
    assert values.filter(regex="^(F0|NAQ|Rd|HMPD)").isna().all()
    assert values.filter(like="MCEP").notna().all()
    assert values["VUV_mean"] < 0.1
