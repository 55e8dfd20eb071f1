"""Speech to words, by Whisper through faster-whisper."""

import ctypes
import platform
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from shutil import rmtree
from typing import Any

import huggingface_hub
import numpy as np

from speechmarker.audio.decode import SAMPLE_RATE
from speechmarker.audio.excerpts import Excerpts
from speechmarker.errors import InputError, require
from speechmarker.fingerprint import digest
from speechmarker.models import pretrained, torch_device, unavailable
from speechmarker.spans import Span, merged
from speechmarker.transcripts.model import Word
from speechmarker.transcripts.prose import Interval, timed_words

_WINDOW_SECONDS, _CHUNK_SECONDS = 30, 29.5
_CHUNKS_A_BATCH = 6
_MARGIN_SECONDS = 0.25
# Whisper copies the style of what came before, so these keep it from tidying away fillers and repetitions.
_PROMPTS = {
    "en": "Um, well, uh, I, I think so.",
    "zh": "嗯，那个，呃，我，我想是吧。",
    "yue": "嗯，即係，誒，我，我諗係啩。",
}
# Nobody says more words, or Chinese characters, than this in a second.
_FASTEST_RATE = 9
_LONGEST_LOOP = 30
_CUBLAS = "libcublas.so.12"
_FILES = ["*.json", "*.txt", "model.bin", "model.safetensors", "model-*.safetensors"]


@dataclass
class Recogniser:
    name: str
    language: str
    revision: str | None = None
    device: str = "auto"
    threads: int = 1

    def load(self) -> None:
        _ = self._pipeline

    def folder(self) -> Path:
        require("faster_whisper", "Transcribing")
        if torch_device(self.device) != "cpu" and platform.system() == "Linux":
            _load_cublas()
        return _converted(self.name, self.revision)

    @cached_property
    def _pipeline(self) -> Any:
        folder = self.folder()
        from faster_whisper import BatchedInferencePipeline, WhisperModel

        kind, _, index = torch_device(self.device).partition(":")
        if kind == "cpu":
            _reuse_freed_memory()
        precision = "int8" if kind == "cpu" else "float16"
        return BatchedInferencePipeline(WhisperModel(str(folder), kind, int(index or 0), precision, self.threads))

    def chunks(self, samples: np.ndarray, speech: np.ndarray) -> Iterator[tuple[Excerpts, list[Word]]]:
        """The intervals `speech` in pieces that fit Whisper's window, each with its words, timed within the piece.

        Whisper never hears a silence longer than half a second, which is where it would make things up.
        """
        runs = _packed(speech, _CHUNK_SECONDS)
        for first in range(0, len(runs), _CHUNKS_A_BATCH):
            yield from self._without_loops(samples, runs[first : first + _CHUNKS_A_BATCH])

    def _without_loops(self, samples: np.ndarray, runs: list[list[Span]]) -> Iterator[tuple[Excerpts, list[Word]]]:
        margins = np.array([-_MARGIN_SECONDS, _MARGIN_SECONDS])
        batch = [Excerpts(samples, merged(map(tuple, spans + margins))) for spans in runs]
        for spans, heard, words in zip(runs, batch, self._words(batch), strict=True):
            most = int(_FASTEST_RATE * heard.seconds)
            if sum(word.units for word in words) <= most and not _runs_on(words):
                yield heard, words
            elif heard.seconds > 4:
                # A loop also costs the words after it, so the halves are tried afresh.
                yield from self._without_loops(samples, _packed(np.array(spans), 0.6 * heard.seconds))
            else:
                yield heard, without_loop(words)[:most]

    def _words(self, batch: list[Excerpts]) -> list[list[Word]]:
        # Models before large-v3 have no token for Cantonese.
        known = self._pipeline.model.hf_tokenizer.token_to_id(f"<|{self.language}|>") is not None
        starts = _WINDOW_SECONDS * np.arange(len(batch))
        self._pipeline.last_speech_timestamp = 0.0
        segments, _ = self._pipeline.transcribe(
            np.concatenate(
                [np.pad(each.samples, (0, _WINDOW_SECONDS * SAMPLE_RATE - len(each.samples))) for each in batch]
            ),
            language=self.language if known else "zh",
            beam_size=1,
            initial_prompt=_PROMPTS[self.language],
            word_timestamps=True,
            clip_timestamps=[{"start": at, "end": at + each.seconds} for at, each in zip(starts, batch, strict=True)],
            max_new_tokens=min(400, 20 + int(20 * max(each.seconds for each in batch))),
            batch_size=len(batch),
        )
        found: list[list[Interval]] = [[] for _ in batch]
        for segment in segments:
            index = round(segment.seek / self._pipeline.model.frames_per_second / _WINDOW_SECONDS)
            for word in segment.words if segment.no_speech_prob < 0.6 or segment.avg_logprob > -1 else ():
                _append(found[index], Interval(None, word.word, word.start - starts[index], word.end - starts[index]))
        return [[word for _, word in timed_words(intervals)] for intervals in found]


