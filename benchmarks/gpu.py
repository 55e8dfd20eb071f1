"""The rankers and the embeddings on a GPU, against the same machine's CPU in result and in time.

    python benchmarks/gpu.py [rankers] [embeddings]

The encoders have their real architectures with random weights, and are fed arrays, so nothing is fetched.
"""

import sys
import tempfile
import time
from dataclasses import dataclass

import numpy as np
import torch
from plain_loop import PlainDDR, PlainDFR
from synthetic import shifted
from timing import print_header, print_row

from speechmarker.selection import DDR, DFR, DFS, FIR, DropoutFR
from speechmarker.selection.fold import Fold

N_PLANTED = 5
# The shapes of the presets: the selector, the number of features, and the number of folds.
RANKERS = {
    "DDR 50-128-32-2": (DDR(), 50, 250),
    "DFR 50-128-32-2": (DFR(), 50, 250),
    "FIR 50-128-32-2": (FIR(), 50, 250),
    "DFS 50-128-32-2": (DFS(), 50, 250),
    "DropoutFR 50-128-32-2": (DropoutFR(), 50, 250),
    "DFR 1500-512-128-32-2": (DFR(hidden=(512, 128, 32), s=500, p=100), 1_500, 5),
    "DFR 7129-128-32-2": (DFR(s=100, p=20), 7_129, 5),
}


def timed(work):
    started = time.perf_counter()
    result = work()
    torch.cuda.synchronize()
    return result, time.perf_counter() - started


def ranked(selector, folds, **settings):
    return timed(lambda: np.array([each.scores for each in selector.set_params(**settings).rank_folds(folds)]))


def plain_step(selector, X, y):
    """Seconds, with the plain loop on the GPU too."""
    if not isinstance(selector, DDR | DFR):
        return np.nan
    with torch.device("cuda"):
        sizes = () if isinstance(selector, DDR) else selector.mask_sizes(X.shape[1])
        loop = (PlainDFR if sizes else PlainDDR)(X, y, selector.hidden, *sizes)
        return [timed(lambda: [loop.round() for _ in range(20)])[1] for _ in range(2)][1] / 40


def rankers():
    torch.set_num_threads(1)
    titles = "Folds", "Full run, s", "GPU, µs a fold and step", "Against the plain loop", "Against a CPU core"
    print_header("Network", *titles, "Correlation with the CPU at 20 steps", "Planted in the top 10")
    for name, (selector, d, n_folds) in RANKERS.items():
        X, y, _ = shifted(97, d, N_PLANTED)
        folds, steps = [Fold(X, y, (0, 1), seed=seed) for seed in range(n_folds)], selector.steps
        # These first runs also compile the kernels.
        early = [
            ranked(selector, some, steps=20, device=device)[0][0]
            for device, some in (("cpu", folds[:1]), ("cuda", folds))
        ]
        on_cpu = ranked(selector, folds[:1], steps=200, device="cpu")[1] / 200
        scores, seconds = ranked(selector, folds, steps=steps, device="cuda")
        a_step, found = seconds / steps / n_folds, (np.argsort(-scores)[:, :10] < N_PLANTED).sum(axis=1).mean()
        ratios = (f"{other / a_step:,.0f}×".replace("nan×", "") for other in (plain_step(selector, X, y), on_cpu))
        agreement = f"{np.corrcoef(early)[0, 1]:.4f}"
        print_row(name, n_folds, f"{seconds:.0f}", f"{1e6 * a_step:.3g}", *ratios, agreement, f"{found:.1f} of 5")


