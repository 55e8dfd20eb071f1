"""CLAN's EVAL measures, worked out by hand from its rules."""

import re

import pytest
from writing import chat

from speechmarker import InputError, extract

CLASSIC = chat(
    "*INV:\twhat do you see ? •0_2000•",
    "%mor:\tpro:int|what mod|do pro:per|you v|see ?",
    # 8 words with the clitic, 7 without; 10 morphemes
    "*PAR:\t&-uh the [/] the boy's taking two cookies from it . •2000_12000•",
    "%mor:\tdet:art|the n|boy~aux|be&3S part|take-PRESP det:num|two n|cookie-PL prep|from pro:per|it .",
    # 9 words; 9 morphemes, since fused suffixes add none
    "*PAR:\t<she is> [//] she was very sad because that stool falled [: fell] [* m] 0down over .",
    "\t[+ gram] •12000_22000•",
    "%mor:\tpro:sub|she cop|be&PAST&13S adv|very adj|sad conj|because det:dem|that n|stool v|fall&PAST adv|over .",
    # 6 words, and not in the mean length
    "*PAR:\toh and the boy has xxx slipped . •22000_27000•",
    "%mor:\tco|oh coord|and det:art|the n|boy aux|have&3S part|slip-PASTP .",
    # 2 words; 5 morphemes
    "*PAR:\tunhappy ice+creams . •27000_32000•",
    "%mor:\tun#adj|happy n|+n|ice+n|cream-PL .",
    "*PAR:\tam I done [/] done ? [+ exc] •32000_40000•",
    "%mor:\tcop|be&1S pro:sub|I part|do&PASTP ?",
)
# 25 words in half a minute: 5 nouns, 4 verbs (taking, was, fell, slipped), 2 adjectives and 2 adverbs are open
# class, and all the rest but "oh" closed. "the", "boy" and "be" come twice. The propositions are taking, two,
# from; very, sad, because, that, fell, over; and, slipped; unhappy.
EXPECTED = {
    "duration": 30,
    "utterances_per_minute": 8,
    "mlu_utterances": 3,
    "mlu_words": (7 + 9 + 2) / 3,
    "mlu_morphemes": (10 + 9 + 5) / 3,
    "types": 22,
    "tokens": 25,
    "type_token_ratio": 22 / 25,
    "words_per_minute": 50,
    "verbs_per_utterance": 1,
    "percent_word_errors": 4,
    "utterance_errors_per_minute": 2,
    "idea_density": 12 / 25,
    "percent_nouns": 20,
    "percent_verbs": 16,
    "percent_auxiliaries": 8,
    "percent_prepositions": 4,
    "percent_adverbs": 8,
    "percent_adjectives": 8,
    "percent_conjunctions": 4,
    "percent_determiners": 12,
    "percent_pronouns": 8,
    "percent_plurals": 40,
    "percent_third_singular": 50,
    "percent_first_third_singular": 25,
    "percent_past": 50,
    "percent_past_participles": 25,
    "percent_present_participles": 25,
    "noun_verb_ratio": 5 / 4,
    "open_closed_ratio": 13 / 11,
    "open_class_per_minute": 26,
    "closed_class_per_minute": 22,
    "retracings_per_minute": 2,
    "repetitions_per_minute": 2,
}
UD_TIERS = [
    "det|the-Def-Art noun|boy~aux|be-Fin-Ind-Pres-S3 verb|take-Part-Pres-S num|two noun|cookie-Plur adp|from "
    "pron|it-Prs .",
    "pron|she-Prs-Nom-S3 aux|be-Fin-Ind-Past-S3-irr adv|very adj|sad-S1 sconj|because det|that-Def-Dem noun|stool "
    "verb|fall-Fin-Ind-Past-S3-irr adv|over .",
    "intj|oh cconj|and det|the-Def-Art noun|boy aux|have-Fin-Ind-Pres-S3 verb|slip-Part-Past-S .",
    "adj|unhappy-S1 noun|icecream-Plur .",
]


