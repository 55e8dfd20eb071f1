import numpy as np
import pytest
import torch
import transformers as hf
from sounds import RATE, phrase, recording_of

from speechmarker import InputError, extract
from speechmarker.corpus.source import Source
from speechmarker.errors import Unmeasurable
from speechmarker.features.extractor import Context
from speechmarker.features.recording import Recording
from speechmarker.features.speech_embedding import SpeechEmbedding
from speechmarker.features.text_embedding import TextEmbedding


@torch.no_grad()
def plain_states(folder, inputs, layer=-1):
    return hf.AutoModel.from_pretrained(folder)(**inputs, output_hidden_states=True).hidden_states[layer][0].numpy()


def text_states(folder, text, layer=-1):
    return plain_states(folder, hf.AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt"), layer)


def speech_states(folder, samples):
    return plain_states(
        folder, hf.AutoFeatureExtractor.from_pretrained(folder)(samples, sampling_rate=RATE, return_tensors="pt")
    )


def embed_texts(folder, texts, **options):
    return list(
        TextEmbedding(Context(model=folder), **options).measure_all([Recording(Source(text=text)) for text in texts])
    )


@pytest.mark.parametrize("layer", [-1, 1])
def test_a_text_gets_the_plain_mean_whatever_shares_its_batch(tiny_models, layer):
    folder = tiny_models["bert"]
    short, empty, _ = embed_texts(folder, ["a cat", " ... ", "the boy has dropped his cap into the water"], layer=layer)
    np.testing.assert_allclose(short, text_states(folder, "a cat", layer).mean(axis=0), atol=1e-5)
    assert isinstance(empty, Unmeasurable)


def test_first_token_pooling(tiny_models):
    folder = tiny_models["bert"]
    np.testing.assert_allclose(
        embed_texts(folder, ["a cat", "a longer text"], pooling="first")[0], text_states(folder, "a cat")[0], atol=1e-5
    )


def test_electra_through_the_same_extractor(tmp_path, tiny_models):
    tokenizer = hf.AutoTokenizer.from_pretrained(tiny_models["bert"])
    tokenizer.save_pretrained(tmp_path)
    sizes = {"embedding_size": 8, "hidden_size": 12, "num_hidden_layers": 1, "intermediate_size": 16}
    hf.ElectraForPreTraining(hf.ElectraConfig(vocab_size=len(tokenizer), **sizes)).save_pretrained(tmp_path)
    values = extract("electra", text="a cat", model=tmp_path)
    np.testing.assert_allclose(values, text_states(tmp_path, "a cat").mean(axis=0), atol=1e-5)


def test_a_long_text_is_covered_whole_in_weighted_windows(tiny_models):
    folder = tiny_models["bert"]
    windows = ["a " * 62, "b " * 62, "c " * 10]
    expected = np.concatenate([text_states(folder, window) for window in windows]).mean(axis=0)
    np.testing.assert_allclose(embed_texts(folder, ["".join(windows)])[0], expected, atol=1e-5)


@pytest.mark.parametrize(("seconds", "n_windows"), [(2, 1), (42, 3)])
def test_speech_gets_the_plain_mean_over_its_windows(tmp_path, tiny_models, seconds, n_windows):
    folder, samples = tiny_models["wav2vec2"], np.resize(phrase(), seconds * RATE)
    expected = np.concatenate([speech_states(folder, window) for window in np.split(samples, n_windows)]).mean(axis=0)
    recordings = [recording_of(tmp_path, each) for each in (samples, phrase())]
    np.testing.assert_allclose(
        next(SpeechEmbedding(Context(model=folder)).measure_all(recordings)), expected, atol=1e-5
    )


@pytest.mark.parametrize("name", ["wav2vec2", "hubert", "wavlm", "whisper"])
@pytest.mark.parametrize("layer", [-1, 1])
def test_a_clip_gets_the_plain_mean_whatever_shares_its_batch(tmp_path, tiny_models, name, layer):
    folder = tiny_models[name]
    clips = [np.resize(np.roll(phrase(), length), length) for length in (32_000, 30_400, 0, 32_000, 8_000)]
    found = list(
        SpeechEmbedding(Context(model=folder), layer).measure_all([recording_of(tmp_path, clip) for clip in clips])
    )
    assert isinstance(found.pop(2), Unmeasurable)
    model, processor = hf.AutoModel.from_pretrained(folder), hf.AutoFeatureExtractor.from_pretrained(folder)
    for values, clip in zip(found, filter(len, clips), strict=True):
        inputs = processor(clip, sampling_rate=RATE, return_tensors="pt")
        output = (model.encoder if name == "whisper" else model)(**inputs, output_hidden_states=True)
        states = output.last_hidden_state if layer == -1 else output.hidden_states[layer]
        np.testing.assert_allclose(values, states[0, : len(clip) // 320].mean(0).detach(), atol=1e-4)


def test_a_wrong_model_or_layer_is_named(tiny_models):
    with pytest.raises(InputError, match="nder `models`"):
        SpeechEmbedding(Context(model=tiny_models["bert"])).load()
    with pytest.raises(InputError, match="layers 0 to 2"):
        TextEmbedding(Context(model=tiny_models["bert"]), layer=7).columns()
