import json
import os
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from writing import WRITERS, chat, textgrid

from speechmarker import InputError
from speechmarker.errors import Unmeasurable
from speechmarker.transcripts.participant import speech_of
from speechmarker.transcripts.reading import SUFFIXES, parse_transcript, read_transcript

DIALOGUE = [
    ("INV", 0.0, 1.0, "what do you see?"),
    ("PAR", 1.5, 3.0, "um, the café's door is open."),
    ("PAR", 4.0, 6.0, "a boy ran out."),
    ("INV", 6.5, 7.0, "good."),
    ("PAR", 8.0, 9.0, "that is all."),
]
SAID = "um, the café's door is open. a boy ran out. that is all."


def speech(text, participant=None, **segment):
    return speech_of(parse_transcript(text), participant, (segment.get("start"), segment.get("end")))


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_every_format_gives_the_participants_words_and_turns(tmp_path, suffix, encoding, end):
    (path := tmp_path / f"a{suffix}").write_text(WRITERS[suffix](DIALOGUE), encoding, newline=end)
    found = speech_of(read_transcript(path), "par")
    assert found.text == SAID
    assert [len(turn) for turn in found.turns] == [2, 1]
    assert (found.floor, found.seconds) == ((None, None) if suffix == ".txt" else (((1.5, 6), (8, 9)), 4.5))


@pytest.mark.parametrize("suffix", sorted(set(WRITERS) - {".cha"}))
def test_with_several_speakers_and_no_name_they_are_listed(suffix):
    with pytest.raises(InputError, match="which of its speakers is the participant: INV, PAR"):
        speech(WRITERS[suffix](DIALOGUE))


def test_par_is_the_default_in_chat_and_a_wrong_name_is_refused():
    assert speech(WRITERS[".cha"](DIALOGUE)).text == SAID
    with pytest.raises(InputError, match=r"no speaker 'CHI'.*INV, PAR"):
        speech(WRITERS[".cha"](DIALOGUE), "CHI")


def test_the_interviewer_never_stands_in_for_a_missing_participant():
    with pytest.raises(Unmeasurable, match="PAR says no words"):
        speech(chat("*INV:\thello ?"))
    with pytest.raises(InputError, match="which of its speakers"):
        speech("Interviewer: hello?")


def test_overlap_is_cut_out_and_a_tier_of_notes_is_nobody():
    rows = [("PAR", 0, 10, "a long story"), ("INV", 4, 5, "mhm yes"), ("notes", 0, 10, "picture task, first try")]
    assert speech(textgrid(rows), "PAR").floor == ((0, 4), (5, 10))


def test_a_segment_keeps_only_its_utterances():
    assert speech(WRITERS[".srt"](DIALOGUE), "PAR", start=3.5, end=7.5).text == "a boy ran out."


@pytest.mark.parametrize(
    "text", ["", " \n\n", "...", "[laughs]", chat(), chat("*PAR:\txxx ."), "WEBVTT\n", '{"segments": []}']
)
def test_an_empty_transcript_is_unmeasurable(text):
    with pytest.raises(Unmeasurable, match="no words"):
        speech(text)


def test_plain_text():
    found = speech("She said: look! Mr. Lee’s 3.5 kg ca- cat... uh <PAU> sat (1.5) [cough] [inaudible] on it\nThe end")
    assert [[word.text for word in each.said] for each in found.utterances] == [
        ["She", "said", "look"],
        ["Mr.", "Lee's", "3.5", "kg", "ca", "cat", "uh", "sat", "on", "it"],
        ["The", "end"],
    ]
    assert [word.kind for word in found.utterances[1].words if word.kind != "word"] == [
        "fragment",
        "filler",
        "unintelligible",
    ]
    assert found.utterances[1].pauses == ((7, None), (8, 1.5))


@pytest.mark.parametrize(
    ("encoding", "text"), [("gbk", "甲：我们去买东西，好不好？"), ("big5hkscs", "甲：我哋去買嘢食，好唔好？")]
)
def test_chinese_encodings_and_full_width_punctuation(tmp_path, encoding, text):
    (path := tmp_path / "a.txt").write_text(text + "ＯＫ！", encoding)
    found = speech_of(read_transcript(path), "甲")
    assert [[word.text for word in each.words] for each in found.utterances] == [[text[2:8], text[9:12]], ["OK"]]


