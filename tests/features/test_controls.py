import numpy as np
import pandas as pd
from sounds import phrase, recording_of, spliced
from traps import through_mp3, with_hum

from speechmarker.features.controls import Controls
from speechmarker.features.extractor import Context


def controls(folder, samples, **source):
    extractor = Controls(Context())
    values = extractor.measure(recording_of(folder, samples.astype(np.float32), **source))
    return pd.Series(values, [column.name for column in extractor.columns()])


def test_the_room_shows_hum_and_not_the_length_of_pauses(tmp_path):
    short, long = (spliced([gap] * 3) for gap in (1.5, 6))
    plain, slow, hummed = (controls(tmp_path, each) for each in (short, long, with_hum(short, tmp_path)))
    assert abs((slow - plain).filter(like="non_speech:level").mean()) < 0.5
    assert abs(slow["metadata:level"] - plain["metadata:level"]) < 0.2
    rise = (hummed - plain).filter(like="tone")
    assert rise[["non_speech:tone_48Hz", "non_speech:tone_144Hz"]].min() > 10 > 1 > rise[24:].abs().max()


def test_a_low_rate_shows_after_conversion(tmp_path):
    converted = controls(tmp_path, through_mp3(phrase(), tmp_path))
    assert converted["metadata:sample_rate"] == 16_000
    assert converted["metadata:bandwidth"] < 4_100 < controls(tmp_path, phrase())["metadata:bandwidth"]


def test_the_interviewer_is_measured_only_where_known(tmp_path):
    samples, text = np.resize(phrase(), 96_000), "*INV:\twell ? \x150_2500\x15\n*PAR:\tyes . \x153000_6000\x15"
    assert controls(tmp_path, samples).filter(like="interviewer").isna().all()
    quiet = np.r_[samples[:44_000] / 10, samples[44_000:]]
    levels = [controls(tmp_path, each, text=text)["interviewer:equivalentSoundLevel_dBp"] for each in (samples, quiet)]
    assert abs(levels[0] - levels[1] - 20) < 0.2
