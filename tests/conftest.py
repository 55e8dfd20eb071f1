import os

# The tests run in two processes, which must not fight over the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")

from pathlib import Path

import pytest
from hypothesis import settings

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
    wav2vec2 = hf.Wav2Vec2Config(conv_dim=(8,) * 7, num_conv_pos_embedding_groups=2, **sizes)
    hf.Wav2Vec2Model(wav2vec2).save_pretrained(folder / "wav2vec2")
    hf.Wav2Vec2FeatureExtractor().save_pretrained(folder / "wav2vec2")
    return {name: str(folder / name) for name in ("bert", "wav2vec2")}


@pytest.fixture(scope="session")
def spacy_models():
    for model in ("en_core_web_sm", "zh_core_web_sm"):
        pytest.importorskip(model, reason="needs spaCy's small models, which `make test` installs")
