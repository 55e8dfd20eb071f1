"""Transcription, alignment and finding the participant, on open recordings.

    python benchmarks/listening.py DATA [errors] [speed] [boundaries] [pauses] [speakers] [--asr MODEL]

DATA holds the folders librispeech-passages, speechocean762, mandarin-read, hkcancor and english-aligned.
"""

import argparse
import itertools
import re
import tempfile
import time
from pathlib import Path

import jiwer
import numpy as np
import pandas as pd
import soundfile
import torch
from praatio import textgrid
from timing import print_header, print_row

from speechmarker.audio.decode import SAMPLE_RATE, decode
from speechmarker.corpus.source import Source
from speechmarker.features.listening import Listener
from speechmarker.features.pause_finding import from_word_times
from speechmarker.features.recording import Recording
from speechmarker.transcripts.tagging import other_scripts

ALIGNER = "facebook/wav2vec2-base-960h"


def listener(uses, language="en", asr="openai/whisper-base", **options):
    return Listener(uses, language, {"asr": (asr, None), "aligner": (ALIGNER, None)}, device="cpu", **options)


def recognised(ear, path):
    recording = ear.heard(Source(audio=path))
    return " ".join(word.text for each in recording.transcript.utterances for word in each.words)


def error_rate(truth, found, language="en"):
    """By word after Whisper's English normaliser, which spells numbers alike; by simplified character in Chinese."""
    from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

    def tidy(text):
        return (
            EnglishTextNormalizer({})(text) if language == "en" else " ".join(re.findall(r"\w", other_scripts(text)[0]))
        )

    return jiwer.wer([tidy(text) for text in truth], [tidy(text) for text in found])


def listed(folder):
    rows = pd.read_csv(folder / "participants.csv")
    return [folder / name for name in rows["audio"]], list(rows["text"])


def errors(data, asr):
    cantonese = sorted((data / "hkcancor" / "samples").glob("*.mp3"))
    said = [re.sub(r"(?m)^\w+:", "", path.with_suffix(".txt").read_text()) for path in cantonese]
    print_header("Corpus", "Error rate")
    for name, language, (paths, truth) in (
        ("librispeech-passages", "en", listed(data / "librispeech-passages")),
        ("mandarin-read", "zh", listed(data / "mandarin-read")),
        ("hkcancor", "yue", (cantonese, said)),
    ):
        ear = listener(["text"], language, asr, find_participant=False)
        print_row(name, f"{error_rate(truth, [recognised(ear, path) for path in paths], language):.1%}")


def speed(data, asr):
    import transformers

    paths, truth = listed(data / "librispeech-passages")
    ear, pipeline = listener(["text"], asr=asr, find_participant=False), transformers.pipeline(model=asr, device="cpu")

    def theirs(path, times):
        settings = {"language": "en", "num_beams": 1}
        return pipeline(decode(path).samples, return_timestamps=times, generate_kwargs=settings)["text"]

    # Ours goes last, since it tunes the process's allocator.
    rivals = {
        "transformers, word times": lambda path: theirs(path, "word"),
        "transformers, segment times": lambda path: theirs(path, True),
        "speechmarker": lambda path: recognised(ear, path),
    }
    seconds, texts = {}, {}
    for name, rival in rivals.items():
        if name == "speechmarker":
            ear.recogniser.load()
        started = time.process_time()
        texts[name] = [rival(path) for path in paths]
        seconds[name] = time.process_time() - started
    print_header("Transcriber", "CPU s", "Against ours", "Word error rate")
    for name, taken in seconds.items():
        print_row(
            name, f"{taken:.0f}", f"{taken / seconds['speechmarker']:.1f}×", f"{error_rate(truth, texts[name]):.1%}"
        )


def word_tier(path, tier):
    entries = textgrid.openTextgrid(str(path), False, reportingMode="silence").getTier(tier).entries
    return [entry for entry in entries if entry.label not in ("sil", "sp", "<SIL>")]


def aligned_words(data):
    """Each recording's path and true words. Both of the interview's speakers are put in one line."""
    folder = data / "english-aligned"
    tiers = {"acoustic_corpus": ["words"], "cold_corpus": ["words"], "KY25A_1": ["KY25A - words", "IVR - words"]}
    return [
        (
            folder / f"{name}.flac",
            sorted(word for tier in names for word in word_tier(folder / f"{name}.TextGrid", tier)),
        )
        for name, names in tiers.items()
    ]


def aligned(ear, path, words):
    return Recording(ear.listen(source := Source(audio=path, text=" ".join(words))).added_to(source))


def boundaries(data, asr=None):
    ear, misses = listener(["text", "word_times"]), {}
    for path, truth in aligned_words(data):
        found = aligned(ear, path, [word.label for word in truth]).speech.words
        misses[path.stem] = np.abs(
            np.subtract([(word.start, word.end) for word in found], [word[:2] for word in truth])
        )
    misses["all"] = np.concatenate(list(misses.values()))
    print_header("Recording", "Words", "Median error, ms", "90th percentile")
    for name, each in misses.items():
        print_row(name, len(each), *(f"{1e3 * np.percentile(each, share):.0f}" for share in (50, 90)))
    return np.median(misses["all"])


