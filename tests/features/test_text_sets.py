"""`lexical`, `fluency`, and `pause` from transcripts."""

import math
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import wordfreq
from hypothesis import given
from hypothesis import strategies as st
from sounds import RATE, phrase, silence, spliced, tone, write_wav
from writing import WRITERS, chat, textgrid

from speechmarker import InputError, extract
from speechmarker.features.lexical import moving_type_token_ratio
from speechmarker.features.pause import pause_measures

PARSED = chat(
    "*PAR:\tshe saw the big dog . •0_20000•",
    "%mor:\tpron|she verb|see-Fin-Past det|the adj|big noun|dog .",
    "%gra:\t1|2|NSUBJ 2|5|ROOT 3|5|DET 4|5|AMOD 5|2|OBJ 6|2|PUNCT",
    "*PAR:\tdogs bark . •20000_30000•",
    "%mor:\tnoun|dog-Plur verb|bark-Fin-Pres .",
    "%gra:\t1|2|NSUBJ 2|0|ROOT 3|2|PUNCT",
)


def test_lexical_worked_by_hand():
    values = extract("lexical", text=PARSED, window=6)
    zipf = [
        math.log10(1e9 * wordfreq.word_frequency(word, "en"))
        for word in ["she", "saw", "the", "big", "dog", "dogs", "bark"]
    ]
    expected = {
        **{"utterances_per_minute": 4, "words_per_utterance": 3.5, "types": 6, "tokens": 7, "type_token_ratio": 6 / 7},
        **{"mattr": 5 / 6, "mean_word_frequency": np.mean(zipf), "median_word_frequency": np.median(zipf)},
        **{"pronoun_noun_ratio": 0.5, "noun_verb_ratio": 1, "max_tree_height": 3, "mean_tree_height": 2.5},
        **{"NOUN_per_minute": 4, "NOUN_share": 2 / 7, "ADJ_share": 1 / 7, "ADV_per_minute": 0},
    }
    assert values[list(expected)].to_dict() == pytest.approx(expected, abs=0.005)


@given(st.lists(st.sampled_from("abcdef"), min_size=5), st.integers(1, 5))
def test_mattr_is_the_mean_over_windows(words, window):
    windows = [words[start : start + window] for start in range(len(words) - window + 1)]
    assert moving_type_token_ratio(words, window) == pytest.approx(
        np.mean([len(set(each)) / window for each in windows])
    )


@pytest.mark.parametrize(
    ("language", "texts"),
    [("en", ["Dogs.", "She ran off."]), ("zh", ["狗。", "他很快就跑了。"]), ("yue", ["狗。", "佢走咗喇。"])],
)
def test_columns_never_depend_on_the_text_and_shares_add_up(spacy_models, language, texts):
    first, second = (extract("lexical", text=text, language=language, tagger="spacy") for text in texts)
    assert list(first.index) == list(second.index)
    assert second.filter(like="_share").sum() == pytest.approx(1)
    assert second.filter(like="per_minute").isna().all()
    assert ("max_tree_height" in first) == (language != "yue")


def test_audio_gives_the_duration_only_if_nobody_else_speaks(tmp_path, spacy_models):
    audio = write_wav(tmp_path / "a.wav", tone(6))
    assert extract("lexical", text="Dogs bark.", audio=audio, tagger="spacy")["NOUN_per_minute"] == 10
    shared = extract("lexical", text="A: Well?\nB: Dogs bark.", participant="B", audio=audio, tagger="spacy")
    assert np.isnan(shared["NOUN_per_minute"])


