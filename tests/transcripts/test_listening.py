"""Who speaks when, what is said, and when."""

import itertools
from dataclasses import replace

import listening as benchmark
import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sounds import DEMO, RATE, phrase, recording_of, silence, spliced, write_wav

from speechmarker import InputError, extract
from speechmarker.audio.decode import decode
from speechmarker.corpus.source import Source
from speechmarker.features.recording import Recording
from speechmarker.spans import Turn, floor_of, with_participant
from speechmarker.transcripts import ctc
from speechmarker.transcripts.model import Word
from speechmarker.transcripts.origin import origin_of
from speechmarker.transcripts.reading import parse_transcript
from speechmarker.transcripts.recognition import Recogniser, _packed
from speechmarker.transcripts.word_edges import refine_edges
from speechmarker.transcripts.writing import as_chat

pytestmark = pytest.mark.xdist_group("listening")

TINY = "openai/whisper-tiny"


@pytest.fixture(scope="module")
def ear(hub):
    return benchmark.listener(["audio", "text", "word_times"], asr=TINY)


def said(name):
    return Recording(Source(transcript=DEMO / "transcripts" / f"{name}.cha")).speech


def demo(name):
    return decode(DEMO / "audio" / f"{name}.opus").samples


@given(st.lists(st.integers(1, 3), min_size=1, max_size=8), st.sampled_from([20, 1_000, 2_300]), st.integers(0, 99))
def test_the_best_path_scores_what_torchs_ctc_does_at_its_sharpest(tokens, n_frames, seed):
    scores = np.random.default_rng(seed).standard_normal((n_frames, 4)).astype(np.float32)
    frames = ctc.best_path(scores, np.array(tokens), np.zeros(len(tokens) + 1, dtype=int))
    path = np.zeros(n_frames, dtype=int)
    for token, (first, last) in zip(tokens, frames, strict=True):
        path[first:last] = token
    assert [token for token, _ in itertools.groupby(path) if token] == tokens
    sharp = torch.tensor(scores, dtype=torch.float64) * 1e4
    best = -torch.nn.functional.ctc_loss(sharp, torch.tensor(tokens), [n_frames], [len(tokens)], reduction="sum") / 1e4
    assert scores[range(n_frames), path].sum() == pytest.approx(best.item(), abs=0.01)


def test_word_edges_go_to_the_silences_and_other_speech_is_set_apart():
    words = np.array([[1.05, 1.2], [1.3, 1.8], [3.1, 3.4], [9.05, 9.3]])
    speech = np.array([[1, 1.22], [1.27, 2.1], [3, 3.5], [5, 7], [9, 9.4]])
    edges, untranscribed = refine_edges(words, speech, 0.06)
    np.testing.assert_allclose(edges, [[1, 1.25], [1.25, 2.1], [3, 3.5], [9, 9.4]])
    assert untranscribed == [(5, 7)]


def test_alignment_meets_an_aligners_own_times(shared_data, hub):
    assert benchmark.boundaries(shared_data) < 0.04


def test_digits_strange_letters_and_untranscribed_speech(tmp_path, ear):
    speech, samples = said("S01_garden"), demo("S01_garden")
    words, n_first = [word.text for word in speech.words], len(speech.utterances[0].said)
    cut = int(speech.utterances[1].spans[0][0] * RATE)
    intrusion = np.r_[demo("S02_harbour")[RATE : 5 * RATE], silence(0.6)]
    plain = benchmark.aligned(ear, write_wav(tmp_path / "a.wav", samples), words).speech
    words[1], words[-3] = "2", "ñandú魚"
    path = write_wav(tmp_path / "b.wav", np.r_[samples[:cut], intrusion, samples[cut:]])
    recording = benchmark.aligned(ear, path, words)
    shifts = [
        after.start - before.start for before, after in zip(plain.words[:-3], recording.speech.words, strict=False)
    ]
    misses = np.abs(shifts - np.where(np.arange(len(shifts)) < n_first, 0, 4.6))
    # A short word beside the intrusion may be found in it too.
    assert np.delete(misses, [n_first, n_first + 1]).max() < 0.1
    assert recording.audio().seconds < len(samples) / RATE + 1


def test_recognised_words_come_back_alike_from_both_written_formats(tmp_path, ear):
    path = write_wav(tmp_path / "a.wav", np.r_[silence(20), demo("S01_garden"), silence(20), demo("S01_harbour")])
    textgrid = ear.listen(Source(audio=path)).text
    truth = f"{said('S01_garden').text} {said('S01_harbour').text}"
    assert benchmark.error_rate([truth], [Recording(Source(text=textgrid)).speech.text]) < 0.2
    chat = as_chat(parse_transcript(textgrid), "en", "a")
    pauses = [extract("pause", audio=path, text=text, source="words") for text in (textgrid, chat)]
    pd.testing.assert_series_equal(*pauses)
    assert pauses[0]["pause_over_4s_mean_length"] == pytest.approx(22, abs=2)
    assert Recording(Source(text=chat)).seconds() == pytest.approx(Recording(Source(text=textgrid)).seconds())
    origins = [
        origin_of(parse_transcript(text), None) for text in (textgrid, chat, chat.replace("\t", "\toh ", 8), truth)
    ]
    assert origins == ["whisper-tiny", "whisper-tiny", "whisper-tiny, corrected", "manual"]