def _load_cublas() -> None:
    """CTranslate2 is built for CUDA 12. torch's own cuBLAS may be a later one, and pip's is on no library path."""
    nvidia = find_spec("nvidia")
    folders = nvidia.submodule_search_locations or [] if nvidia else []
    bundled = (file for folder in folders for file in Path(folder).glob(f"cublas/lib/{_CUBLAS}"))
    try:
        ctypes.CDLL(str(next(bundled, _CUBLAS)), ctypes.RTLD_GLOBAL)
    except OSError:
        raise InputError(
            "Transcribing on a GPU needs cuBLAS 12. Run: pip install nvidia-cublas-cu12, or set device to cpu."
        ) from None


def _reuse_freed_memory() -> None:
    """glibc unmaps the encoder's buffers after each layer, and faulting them in again is a third of its time."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, most_mappings, most_arenas = -1, -4, -8
        for option, value in ((trim_threshold, 2**30), (most_mappings, 0), (most_arenas, 1)):
            ctypes.CDLL(None).mallopt(option, value)


def _append(words: list[Interval], piece: Interval) -> None:
    # The tokenizer splits "forty-two", "3.5" and, in Chinese, any Latin word.
    if words and (words[-1].text[-1:] + piece.text[:1]).isascii() and piece.text[:1] != " ":
        words[-1] = words[-1]._replace(text=words[-1].text + piece.text, end=piece.end)
    else:
        words.append(piece)


def _packed(speech: np.ndarray, most_seconds: float) -> list[list[Span]]:
    """Runs of intervals that last at most `most_seconds` with their margins, each cut at a long pause near its end."""
    room = most_seconds - 2 * _MARGIN_SECONDS
    cuts = [np.linspace(start, end, 2 + int((end - start) / room)) for start, end in speech]
    spans = np.array([span for each in cuts for span in pairwise(each)]).reshape(-1, 2)
    pauses = np.r_[spans[1:, 0] - spans[:-1, 1], np.inf][: len(spans)]
    kept = np.minimum(pauses, 2 * _MARGIN_SECONDS)
    ends, runs, first = np.cumsum(np.diff(spans)[:, 0] + kept) - kept, [], 0
    while first < len(spans):
        began = ends[first] - np.diff(spans[first])[0]
        late, last = np.searchsorted(ends, [began + 0.8 * room, began + room], "right").clip(first + 1)
        late = min(late, last - 1)
        last = late + 1 + pauses[late:last].argmax()
        runs.append([(start, end) for start, end in spans[first:last]])
        first = last
    return runs


def _runs_on(words: list[Word]) -> bool:
    """Whether it ends in one phrase over and over, with no time left to say the last of them in."""
    repeated = words[len(without_loop(words)) :]
    return (
        len(repeated) > 8 and sum((word.end or 0) - (word.start or 0) < 0.03 for word in repeated) > len(repeated) / 2
    )


def without_loop(words: list[Word]) -> list[Word]:
    """Without the repeats of a phrase that the words end by saying more than three times."""
    texts = [word.text.casefold() for word in words[:-1]]
    for period in range(1, _LONGEST_LOOP + 1):
        first = len(texts)
        while first > period and texts[first - 1] == texts[first - 1 - period]:
            first -= 1
        if len(texts) - first >= 3 * period:
            return words[:first]
    return words


def _converted(name: str, revision: str | None) -> Path:
    """The folder of the model in CTranslate2's format. One in transformers' format is converted once."""
    if Path(name).is_dir() and (Path(name) / "model.bin").is_file():
        return Path(name)
    folder = huggingface_hub.cached_assets_path("speechmarker", "whisper") / digest(name, revision)
    if folder.is_dir():
        return folder
    source = name
    if not Path(name).is_dir():
        try:
            source = huggingface_hub.snapshot_download(name, revision=revision, allow_patterns=_FILES)
        except Exception as error:  # the hub's client raises many kinds, and all mean the same here
            raise unavailable(name, error) from None
        if (Path(source) / "model.bin").is_file():
            return Path(source)
    if pretrained("AutoConfig", source, None).model_type != "whisper":
        raise unavailable(name, ValueError("it is not a Whisper model"))
    from ctranslate2.converters import TransformersConverter

    partial = folder.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        TransformersConverter(source).convert(str(partial), quantization="float16")
        pretrained("AutoTokenizer", source, None).backend_tokenizer.save(str(partial / "tokenizer.json"))
        pretrained("AutoFeatureExtractor", source, None).save_pretrained(partial)
        with suppress(OSError):  # another job got there first
            partial.rename(folder)
    finally:
        rmtree(partial, ignore_errors=True)
    return folder