def test_chat_codes_nest():
    line = (
        "*PAR:\t&-um <the &+b boy> [//] <<he he> [/] he's> [/] he's (1:02.5) goed [: went] [* m] (.)\n  (be)cause xxx"
    )
    (utterance,) = speech(
        chat(line, "\t0is ice+cream &=laughs dog@n no: [x 3] +... [+ gram] •100_200• •300_500•")
    ).utterances
    assert [word.text for word in utterance.words if word.counted] == [
        "he's",
        "went",
        "because",
        "ice-cream",
        "dog",
        "no",
    ]
    assert [word.text for word in utterance.said if not word.counted] == [
        "um",
        "the",
        "b",
        "boy",
        "he",
        "he",
        "he's",
        "no",
        "no",
    ]
    assert utterance.codes == (1, 2, 1, {"gram"})
    assert utterance.pauses == ((8, 62.5), (9, None))
    assert utterance.spans == ((0.1, 0.2), (0.3, 0.5))


def test_a_mor_tier_that_does_not_line_up_costs_nothing():
    transcript = parse_transcript(
        chat("*PAR:\tthe dog ran .", "%mor:\tn|dog v|run&PAST .", "*PAR:\tyes .", "%mor:\tco|yes .")
    )
    assert [[(token.lemma, token.word) for token in each.tokens] for each in transcript.utterances] == [
        [("dog", None), ("run", None)],
        [("yes", 0)],
    ]
    assert "1 %mor tier(s) do not line up" in transcript.notes[0][0]


def test_chat_saved_as_text_with_spaces_for_tabs_is_still_chat(tmp_path):
    (path := tmp_path / "a.txt").write_text(chat("*PAR:\thello .", diagnosis="ProbableAD").replace("\t", "    "))
    assert speech_of(read_transcript(path), None).text == "hello."


def test_whisper_words_with_missing_times():
    words = [
        {"word": " It", "start": 1.0, "end": 1.2},
        {"word": " cost", "start": 1.5},
        {"word": " 20", "start": 2.0, "end": None},
    ]
    found = speech(
        json.dumps(
            {"segments": [{"start": 1, "end": 3, "text": "", "words": [*words[:1], {"word": "$5"}, *words[1:]]}]}
        )
    )
    assert [(word.start, word.end) for word in found.words] == [(1, 1.2), (None, None), (1.5, 2), (2, 3)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.TextGrid", textgrid(DIALOGUE)[:160], "a.TextGrid: .*Praat"),
        ("a.TextGrid", textgrid(DIALOGUE)[:-20], "a.TextGrid: .*Praat"),
        ("a.eaf", WRITERS[".eaf"](DIALOGUE)[:-200], "a.eaf: .*ELAN"),
        ("a.json", '{"segments": [\n{]', "a.json: line 2"),
        ("a.json", '{"results": []}', "not Whisper's"),
        ("a.srt", "1\n0 --> soon\nhello\n", "times cannot be read"),
        ("a.cha", "just some words", "not CHAT"),
        ("a.docx", "PK", "Save it as one of"),
    ],
)
def test_faulty_files_are_explained(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read_transcript(tmp_path / name)


def test_terminal_colours_are_not_text():
    assert speech_of(parse_transcript("\x1b[38;5;71m the boy\x1b[0m falls [laughs]"), None).text == "the boy falls"


@settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 300)))
@given(st.sampled_from(sorted(WRITERS)), st.data())
def test_damage_never_raises_anything_but_an_input_error(suffix, data):
    text = WRITERS[suffix](DIALOGUE).replace(
        "@End", "*PAR:\t<a b> [/] it's (.) .\n%mor:\tpro|it~v|be .\n%gra:\t1|2|S 2|0|ROOT 3|2|P\n%wor:\ta \x151_2\x15"
    )
    for _ in range(3):
        at = data.draw(st.integers(0, len(text)))
        text = (
            text[:at]
            + data.draw(st.text('<>[]()/"|~$*:.,-0 9\n\t\x15老', max_size=3))
            + text[at + data.draw(st.integers(0, 9)) :]
        )
    with suppress(InputError):
        found = speech_of(parse_transcript(text, suffix), "PAR")
        assert found.words
        assert found.seconds is None or found.seconds > 0


SETS = ["chat-testchat", "chat-ud", "hkcancor/chat", "primock57-transcripts", "english-aligned", "transcript-formats"]


@pytest.mark.parametrize("name", SETS)
def test_every_shared_transcript_is_read(shared_data, name):
    files = [file for file in (shared_data / name).rglob("*") if file.suffix.lower() in SUFFIXES.keys() - {".txt"}]
    silent = [file.stem for file in files if not any(each.said for each in read_transcript(file).utterances)]
    assert files
    # These hold only events, pauses, xxx or phones.
    assert len(silent) == {"chat-testchat": 9, "transcript-formats": 1}.get(name, 0)