def test_fluency_worked_by_hand():
    text = chat(
        "*PAR:\t&-um the [/] the &-uh cat &+d dog . •0_14000•",
        "%mor:\tdet|the noun|cat noun|dog .",
        "*PAR:\t<a horse> [/] a horse &-er and cats . •32000_48000•",
        "%mor:\tdet|a noun|horse cconj|and noun|cat-Plur .",
    )
    values = extract("fluency", text=text, content_units={"kitten": ["cat"], "a horse": None, "do": ["og", "cat and"]})
    counts = {"filled_pauses": 3, "filled_pauses_at_start": 1, "filled_pauses_before_noun": 1, "fragments": 1}
    counts |= {"immediate_repetitions": 2, "distant_repetitions": 1}
    for name, count in counts.items():
        assert (values[f"{name}_per_minute"], values[f"{name}_per_100_words"]) == (2 * count, 10 * count), name
    assert values["speech_rate"] == 20
    assert list(values.filter(like="new_words")) == [3, 0, 4, 0]
    assert (values["content_units"], values["content_units_per_minute"]) == (2, 4)


def test_cantonese_animal_naming():
    values = extract(
        "fluency", text="老虎, <PAU>獅子, 誒, 獅子, 馬騮, 老虎", language="yue", content_units={"狮子": [], "貓": []}
    )
    per_five_words = values.filter(like="per_100_words") / 20
    assert list(per_five_words.filter(regex="^(filled_pauses_per|immediate|distant)")) == [1, 1, 1]
    assert values["content_units"] == 1


WORDS = [
    *[
        ("PAR - words", *row)
        for row in [
            (1, 1.5, "one"),
            (1.6, 2, "two"),
            (2, 3.5, "sil"),
            (3.5, 4, "three"),
            (9, 9.6, "four"),
            (10.3, 11, "five"),
        ]
    ],
    ("INV - words", 5, 6, "yes"),
    ("PAR - phones", 1, 1.5, "W"),
]


def test_pauses_and_articulation_from_word_times_stop_at_another_speakers_turn(spacy_models):
    values = extract("pause", text=textgrid(WORDS), participant="PAR")
    np.testing.assert_allclose(values, pause_measures(np.array([0.1, 1.5, 0.7]), 2.7, 5))
    rates = extract("fluency", text=textgrid(WORDS), participant="PAR", tagger="spacy")
    assert (rates["speech_rate"], rates["articulation_rate"]) == pytest.approx((60, 60 * 5 / 2.8))


def test_timed_pause_tags():
    text = chat(
        "*PAR:\t(2.0) one (1.5) two . •0_10000•",
        "*PAR:\t(0.7) three (4.5) . •10000_20000•",
        "*INV:\tyes (3.0) yes . •20000_25000•",
    )
    np.testing.assert_allclose(extract("pause", text=text), pause_measures(np.array([1.5, 0.7]), 17.8, 3))


def test_a_tag_with_no_length_gets_it_from_the_audio(tmp_path):
    audio = write_wav(tmp_path / "a.wav", spliced([0.7, 0.1, 2.5, 0.2, 1.5]))
    text = "老虎 <PAU> 獅子, 馬騮 <PAU> 大象, 斑馬 <PAU> 兔仔"
    lengths = extract("pause", audio=audio, text=text, language="yue", source="tags").filter(like="mean_length")
    np.testing.assert_allclose(lengths, [0, 0.7, 1.5, 2.5, 0, 0], atol=0.04)
    with pytest.raises(InputError, match="no audio to take them from"):
        extract("pause", text=text, language="yue")


def test_audio_features_hear_only_the_participant(tmp_path):
    seconds = len(phrase()) / RATE
    parts = [tone(2), phrase(), silence(0.75), phrase(), silence(1), tone(2), silence(1), phrase()]
    audio = write_wav(tmp_path / "a.wav", np.concatenate(parts))
    edges = np.cumsum([0, *map(len, parts)]) / RATE
    rows = [
        (who, edges[index], edges[index + 1], "some words")
        for index, who in {0: "INV", 1: "PAR", 3: "PAR", 5: "INV", 7: "PAR"}.items()
    ]
    alone = write_wav(tmp_path / "b.wav", np.concatenate([*parts[1:4], parts[7]]))
    pd.testing.assert_series_equal(
        extract("egemaps", audio=audio, text=textgrid(rows), participant="PAR"), extract("egemaps", audio=alone)
    )
    pauses = extract("pause", audio=audio, text=textgrid(rows), participant="PAR")
    assert pauses["pause_0.5-1s_per_minute"] == pytest.approx(60 / (3 * seconds + 0.75), rel=0.05)
    assert not pauses.filter(regex="_(1-2|2-3|3-4|over_4)s").any()


