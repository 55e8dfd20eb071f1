import pickle

import pytest
import torch
from writing import chat

from speechmarker import InputError
from speechmarker.models import old_checkpoints_allowed
from speechmarker.transcripts import taggers
from speechmarker.transcripts.grammar import depths
from speechmarker.transcripts.participant import speech_of
from speechmarker.transcripts.reading import parse_transcript
from speechmarker.transcripts.tagging import tag_all


def tokens(text, language="en", tagger="spacy", retag=False):
    [utterances] = tag_all([speech_of(parse_transcript(text), None)], language, tagger, retag)
    return [token for utterance in utterances for token in utterance.tokens]


def test_spacy_gives_the_tokens_of_a_ud_mor_tier(spacy_models):
    text = chat(
        "*PAR:\t&-um she's washing the [/] the dishes and he was tall .",
        "%mor:\tpron|she-Prs-Nom-S3~aux|be-Fin-Ind-Pres-S3 verb|wash-Part-Pres-S det|the-Def-Art",
        "\tnoun|dish-Plur cconj|and pron|he-Prs-Nom-S3 aux|be-Fin-Ind-Past-S3-irr adj|tall-S1 .",
    )
    own, retagged = (
        [token._replace(text="", depth=None) for token in tokens(text, retag=retag)] for retag in (False, True)
    )
    assert own == retagged
    assert [token.category for token in own] == ["pro", "aux", "part", "det:art", "n", "coord", "pro", "cop", "adj"]


def test_text_in_capitals_is_not_taken_for_names(spacy_models):
    assert [token.upos for token in tokens("I SAW THE BROWN DOG")] == ["PRON", "VERB", "DET", "ADJ", "NOUN"]


def test_a_transcripts_own_tags_need_no_tagger(monkeypatch):
    monkeypatch.setattr("speechmarker.transcripts.tagging.load_tagger", None)
    assert tokens(chat("*PAR:\tdogs .", "%mor:\tn|dog-PL ."), tagger="stanza")[0].marks == {"PL"}


def stanza_document(rows):
    from stanza.utils.conll import CoNLL

    lines, position = [], 0
    for number, row in enumerate(rows, 1):
        text, lemma, upos, xpos, features, head, relation = row.split()
        place = f"start_char={position}|end_char={position + len(text)}"
        lines.append("\t".join([str(number), text, lemma, upos, xpos, features, head, relation, "_", place]))
        position += len(text) + 1
    return CoNLL.conll2doc(input_str="\n".join(lines) + "\n\n")


def test_stanzas_documents():
    english = [
        "the the DET DT Definite=Def|PronType=Art 2 det",
        "dogs dog NOUN NNS Number=Plur 4 nsubj",
        "were be AUX VBD Mood=Ind|Tense=Past|VerbForm=Fin 4 cop",
        "wet wet ADJ JJ Degree=Pos 0 root",
        ". . PUNCT . _ 4 punct",
    ]
    found = [
        (at, token.category, set(token.marks), token.depth)
        for at, token in taggers.from_stanza(stanza_document(english), "en")
    ]
    assert found == [(0, "det:art", set(), 3), (4, "n", {"PL"}, 2), (9, "cop", {"PAST"}, 2), (14, "adj", set(), 1)]
    mandarin = ["他 他 PRON PRP _ 3 nsubj", "也 也 ADV RB _ 3 advmod", "来 来 VERB VV _ 0 root"]
    assert [token.tag for _, token in taggers.from_stanza(stanza_document(mandarin), "zh")] == ["PN", "AD", "VV"]


def test_stanza_without_its_model_says_so_and_does_not_switch(monkeypatch):
    def offline(*_, **__):
        raise ConnectionError("no route")

    monkeypatch.setattr("stanza.Pipeline", offline)
    with pytest.raises(InputError, match=r"no route.*`tagger: spacy`"):
        taggers.load_tagger.__wrapped__("stanza", "en")


def test_either_script_gives_the_same_mandarin_tags(spacy_models):
    simplified = tokens("这个男孩正在厨房里拿饼干。", "zh")
    assert simplified == tokens("這個男孩正在廚房裡拿餅乾。", "zh")
    assert {"男孩": "NN", "拿": "VV"}.items() <= {token.text: token.tag for token in simplified}.items()


def test_either_script_gives_the_same_cantonese_tags():
    assert tokens("我哋听日去买东西", "yue") == tokens("我哋聽日去買東西", "yue")
    assert [token.text for token in tokens("吓？食晒喇", "yue")] == ["吓", "食", "晒", "喇"]


def test_english_inside_cantonese_stays_apart():
    found = [(token.text, token.tag) for token in tokens("我同個partner去happy hour喇", "yue")]
    assert [pair for pair in found if pair[0].isascii()] == [("partner", "xx"), ("happy", "xx"), ("hour", "xx")]
    assert (found[0], found[-1]) == (("我", "r"), ("喇", "y"))


def test_depths():
    assert depths([1, -1, 3, 1]) == [2, 1, 3, 2]
    assert depths([1, 0]) is None
    assert depths([5]) is None


def test_a_transcripts_tags_do_not_depend_on_what_shares_its_batch(spacy_models):
    texts = ["The boy's stool is falling. Um.", "*PAR:\tit ran .\n%mor:\tpron|it verb|run .", "She washes the dishes."]
    speeches = [speech_of(parse_transcript(text), None) for text in texts]
    assert tag_all(speeches, "en", "spacy", False) == [tag_all([each], "en", "spacy", False)[0] for each in speeches]


def test_a_model_that_stanza_saved_loads_only_from_its_own_folder(tmp_path):
    from stanza.models.common.char_model import CharacterLanguageModel
    from stanza.models.common.vocab import CharVocab

    sizes = {"char_emb_dim": 4, "char_hidden_dim": 4, "char_num_layers": 1, "char_dropout": 0, "char_rec_dropout": 0}
    model, file = CharacterLanguageModel(sizes, {"char": CharVocab([list("abc")])}), str(tmp_path / "own" / "m.pt")
    model.save(file)
    with old_checkpoints_allowed(tmp_path / "own"):
        assert CharacterLanguageModel.load(file).decoder.weight.equal(model.decoder.weight)
    if torch.__version__ >= "2.16":
        with old_checkpoints_allowed(tmp_path / "other"), pytest.raises(pickle.UnpicklingError):
            CharacterLanguageModel.load(file)
