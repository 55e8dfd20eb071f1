"""Telling two speakers apart: by their voices, or by which microphone is louder."""

from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from speechmarker.audio.activity import frame_levels
from speechmarker.audio.decode import SAMPLE_RATE
from speechmarker.errors import InputError
from speechmarker.fingerprint import content_digest
from speechmarker.spans import Turn

_ENCODER_DIGEST = "39373b86598fa3da9fcddee6142382ef"
# With less, there is too little to tell a second voice from a change of tone.
SHORTEST_DIALOGUE_SECONDS = 12

_PIECE_SECONDS, _RELIABLE_PIECE_SECONDS = 1.6, 0.7
_PAUSE_SECONDS = 0.2
_LEAST_SECONDS_A_VOICE = 2.5
# How alike two groups of pieces are, relative to how alike each is to itself.
_SURELY_TWO, _SURELY_ONE = 0.82, 0.87
_LOUDER_DB = 6


def pieces_of(speech: np.ndarray) -> np.ndarray:
    """Speech cut at its pauses, and into equal parts short enough to be one speaker's. Shape (n, 2)."""
    cuts = np.flatnonzero(speech[1:, 0] - speech[:-1, 1] >= _PAUSE_SECONDS)
    runs = zip(speech[np.r_[0, cuts + 1], 0], speech[np.r_[cuts, -1], 1], strict=True)
    edges = (np.linspace(start, end, 2 + int((end - start) / _PIECE_SECONDS)) for start, end in runs)
    return np.array([piece for run in edges for piece in pairwise(run)])


def turns_by_channel(first: np.ndarray, second: np.ndarray, pieces: np.ndarray) -> list[Turn]:
    """`channel1`'s and `channel2`'s turns, or none unless each channel is at times clearly the louder."""
    powers = [10 ** (frame_levels(channel) / 10) for channel in (first, second)]
    frames = [slice(int(100 * start), int(100 * end) + 1) for start, end in pieces]
    lead = np.array([10 * np.log10(powers[0][each].sum() / powers[1][each].sum()) for each in frames])
    seconds = np.diff(pieces)[:, 0]
    if min(seconds[lead > _LOUDER_DB].sum(), seconds[lead < -_LOUDER_DB].sum()) < 1:
        return []
    return _turns(pieces, np.where(lead > 0, "channel1", "channel2"))


def turns_by_voice(samples: np.ndarray, pieces: np.ndarray) -> tuple[list[Turn], str]:
    """`voice1`'s and `voice2`'s turns, named in the order they speak, or none if there is one voice; and any doubt."""
    seconds = np.diff(pieces)[:, 0]
    if seconds.sum() < 2 * _LEAST_SECONDS_A_VOICE:
        return [], ""
    embeddings = _embeddings(samples, pieces)
    reliable = seconds >= _RELIABLE_PIECE_SECONDS
    likeness, centres = _best_split(embeddings[reliable], seconds[reliable])
    doubt = _SURELY_TWO < likeness < _SURELY_ONE
    if likeness > _SURELY_TWO:
        return [], "there may be a second voice" if doubt else ""
    apart = centres[0] - centres[1]
    evidence = (embeddings @ apart) / (apart @ apart / 2) * seconds
    is_first = _smoothed(evidence, np.where(pieces[1:, 0] > pieces[:-1, 1], 0.15, 0.8))
    return _turns(pieces, np.where(is_first == is_first[0], "voice1", "voice2")), ""


def _turns(pieces: np.ndarray, speakers: np.ndarray) -> list[Turn]:
    return list(map(Turn, *pieces.T.tolist(), speakers.tolist(), strict=True))