@pytest.mark.parametrize("level", [0, 1e-3, 0.05])
def test_a_minute_of_silence_gives_no_words(tmp_path, ear, level):
    path = write_wav(tmp_path / "a.wav", level * np.random.default_rng(0).standard_normal(60 * RATE))
    assert ear.heard(Source(audio=path)).transcript.utterances == ()


def test_a_loop_is_tried_again_in_halves_and_true_repetitions_stay():
    def words(heard):
        looping = [Word("again", start=1, end=1)] * 300 * (heard.seconds > 10)
        return [*(Word("the", start=n / 4, end=(n + 1) / 4) for n in range(12)), *looping]

    speech = np.array([[0, 5], [6, 11], [12, 17.0]])
    recogniser = Recogniser("unused", "en")
    recogniser._words = lambda batch: list(map(words, batch))
    chunks = list(recogniser.chunks(silence(18), speech))
    assert [[word.text for word in found] for _, found in chunks] == [["the"] * 12] * len(chunks)
    assert sum(heard.seconds for heard, _ in chunks) == pytest.approx(16.25)


@given(st.lists(st.floats(0.05, 70), min_size=2, max_size=40))
def test_chunks_cover_all_the_speech_and_fit_the_window(lengths):
    speech = np.cumsum(lengths)[: len(lengths) // 2 * 2].reshape(-1, 2)
    runs = [np.array(run) for run in _packed(speech, 28)]
    assert sum(np.diff(run).sum() for run in runs) == pytest.approx(np.diff(speech).sum())
    assert max(np.diff(run).sum() + np.minimum(run[1:, 0] - run[:-1, 1], 0.5).sum() for run in runs) <= 27.501


def test_two_voices_are_told_apart_and_one_is_left_whole(shared_data):
    first, second = (decode(path).samples for path in benchmark.listed(shared_data / "librispeech-passages")[0][:2])
    assert benchmark.share_right(*benchmark.dialogue(first, second, np.random.default_rng(0))) > 0.9
    assert benchmark.turns_in(first) == ()


def test_the_participants_channel_is_used_only_while_they_speak(tmp_path):
    own, other = np.r_[silence(4), spliced([1] * 3)], np.resize(np.r_[phrase(), silence(60)], 30 * RATE)
    own = np.pad(own, (0, 30 * RATE))[: 30 * RATE]
    other[4 * RATE :] = 0
    stereo = np.column_stack([other + 0.2 * own, own + 0.2 * other])
    for channel in (2, None):
        source = Source(audio=write_wav(tmp_path / "a.wav", stereo), channel=channel)
        floor = floor_of(benchmark.listener(["audio"]).listen(source).turns)
        np.testing.assert_allclose(floor, [[5.2, 8.2 + 4 * len(phrase()) / RATE]], atol=0.15)


SEGMENTATIONS = {
    "a.csv": '"","speaker","begin","end"\n"1","INV",0,2000\n"2","PAR",1500,3000\n"3","PAR",4000,6000\n',
    "a.txt": "Speaker;Begin;End\ninv;0;2000\n\npar;1500;3000\npar;4000;6000",
    "a.rttm": "".join(
        f"SPEAKER x 1 {start} {length} <NA> <NA> {name} <NA> <NA>\n"
        for start, length, name in ((0, 2, "S1"), (1.5, 1.5, "S0"), (4, 2, "S0"))
    ),
}


@pytest.mark.parametrize("name", SEGMENTATIONS)
def test_a_segmentation_file_picks_the_participants_audio(tmp_path, name):
    (file := tmp_path / name).write_text(SEGMENTATIONS[name])
    samples = np.resize(phrase(), 7 * RATE)
    recording = recording_of(tmp_path, samples, segmentation=file)
    np.testing.assert_array_equal(recording.audio().samples, samples[2 * RATE : 6 * RATE])
    assert recording.others_part(recording.whole_audio()).seconds == 1.5
    with pytest.raises(InputError, match=f"{name}: has no speaker 'Ann'"):
        Recording(replace(recording._source, participant="Ann")).audio()


@pytest.mark.parametrize(
    ("text", "message"),
    [("speaker,begin,end\nPAR,0.5,2.5", "look like seconds"), ("speaker,begin,end\nPAR,0,900\nPAR,,99", "row 3")],
)
def test_a_faulty_segmentation_is_named(tmp_path, text, message):
    (file := tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        recording_of(tmp_path, phrase(), segmentation=file).audio()


def test_the_rule_for_the_participant_and_its_doubts():
    def chosen(seconds, named=None):
        turns, doubt = with_participant([Turn(0, 4, "a"), Turn(4, 4 + seconds, "b")], named)
        return [turn.speaker for turn in turns], bool(doubt)

    assert chosen(20) == (["INV", "PAR"], False)
    assert chosen(5) == (["INV", "PAR"], True)
    assert chosen(1) == (["PAR", "INV"], True)
    assert chosen(20, "A") == (["PAR", "INV"], False)
