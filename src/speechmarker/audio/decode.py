"""Any common audio or video file, as one channel at the one rate that every feature is measured at."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import av
import numpy as np
import soxr
from av.container import InputContainer

from speechmarker.errors import InputError, Unmeasurable

# Most acoustic features move with the rate, so every recording is brought to the same one.
SAMPLE_RATE = 16_000
LONGEST_HOURS = 6

_BLOCK = 2**16
_SEEK_MARGIN_SECONDS = 1.0
# These keep exact times after a seek. In others, a segment is found by decoding from the start.
_SEEKABLE_FORMATS = {"wav", "flac", "aiff", "w64"}


@dataclass(frozen=True)
class Audio:
    """float32 `samples` at `SAMPLE_RATE`, within ±1.

    `notes` pairs each fault with what was done about it. `joins` are the seconds at which something was cut out.
    """

    samples: np.ndarray
    source_rate: int
    channels: int
    codec: str
    notes: tuple[tuple[str, str], ...] = ()
    joins: tuple[float, ...] = ()

    @property
    def seconds(self) -> float:
        return len(self.samples) / SAMPLE_RATE


def decode(
    path: Path | str, *, start: float | None = None, end: float | None = None, channel: int | None = None
) -> Audio:
    """Decode from `start` to `end` seconds. `channel` counts from 1; without it, channels are mixed down.

    Raises `Unmeasurable` if the file holds no usable sound.
    """
    notes: list[tuple[str, str]] = []
    with _open(path) as container:
        stream = container.streams.audio[0].cctx
        rate, channels, codec = stream.sample_rate, stream.channels, stream.name
        stated = container.duration / av.time_base if container.duration else None
        if channel is not None and channel > channels:
            raise InputError(f"{path}: has {channels} channel(s), so there is no channel {channel}. They count from 1.")
        _check_length(path, (end or stated or 0) - (start or 0))
        blocks, length = [], 0
        for block in _resampled(container, start or 0.0, end, channel, notes):
            blocks.append(block)
            length += len(block)
            _check_length(path, length / SAMPLE_RATE)
    seconds = length / SAMPLE_RATE
    if not length and start and not notes:
        raise InputError(f"{path}: ends before start, which is {start:g}. Give start and end in seconds.")
    if not length:
        raise Unmeasurable("the audio file holds no samples")
    samples = _mix_down(blocks, notes)
    if not np.isfinite(samples).all():
        raise Unmeasurable("the audio has samples that are not numbers")
    if (expected := end or stated) and expected - (start or 0) > 1.05 * seconds + 0.5:
        notes.append(
            (f"the audio stops at {(start or 0) + seconds:.1f} s, not {expected:.1f} s", "the part present is used")
        )
    peak = max(samples.max(), -samples.min())
    if peak > 1:
        samples /= peak
    if peak > 1.2:
        notes.append((f"samples reach {peak:.3g} times full scale", "scaled down to fit"))
    if rate < SAMPLE_RATE:
        notes.append((f"recorded at {rate:,} Hz, so it lacks the highest frequencies", "resampled and used"))
    return Audio(samples, rate, channels, codec, tuple(dict.fromkeys(notes)))


def from_array(samples: np.ndarray, rate: float) -> np.ndarray:
    """Samples that are already in memory, of shape (n,) or (n, channels), as `decode` would give them."""
    samples = np.asarray(samples)
    if samples.dtype.kind not in "fi" or not np.isfinite(samples).all():
        raise InputError("samples must all be finite floats or signed integers.")
    if samples.ndim not in (1, 2) or not samples.size or samples.size > len(samples) ** 2:
        raise InputError(f"samples must have the shape (n,) or (n, channels), not {samples.shape}.")
    if not 1_000 <= rate <= 1e6:
        raise InputError(f"the sample rate must be in Hz, such as 16000, not {rate}.")
    _check_length("samples", len(samples) / rate)
    full_scale = -float(np.iinfo(samples.dtype).min) if samples.dtype.kind == "i" else 1.0
    mono = _mix_down([np.divide(samples, full_scale, dtype=np.float32).reshape(len(samples), -1)], [])
    return mono if rate == SAMPLE_RATE else soxr.resample(mono, rate, SAMPLE_RATE)


def _check_length(path: Path | str, seconds: float) -> None:
    if seconds > LONGEST_HOURS * 3600:
        raise InputError(f"{path}: lasts over {LONGEST_HOURS} hours, the limit. Give a start and an end, in seconds.")


@contextmanager
def _open(path: Path | str) -> Iterator[InputContainer]:
    try:
        # The whitelist keeps a playlist that poses as audio from reaching the network.
        with av.open(f"file:{path}", options={"protocol_whitelist": "file"}) as container:
            if not container.streams.audio or not container.streams.audio[0].cctx:
                raise Unmeasurable("the file has no audio track")
            yield container
    except av.FFmpegError as error:
        raise Unmeasurable(f"the audio cannot be decoded ({error.strerror})") from None


def _frames(container: InputContainer, notes: list[tuple[str, str]]) -> Iterator[av.AudioFrame]:
    damage = ("the audio file is damaged or cut short", "the part that decodes is used")
    try:
        for packet in container.demux(container.streams.audio[0]):
            try:
                yield from packet.decode()
            except av.InvalidDataError:
                notes.append(damage)
            if packet.is_corrupt:
                notes.append(damage)
    except av.FFmpegError:
        notes.append(damage)


def _blocks(container: InputContainer, start: float, notes: list[tuple[str, str]]) -> Iterator[tuple[int, np.ndarray]]:
    """(position of the first sample, samples × channels), at the stream's own rate, from `start` or before."""
    stream = container.streams.audio[0].cctx
    seeking = start > _SEEK_MARGIN_SECONDS and container.format.name in _SEEKABLE_FORMATS
    if seeking and container.duration and start * av.time_base >= container.duration:
        return
    if seeking:
        container.seek(int((start - _SEEK_MARGIN_SECONDS) * av.time_base))
    # Packed, since PyAV's planar frames fail from eight channels up.
    converter = av.AudioResampler(format="flt", layout=stream.layout, rate=stream.sample_rate, frame_size=_BLOCK)
    position = None
    for frame in chain(_frames(container, notes), [None]):
        if position is None:
            position = round((frame.time or 0) * stream.sample_rate) if frame and seeking else 0
        if frame:
            frame.pts = None
        try:
            converted = converter.resample(frame)
        except ValueError:
            raise Unmeasurable("the audio changes its rate or channels part way through") from None
        for block in converted:
            yield position, block.to_ndarray().reshape(block.samples, -1)
            position += block.samples