def room_noise(samples, length, random):
    """Noise with the spectrum of the recording's quietest tenth."""
    frames = samples[: len(samples) // 512 * 512].reshape(-1, 512) * np.hanning(512)
    quiet = frames[np.argsort(frames.std(axis=1))[: len(frames) // 10]]
    shape = np.sqrt((np.abs(np.fft.rfft(quiet)) ** 2).mean(axis=0) / (np.hanning(512) ** 2).sum())
    white = np.fft.rfft(random.standard_normal(length))
    return np.fft.irfft(white * np.interp(np.linspace(0, 256, len(white)), range(257), shape), length)


def pauses(data, asr=None, draws=10):
    """Room noise is put between words that the TextGrid has touching. Its own gaps are true pauses too.

    A pause is found if a reported one covers most of it, and a reported one is false if it touches no true one.
    """
    ear, random, misses, n_false, n_reported = listener(["text", "word_times"]), np.random.default_rng(0), [], 0, 0
    for (path, words), _ in itertools.product(aligned_words(data)[:2], range(draws)):
        samples, gaps = decode(path).samples, np.array([b.start - a.end for a, b in itertools.pairwise(words)])
        places = np.sort(random.choice(np.flatnonzero(gaps < 1e-3), 12, replace=False))
        lengths = np.exp(random.uniform(np.log(0.15), np.log(4), len(places)))
        parts = np.split(samples, [round(words[place].end * SAMPLE_RATE) for place in places])
        noises = [room_noise(samples, round(length * SAMPLE_RATE), random) for length in lengths]
        spliced = np.concatenate([parts[0], *itertools.chain(*zip(noises, parts[1:], strict=True))])
        with tempfile.TemporaryDirectory() as folder:
            soundfile.write(file := Path(folder) / "a.wav", spliced, SAMPLE_RATE, "FLOAT")
            speech = aligned(ear, file, [word.label for word in words]).speech
        found = np.array([(a.end, b.start) for a, b in itertools.pairwise(speech.words) if b.start - a.end >= 0.05])
        found = found[np.isin(np.diff(found)[:, 0].round(4), from_word_times(speech).lengths.round(4))]
        gaps[places] = lengths
        starts = (
            np.array([word.end for word in words[:-1]]) + np.cumsum(np.bincount(places + 1, lengths, len(words)))[:-1]
        )
        overlap = np.minimum(found[:, 1:], starts + gaps) - np.maximum(found[:, :1], starts)
        for at in places[lengths > 0.25]:
            best = overlap[:, at].argmax()
            misses.append(abs(np.diff(found[best])[0] - gaps[at]) if overlap[best, at] > gaps[at] / 2 else np.nan)
        n_reported, n_false = n_reported + len(found), n_false + (overlap.max(axis=1) <= 0.01).sum()
    figures = np.mean(~np.isnan(misses)), np.nanmedian(misses), n_false / n_reported
    print(f"\nOf {24 * draws} spliced pauses, {len(misses)} are over 0.25 s.")
    print("{:.1%} of those are found, within a median {:.3f} s. {:.1%} of reported pauses are false.".format(*figures))
    return figures


def dialogue(first, second, random):
    """Turns cut from two readings at their quietest moments: 3 to 12 s of the first, and 1 to 4 s of the second."""
    parts, owners, left = [], [], [first, second]
    while min(map(len, left)) > 13 * SAMPLE_RATE:
        for who, (low, high) in ((1, (1, 4)), (0, (3, 12))):
            near = int(random.uniform(low, high) * SAMPLE_RATE)
            cut = near + 800 * left[who][near : near + 16_000].reshape(-1, 800).std(axis=1).argmin() + 400
            parts.append(left[who][:cut])
            owners.append(np.full(cut, who))
            left[who] = left[who][cut:]
    return np.concatenate(parts), np.concatenate(owners)


def turns_in(samples):
    with tempfile.TemporaryDirectory() as folder:
        soundfile.write(file := Path(folder) / "a.wav", samples, SAMPLE_RATE, "FLOAT")
        return listener(["audio"]).listen(Source(audio=file)).turns


def share_right(samples, owners):
    from speechmarker.audio.activity import speech_intervals

    found, spoken = np.zeros(len(samples)), np.zeros(len(samples), dtype=bool)
    for start, end, speaker in turns_in(samples):
        found[int(start * SAMPLE_RATE) : int(end * SAMPLE_RATE)] = speaker != "PAR"
    for start, end in speech_intervals(samples) * SAMPLE_RATE:
        spoken[int(start) : int(end)] = True
    return (found == owners)[spoken & (owners >= 0)].mean()


def speakers(data, asr=None):
    readings, random = (
        [decode(path).samples for path in listed(data / "librispeech-passages")[0]],
        np.random.default_rng(0),
    )
    shares = [share_right(*dialogue(*pair, random)) for pair in itertools.permutations(readings, 2)]
    print(f"\n{len(shares)} dialogues: {np.mean(shares):.1%} of speech goes to the right speaker.")
    print(f"{np.sum(np.less(shares, 0.9))} are under 90%, and the worst has {min(shares):.1%}.")
    print(f"{sum(bool(turns_in(reading)) for reading in readings)} of {len(readings)} one-voice readings are split.")
    interview = decode(path := data / "english-aligned" / "KY25A_1.flac").samples
    owners = np.full(len(interview), -1)
    for who, tier in enumerate(["KY25A - words", "IVR - words"]):
        for start, end, _ in word_tier(path.with_suffix(".TextGrid"), tier):
            owners[int(start * SAMPLE_RATE) : int(end * SAMPLE_RATE)] = who
    print(f"KY25A_1: {share_right(interview, owners):.1%}, with {len(turns_in(interview))} turns")
    return shares


if __name__ == "__main__":
    parts = {part.__name__: part for part in (errors, speed, boundaries, pauses, speakers)}
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--asr", default="openai/whisper-base")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    for part in arguments.parts:
        parts[part](arguments.data, arguments.asr)