def embeddings():
    import transformers as hf

    from speechmarker.audio.decode import SAMPLE_RATE, Audio
    from speechmarker.corpus.source import Source
    from speechmarker.features.extractor import Context
    from speechmarker.features.recording import Recording
    from speechmarker.features.speech_embedding import SpeechEmbedding
    from speechmarker.features.text_embedding import TextEmbedding

    @dataclass
    class Sound(Recording):
        samples: np.ndarray

        def whole_audio(self):
            return Audio(self.samples.copy(), SAMPLE_RATE, 1, "")

    torch.set_num_threads(8)
    random, letters = np.random.default_rng(0), list("abcdefghijklmnopqrstuvwxyz")
    sounds = [Sound(Source(), random.normal(0, 0.1, n).astype("f")) for n in random.integers(4e5, 14e5, 100)]
    texts = [Recording(Source(text=" ".join(random.choice(letters, n)))) for n in random.integers(50, 600, 1_000)]
    large = {"hidden_size": 1_024, "num_hidden_layers": 24, "num_attention_heads": 16, "intermediate_size": 4_096}
    large |= {"feat_extract_norm": "layer", "do_stable_layer_norm": True}
    whisper = {"d_model": 1_280, "encoder_layers": 32, "encoder_attention_heads": 20, "encoder_ffn_dim": 5_120}
    vocabulary = {token: n for n, token in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *letters])}
    of_text, of_waves = hf.BertTokenizer(vocab=vocabulary), hf.Wav2Vec2FeatureExtractor(return_attention_mask=True)
    encoders = {
        "bert": (hf.BertConfig(), of_text),
        "electra": (hf.ElectraConfig(**{key: getattr(hf.BertConfig(), key) for key in list(large)[:4]}), of_text),
        "wav2vec2": (hf.Wav2Vec2Config(**large), of_waves),
        "hubert": (hf.HubertConfig(**large), of_waves),
        "wavlm": (hf.WavLMConfig(**large), of_waves),
        "whisper": (
            hf.WhisperConfig(**whisper, decoder_layers=1, decoder_attention_heads=20),
            hf.WhisperFeatureExtractor(),
        ),
    }
    titles = "GPU, ms a recording", "Against a plain loop", "Against 8 CPU cores", "Largest relative error", "In 3.5 GB"
    print_header("Set", *titles)
    for name, (config, processor) in encoders.items():
        kind, recordings = (TextEmbedding, texts) if processor is of_text else (SpeechEmbedding, sounds)
        with tempfile.TemporaryDirectory() as folder:
            with torch.device("cuda"):
                hf.AutoModel.from_config(config).save_pretrained(folder)
            processor.save_pretrained(folder)
            gpu, cpu = (kind(Context(model=folder, device=device)) for device in ("cuda", "cpu"))
            gpu.load(), cpu.load()
        few = recordings[: len(recordings) // 100]
        expected, on_cpu = measured(cpu, few)
        measured(gpu, few)
        vectors, on_gpu = measured(gpu, recordings)
        plain = timed(lambda gpu=gpu, some=recordings[:30]: [one_at_a_time(gpu, each) for each in some])[1] / 30
        torch.cuda.empty_cache()
        torch.cuda.set_per_process_memory_fraction(3.5e9 / torch.cuda.mem_get_info()[1])
        cramped = measured(gpu, recordings[:20])[0]
        torch.cuda.set_per_process_memory_fraction(1.0)
        errors = (f"{relative_error(*pair):.0e}" for pair in ((vectors, expected), (vectors, cramped)))
        print_row(f"`{name}`", f"{1e3 * on_gpu:.3g}", f"{plain / on_gpu:.1f}×", f"{on_cpu / on_gpu:.0f}×", *errors)
        del gpu, cpu


def measured(extractor, recordings):
    vectors, seconds = timed(lambda: np.array(list(extractor.measure_all(recordings))))
    return vectors, seconds / len(recordings)


def one_at_a_time(extractor, recording):
    """As a script would: each recording alone, in float32."""
    if recording.has_text:
        parts = [extractor.processor(recording.speech.text, truncation=True, max_length=512, return_tensors="pt")]
    else:
        samples = recording.audio().samples
        windows = np.array_split(samples, -(-len(samples) // 480_000))
        parts = [extractor.processor(each, sampling_rate=16_000, return_tensors="pt") for each in windows]
    return torch.cat([extractor.states(each)[0] for each in parts]).mean(0).cpu()


def relative_error(vectors, expected):
    return (np.linalg.norm(vectors[: len(expected)] - expected, axis=1) / np.linalg.norm(expected, axis=1)).max()


if __name__ == "__main__":
    print(torch.cuda.get_device_name())
    for part in sys.argv[1:] or ["rankers", "embeddings"]:
        {"rankers": rankers, "embeddings": embeddings}[part]()