@pytest.mark.parametrize("name", ["linguistic", "lexical", "fluency", "pause", "bert"])
def test_neither_the_header_nor_the_files_name_changes_a_feature(tmp_path, tiny_models, name):
    (tmp_path / "control.cha").write_text(PARSED)
    (tmp_path / "dementia.cha").write_text(PARSED.replace("Control", "ProbableAD").replace("|29|", "|11|"))
    first, second = (extract(name, transcript=file, model=tiny_models.get(name)) for file in tmp_path.iterdir())
    assert first.notna().any()
    pd.testing.assert_series_equal(first, second)


@pytest.mark.parametrize("name", ["lexical", "fluency"])
def test_timed_formats_give_the_same_features(spacy_models, name):
    rows = [
        ("PAR", 1.0, 3.0, "The boy, uh, has the cookie."),
        ("INV", 3.0, 4.0, "Yes?"),
        ("PAR", 5.0, 9.0, "He is falling."),
    ]
    results = [
        extract(name, text=WRITERS[suffix](rows), participant="PAR", tagger="spacy")
        for suffix in (".srt", ".vtt", ".eaf", ".json", ".TextGrid")
    ]
    assert results[0].filter(like="per_minute").notna().all()
    assert all(result.equals(results[0]) for result in results)


@pytest.mark.parametrize("name", ["linguistic", "lexical", "fluency", "bert"])
def test_one_sonnet_in_five_formats(shared_data, spacy_models, tiny_models, name):
    files = [file for file in (shared_data / "transcript-formats" / "aeneas").glob("sonnet*") if file.suffix != ".mp3"]
    results = pd.DataFrame(
        [extract(name, transcript=file, tagger="spacy", model=tiny_models.get(name)) for file in files]
    )
    assert len(results) == 5
    np.testing.assert_allclose(results, results.iloc[[0] * 5], rtol=1e-9)


@pytest.mark.parametrize("name", ["acoustic_corpus", "cold_corpus"])
def test_pauses_equal_the_textgrids_empty_intervals(shared_data, name):
    path = shared_data / "english-aligned" / f"{name}.TextGrid"
    intervals = re.findall(r'\n([\d.]+)\n([\d.]+)\n"(?!Interval)(.*)"', path.read_text().partition('"phones"')[0])
    lengths = np.array([float(end) - float(start) for start, end, _ in intervals[1:-1]])
    empty = np.array([not text for *_, text in intervals[1:-1]])
    np.testing.assert_allclose(
        extract("pause", transcript=path), pause_measures(lengths[empty], lengths[~empty].sum(), (~empty).sum())
    )


def test_cantonese_tag_counts_equal_a_direct_count(shared_data):
    for path in sorted((shared_data / "hkcancor" / "chat").iterdir())[::6]:
        speaker = re.search(r"\*(XX.):", path.read_text())[1]
        tiers = re.findall(rf"^\*{speaker}:.*\n%mor:(.*)", path.read_text().replace("\n\t", " "), re.M)
        direct = Counter(tag.lower() for tier in tiers for tag in re.findall(r"(\w+)\|", tier) if tag != "w")
        values = extract("lexical", transcript=path, language="yue", participant=speaker)
        counts = (
            (values.filter(like="_share") * values["tokens"]).round().rename(lambda name: name.removesuffix("_share"))
        )
        assert counts[counts > 0].to_dict() == direct
