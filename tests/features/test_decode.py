import numpy as np
import pytest
import soundfile
from sounds import RATE, encode, phrase, recording_of, silence, tone, write_wav

from speechmarker import InputError
from speechmarker.audio.decode import decode
from speechmarker.errors import Unmeasurable

FORMATS = {
    "flac": "flac",
    "mp3": "libmp3lame",
    "m4a": "aac",
    "opus": "libopus",
    "webm": "libopus",
    "wma": "wmav2",
    "mp4": "aac",
}


def assert_is_the_tone(samples, seconds=1.0, level=0.5):
    assert len(samples) / RATE == pytest.approx(seconds, abs=0.1)
    middle = samples[RATE // 4 : 3 * RATE // 4]
    assert np.abs(np.fft.rfft(middle)).argmax() * 2 == 440
    assert middle.std() == pytest.approx(level / 2**0.5, rel=0.05)


@pytest.mark.parametrize(("suffix", "codec"), FORMATS.items())
def test_common_formats(tmp_path, suffix, codec):
    audio = decode(encode(tmp_path / f"a.{suffix}", tone(rate=48_000), 48_000, codec))
    assert_is_the_tone(audio.samples)
    assert audio.notes == ()


@pytest.mark.parametrize("rate", [8_000, 16_000, 44_100, 48_000])
@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "FLOAT"])
def test_every_rate_and_depth_gives_the_same_samples(tmp_path, rate, subtype):
    samples = decode(write_wav(tmp_path / "a.wav", tone(6, rate), rate, subtype)).samples
    np.testing.assert_allclose(samples[500:-500], tone(6)[500:-500], atol=2e-3)


@pytest.mark.parametrize("name", ["really a wav.mp3", "{a} 'b' \"c\".wav", "老虎.WAV", "http:%d.wav", "no suffix"])
def test_names_do_not_matter(tmp_path, name):
    assert_is_the_tone(decode(write_wav(tmp_path / name, tone())).samples)


@pytest.mark.parametrize("gains", [(1, 1), (1, -1), (0, 1), (1,) * 8])
def test_mixing_down_neither_cancels_nor_drops_a_channel(tmp_path, gains):
    assert_is_the_tone(decode(write_wav(tmp_path / "a.wav", tone()[:, None] * gains)).samples)


def test_one_speaker_on_each_channel(tmp_path):
    path = write_wav(tmp_path / "a.wav", np.column_stack([tone(hertz=1_000), tone()]))
    np.testing.assert_allclose(decode(path).samples, (tone(hertz=1_000) + tone()) / 2, atol=1e-6)
    assert_is_the_tone(decode(path, channel=2).samples)
    with pytest.raises(InputError, match="no channel 3"):
        decode(path, channel=3)


@pytest.mark.parametrize("suffix", ["wav", "flac", "mp3", "m4a"])
def test_a_segment_is_that_part_of_the_whole(tmp_path, suffix):
    path = encode(tmp_path / f"a.{suffix}", np.tile(phrase(), 5), RATE, FORMATS.get(suffix, "pcm_s16le"))
    np.testing.assert_array_equal(decode(path, start=7.25, end=13).samples, decode(path).samples[116_000:208_000])
    with pytest.raises(InputError, match="in seconds"):
        decode(path, start=7_250, end=13_000)


def test_samples_above_one_are_scaled_and_noted(tmp_path):
    audio = decode(write_wav(tmp_path / "a.wav", tone(level=3)))
    assert_is_the_tone(audio.samples, level=1)
    assert "3 times full scale" in audio.notes[0][0]


@pytest.mark.parametrize("suffix", ["wav", "flac", "mp3"])
def test_a_truncated_file_is_used_and_noted(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    soundfile.write(path, tone(10), RATE)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    audio = decode(path)
    assert_is_the_tone(audio.samples, audio.seconds)
    assert 4 < audio.seconds < 6
    assert audio.notes


@pytest.mark.parametrize("content", [b"", b"not audio at all", b"RIFF\0\0\0\0WAVE"])
def test_a_broken_file_is_unmeasurable(tmp_path, content):
    (path := tmp_path / "a.wav").write_bytes(content)
    with pytest.raises(Unmeasurable, match="cannot be decoded"):
        decode(path)


@pytest.mark.parametrize(
    ("samples", "reason"),
    [
        (silence(2), "digital silence"),
        (tone(0.02), "0.020 s"),
        (silence(0), "no samples"),
        (tone() * np.nan, "not numbers"),
    ],
)
def test_sounds_with_nothing_to_measure(tmp_path, samples, reason):
    with pytest.raises(Unmeasurable, match=reason):
        recording_of(tmp_path, samples).audio()