def _best_split(embeddings: np.ndarray, seconds: np.ndarray) -> tuple[float, np.ndarray]:
    """Of several runs of two-means, the split whose groups are least alike, and the groups' directions."""
    best = 1.0, embeddings[:2]
    if len(embeddings) < 4:
        return best
    centred = embeddings - embeddings.mean(axis=0)
    # One who says little is found from the most unusual pieces, and an even match from the main axes.
    unusual = embeddings[np.argsort(-np.linalg.norm(centred, axis=1))[:6]]
    axes = np.linalg.svd(centred, full_matrices=False)[2][:2]
    starts = [*(centred @ axis > 0 for axis in axes), *(_nearest(embeddings, piece, 3) for piece in unusual)]
    for group in starts:
        for _ in range(20):
            centres = np.array([embeddings[group].sum(axis=0), embeddings[~group].sum(axis=0)])
            centres /= np.linalg.norm(centres, axis=1, keepdims=True) + 1e-9
            group = embeddings @ (centres[0] - centres[1]) > 0
        if min(seconds[group].sum(), seconds[~group].sum()) >= _LEAST_SECONDS_A_VOICE:
            first, second = embeddings[group], embeddings[~group]
            likeness = first.mean(axis=0) @ second.mean(axis=0) / np.sqrt(_cohesion(first) * _cohesion(second))
            best = min(best, (float(likeness), centres), key=lambda split: split[0])
    return best


def _nearest(embeddings: np.ndarray, piece: np.ndarray, count: int) -> np.ndarray:
    return (-embeddings @ piece).argsort().argsort() < count


def _cohesion(group: np.ndarray) -> float:
    """The mean likeness of two different pieces."""
    return ((group.sum(axis=0) ** 2).sum() - len(group)) / (len(group) * (len(group) - 1))


def _smoothed(evidence: np.ndarray, switch_costs: np.ndarray) -> np.ndarray:
    """The best run of sides, where positive evidence favours True and each change of side has a cost."""
    lead = evidence.copy()
    for index, cost in enumerate(switch_costs, 1):
        lead[index] += np.clip(lead[index - 1], -cost, cost)
    sides = lead > 0
    for index in reversed(range(len(switch_costs))):
        if abs(lead[index]) <= switch_costs[index]:
            sides[index] = sides[index + 1]
    return sides


def _embeddings(samples: np.ndarray, pieces: np.ndarray) -> np.ndarray:
    import torch

    import speechmarker.compiling  # noqa: F401

    # isort: split
    from librosa import filters  # the rest of librosa is slow to import

    encoder, window, found = load_encoder(), torch.hann_window(400), []
    bands = torch.from_numpy(filters.mel(sr=SAMPLE_RATE, n_fft=400, n_mels=40))
    for first in range(0, len(pieces), 128):
        parts = [samples[int(start * SAMPLE_RATE) : int(end * SAMPLE_RATE)] for start, end in pieces[first:][:128]]
        batch = np.zeros((len(parts), int(_PIECE_SECONDS * SAMPLE_RATE) + 1), dtype=np.float32)
        for row, part in zip(batch, parts, strict=True):
            row[: len(part)] = part * 10 ** (-26 / 20) / (part.std() + 1e-9)
        spectra = torch.stft(torch.from_numpy(batch), 400, 160, window=window, pad_mode="constant", return_complex=True)
        with torch.inference_mode():
            states = encoder["lstm"]((bands @ spectra.abs() ** 2).mT)[0]
            last = states[range(len(parts)), [len(part) // 160 for part in parts]]
            found.append(torch.nn.functional.normalize(encoder["linear"](last).relu()).numpy())
    return np.concatenate(found)


def encoder_weights() -> Path:
    # The package is found, not imported: only its weights are used, and its imports no longer all work.
    package = find_spec("resemblyzer")
    if not package or not package.origin:
        raise InputError(
            "Finding the participant needs a speaker encoder: run `pip install --no-deps resemblyzer==0.1.4`. "
            "If only the participant is ever heard, set `listening: {find_participant: false}`."
        )
    weights = Path(package.origin).with_name("pretrained.pt")
    if not (weights.is_file() and content_digest(weights) == _ENCODER_DIGEST):
        raise InputError(f"{weights}: is not the known file. Run: pip install --no-deps -I resemblyzer==0.1.4")
    return weights


@cache
def load_encoder() -> Any:
    import torch

    encoder = torch.nn.ModuleDict(
        {"lstm": torch.nn.LSTM(40, 256, 3, batch_first=True), "linear": torch.nn.Linear(256, 256)}
    )
    # torch reads a file of this age only by unpickling it, which is why its digest is checked first.
    weights = torch.load(encoder_weights(), map_location="cpu", weights_only=False)["model_state"]
    encoder.load_state_dict({name: weights[name] for name in encoder.state_dict()})
    return encoder.eval()