def in_ud_style():
    tiers = iter(["pron|what aux|do pron|you verb|see ?", *UD_TIERS, "aux|be pron|I adj|done ?"])
    return re.sub(r"(?m)(?<=^%mor:\t).*", lambda _: next(tiers), CLASSIC)


@pytest.mark.parametrize("measure", EXPECTED)
def test_each_measure_in_both_styles(measure):
    assert extract("linguistic", text=CLASSIC)[measure] == pytest.approx(EXPECTED[measure])
    # In UD style only clitics and plurals add a morpheme.
    in_ud = (9 + 9 + 3) / 3 if measure == "mlu_morphemes" else EXPECTED[measure]
    assert extract("linguistic", text=in_ud_style())[measure] == pytest.approx(in_ud)


def test_there_are_34():
    assert list(extract("linguistic", text=CLASSIC).index) == list(EXPECTED)
    assert len(EXPECTED) == 34


def test_mlue_leaves_an_utterance_out_of_the_mean_length_only():
    values = extract("linguistic", text=CLASSIC.replace("ice+creams .", "ice+creams . [+ mlue]"))
    assert (values["mlu_words"], values["tokens"]) == (8, 25)


@pytest.mark.parametrize(
    ("mor", "propositions"),
    [
        ("pro|it cop|be&3S adj|red", 1),
        ("pro|it cop|be&3S prep|on det:art|the n|shelf", 1),
        ("pro|it cop|be&3S det:art|a n|jar", 1),
        ("pro|he mod|can~neg|not v|reach", 2),
        ("pro|he aux|be&3S part|go-PRESP inf|to v|fall", 1),
        ("coord|either n|tea coord|or n|milk", 1),
        ("conj|if pro|he v|slip-3S adv|then pro|he v|fall-3S", 3),
        ("adv:int|how qn|many n|cup-PL", 1),
        ("det:poss|her det:num|two n|cup-PL", 2),
        ("pro|I v|see det:num|two", 1),
    ],
)
def test_idea_density_follows_cpidrs_rules(mor, propositions):
    values = extract("linguistic", text=chat(f"*PAR:\t{'word ' * len(mor.split())}.", f"%mor:\t{mor} ."))
    assert values["idea_density"] * values["tokens"] == pytest.approx(propositions)


def test_without_bullets_the_rates_are_null_and_the_rest_stand():
    values = extract("linguistic", text=re.sub("\x15.*\x15", "", CLASSIC))
    assert list(values.index[values.isna()]) == [name for name in EXPECTED if "minute" in name or name == "duration"]
    assert values["tokens"] == 25


def test_plain_text_is_tagged_and_has_no_transcribers_codes(spacy_models):
    values = extract("linguistic", text="The boys were taking it. She's sad.", tagger="spacy")
    assert (values["mlu_words"], values["percent_plurals"], values["verbs_per_utterance"]) == (3.5, 100, 1)
    assert values[["percent_word_errors", "repetitions_per_minute"]].isna().all()


def test_it_is_for_english():
    with pytest.raises(InputError, match="English only"):
        extract("linguistic", text="你好", language="zh")


@pytest.mark.parametrize(
    ("output", "source"),
    [
        ("mlu_mor_gra", "tiers/mor-gra"),
        ("mlt_mor_gra", "tiers/mor-gra"),
        ("mlu_xxx_exclude", "languages/manchester-anne"),
    ],
)
def test_counts_agree_with_clans_own_output(shared_data, output, source):
    printed = (shared_data / "chat-ud" / "clan-output" / f"{output}.txt").read_text()
    speakers = re.findall(r"Speaker: \*(\w+):.*?utterances = (\d+),.*?(morphemes|words) = (\d+)", printed, re.S)
    assert speakers
    for speaker, utterances, unit, count in speakers:
        values = extract(
            "linguistic", transcript=shared_data / "chat-ud" / "reference" / f"{source}.cha", participant=speaker
        )
        assert (values["mlu_utterances"], values[f"mlu_{unit}"] * int(utterances)) == (int(utterances), int(count))