def _resampled(
    container: InputContainer, start: float, end: float | None, channel: int | None, notes: list[tuple[str, str]]
) -> Iterator[np.ndarray]:
    stream = container.streams.audio[0].cctx
    rate, width = stream.sample_rate, 1 if channel else stream.channels
    first, last = round(start * rate), None if end is None else round(end * rate)
    resampler = soxr.ResampleStream(rate, SAMPLE_RATE, width)
    for position, block in _blocks(container, start, notes):
        if last is not None and position >= last:
            break
        part = block[max(0, first - position) : None if last is None else last - position]
        part = np.ascontiguousarray(part[:, channel - 1 : channel] if channel else part)
        yield part if rate == SAMPLE_RATE else resampler.resample_chunk(part)
    yield resampler.resample_chunk(np.empty((0, width), dtype=np.float32), last=True)


def _mix_down(blocks: list[np.ndarray], notes: list[tuple[str, str]]) -> np.ndarray:
    """The mean of the live channels, with any that opposes the loudest turned over so as not to cancel it."""
    if blocks[0].shape[1] == 1:
        return np.concatenate(blocks)[:, 0]
    products = np.sum([block.T.astype(float) @ block for block in blocks], axis=0)
    power = products.diagonal()
    loudest = power.argmax()
    opposed = products[loudest] < -0.3 * np.sqrt(power * power[loudest])
    live = power >= 1e-6 * power[loudest]
    if (opposed & live).any():
        notes.append(("the channels are in opposite phase", "one was turned over before mixing"))
    weights = (np.where(opposed, -1.0, 1.0) * live / max(1, live.sum())).astype(np.float32)
    return np.concatenate([block @ weights for block in blocks])
