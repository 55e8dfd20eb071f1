import os

# The tests run in two processes, which must not fight over the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import json
from pathlib import Path

import pytest
from hypothesis import settings

# Before a test imports librosa or the hub's client.
import speechmarker.compiling
import speechmarker.models  # noqa: F401

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the open data sets in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def tiny_models(tmp_path_factory):
    """Real architectures with small random weights, saved to folders."""
    import torch
    import transformers as hf

    folder = tmp_path_factory.mktemp("models")
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    letters = "abcdefghijklmnopqrstuvwxyz"
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *letters, *(f"##{letter}" for letter in letters)]
    hf.BertTokenizer(vocab={token: index for index, token in enumerate(tokens)}).save_pretrained(folder / "bert")
    bert = hf.BertConfig(vocab_size=len(tokens), max_position_embeddings=64, **sizes)
    hf.BertModel(bert).save_pretrained(folder / "bert")
    sizes |= {"conv_dim": (8,) * 7, "num_conv_pos_embedding_groups": 2}
    like_the_large_ones = {"feat_extract_norm": "layer", "do_stable_layer_norm": True}
    for name, config in {
        "wav2vec2": hf.Wav2Vec2Config(**sizes),
        "hubert": hf.HubertConfig(**sizes, **like_the_large_ones),
        "wavlm": hf.WavLMConfig(**sizes, **like_the_large_ones),
    }.items():
        hf.AutoModel.from_config(config).save_pretrained(folder / name)
        hf.Wav2Vec2FeatureExtractor(return_attention_mask=name != "wav2vec2").save_pretrained(folder / name)
    (folder / "letters.json").write_text(json.dumps({each: n for n, each in enumerate(["<pad>", "|", *letters])}))
    speller = hf.Wav2Vec2CTCTokenizer(folder / "letters.json", bos_token=None, eos_token=None, unk_token="<pad>")
    hf.Wav2Vec2Processor(hf.Wav2Vec2FeatureExtractor(), speller).save_pretrained(folder / "aligner")
    hf.Wav2Vec2ForCTC(hf.Wav2Vec2Config(vocab_size=len(speller), **sizes)).save_pretrained(folder / "aligner")
    halves = {"layers": 2, "attention_heads": 2, "ffn_dim": 32}
    sizes = {f"{half}_{name}": size for half in ("encoder", "decoder") for name, size in halves.items()}
    hf.WhisperModel(hf.WhisperConfig(d_model=16, **sizes)).save_pretrained(folder / "whisper")
    hf.WhisperFeatureExtractor().save_pretrained(folder / "whisper")
    return {model.name: str(model) for model in folder.iterdir() if model.is_dir()}


@pytest.fixture(scope="session")
def spacy_models():
    for model in ("en_core_web_sm", "zh_core_web_sm"):
        pytest.importorskip(model, reason="needs spaCy's small models, which `make test` installs")


@pytest.fixture(scope="session")
def hub():
    from speechmarker import InputError
    from speechmarker.models import resolve_revision

    try:
        resolve_revision("openai/whisper-tiny")
    except InputError:
        pytest.skip("needs to fetch models from the Hugging Face hub")
