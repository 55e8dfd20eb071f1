"""Make the simulated demo corpus in `data/` from text-to-speech voices.

    pip install piper-tts huggingface_hub soxr av spacy    # in an environment of its own: piper is GPL
    python -m spacy download en_core_web_sm
    python scripts/make_demo_corpus.py data

Forty simulated speakers describe two pictures each. The `affected` group pauses longer, speaks more slowly,
uses more pronouns and repeats more words. Each trait is drawn apart for each speaker, so the groups overlap.
Voice, pitch, noise, level and age are dealt evenly to the two groups. The transcripts are CHAT, with times and with
spaCy's tags.
"""

import csv
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
import onnxruntime
import soxr
import spacy
from huggingface_hub import hf_hub_download
from piper_tts import PiperVoice, SynthesisConfig

RATE = 16_000
SPEAKERS_PER_GROUP = 20
SENTENCES_PER_PICTURE = 5
GROUP_GAP = 2.2  # between the groups' means of each trait, in standard deviations
VOICES = [
    ("en/en_US/ljspeech/medium/en_US-ljspeech-medium", "F"),
    ("en/en_US/john/medium/en_US-john-medium", "M"),
    ("en/en_GB/cori/high/en_GB-cori-high", "F"),
    ("en/en_US/john/medium/en_US-john-medium", "M"),
]
# Subject, its pronoun, verb, object, its pronoun, place.
PICTURES = {
    "harbour": [
        ("the fisherman", "he", "is mending", "a net", "it", "on the pier"),
        ("a woman", "she", "is selling", "oysters", "them", "from a barrow"),
        ("the boy", "he", "has dropped", "his cap", "it", "into the water"),
        ("two sailors", "they", "are painting", "the boat", "it", "near the steps"),
        ("a gull", "it", "is stealing", "a sandwich", "something", "from the bench"),
        ("the girl", "she", "is feeding", "the ducks", "them", "by the wall"),
        ("an old man", "he", "is reading", "a newspaper", "something", "in the shade"),
        ("the captain", "he", "carries", "a heavy rope", "it", "along the deck"),
    ],
    "garden": [
        ("the grandmother", "she", "is picking", "apples", "them", "from the tree"),
        ("a man", "he", "is pushing", "a wheelbarrow", "it", "down the path"),
        ("the dog", "it", "has buried", "a slipper", "something", "under the roses"),
        ("two children", "they", "are flying", "a kite", "it", "over the fence"),
        ("the mother", "she", "is hanging", "the sheets", "them", "on the line"),
        ("a cat", "it", "watches", "the goldfish", "them", "in the pond"),
        ("the neighbour", "he", "is cutting", "the hedge", "it", "behind the shed"),
        ("a little girl", "she", "has spilled", "the seeds", "them", "on the grass"),
    ],
}


@dataclass
class Speaker:
    name: str
    label: str
    voice: str
    sex: str
    age: int
    pitch: float
    noise_db: float
    level_db: float
    pause_seconds: float
    slowness: float
    pronoun_chance: float
    repetition_chance: float


def make_speakers(random):
    names = iter(random.permutation(2 * SPEAKERS_PER_GROUP) + 1)
    for label, centre in (("control", -GROUP_GAP / 2), ("affected", GROUP_GAP / 2)):
        # Each voice meets the whole range of each nuisance in both groups.
        per_voice = SPEAKERS_PER_GROUP // len(VOICES)
        for voice, sex in VOICES:
            spread = [(random.permutation(per_voice) + random.random(per_voice)) / per_voice for _ in range(4)]
            for age, pitch, noise, level in zip(*spread, strict=True):
                pausing, slowness, pronouns, repeating = centre + random.standard_normal(4)
                yield Speaker(
                    name=f"S{next(names):02d}",
                    label=label,
                    voice=voice,
                    sex=sex,
                    age=int(62 + 22 * age),
                    pitch=0.9 + 0.2 * pitch,
                    noise_db=-38 + 10 * noise,
                    level_db=-28 + 6 * level,
                    pause_seconds=0.55 * np.exp(0.3 * pausing),
                    slowness=1.05 * np.exp(0.09 * slowness),
                    pronoun_chance=1 / (1 + np.exp(0.7 - 0.8 * pronouns)),
                    repetition_chance=1 / (1 + np.exp(2.2 - 0.7 * repeating)),
                )


def describe(picture, speaker, random):
    """Sentences, each a list of phrases between which the speaker pauses."""
    for index in random.choice(len(PICTURES[picture]), SENTENCES_PER_PICTURE, replace=False):
        subject, subject_pronoun, verb, thing, thing_pronoun, place = PICTURES[picture][index]
        vague = random.random(2) < speaker.pronoun_chance
        parts = [f"{subject_pronoun if vague[0] else subject} {verb}", thing_pronoun if vague[1] else thing, place]
        phrases = [[]]
        for part in parts:
            words = part.split()
            if phrases[-1] and random.random() < 0.3:
                phrases.append([])
            if random.random() < speaker.repetition_chance:
                words.insert(0, words[0])
            phrases[-1] += words
        yield [" ".join(words) for words in phrases]


def say(voice, speaker, phrase):
    # Resampling moves the pitch and formants; the length is set so as to undo its change of tempo.
    settings = SynthesisConfig(length_scale=speaker.slowness * speaker.pitch, normalize_audio=False)
    sound = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(phrase, settings)])
    sound = soxr.resample(sound, voice.config.sample_rate * speaker.pitch, RATE)
    loud = np.flatnonzero(np.abs(sound) > 0.02 * np.abs(sound).max())
    return sound[max(0, loud[0] - RATE // 100) : loud[-1] + RATE // 100]


def record(voice, speaker, sentences, random):
    """The samples, and each sentence's start and end in seconds."""
    pieces, times = [np.zeros(int(RATE * random.uniform(0.5, 1.0)))], []
    for number, phrases in enumerate(sentences):
        for index, phrase in enumerate(phrases):
            if number or index:
                seconds = speaker.pause_seconds * random.lognormal(0, 0.35) * (0.7 if index else 1.2)
                pieces.append(np.zeros(int(RATE * seconds)))
            if not index:
                start = sum(map(len, pieces)) / RATE
            pieces.append(say(voice, speaker, phrase + ("." if index == len(phrases) - 1 else ",")))
        times.append((start, sum(map(len, pieces)) / RATE))
    speech = np.concatenate([*pieces, np.zeros(int(RATE * random.uniform(0.5, 1.0)))])
    speech /= np.sqrt(np.mean(speech[speech != 0] ** 2))
    room = np.convolve(random.standard_normal(len(speech)), 0.8 ** np.arange(30), mode="same")
    mixed = (speech + 10 ** (speaker.noise_db / 20) * room / room.std()) * 10 ** (speaker.level_db / 20)
    return mixed.clip(-1, 1).astype(np.float32), times


def write_opus(path, samples):
    with av.open(str(path), "w", format="ogg", options={"fflags": "+bitexact"}) as container:
        stream = container.add_stream("libopus", rate=RATE, layout="mono", bit_rate=18_000)
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate = RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])


def chat_transcript(sentences, times, tagger):
    lines = ["@UTF8", "@Begin", "@Languages:\teng", "@Participants:\tPAR Participant"]
    lines += ["@ID:\teng|demo|PAR|||||Participant|||", "@Comment:\tSimulated. The tags are a model's."]
    for phrases, (start, end) in zip(sentences, times, strict=True):
        written = re.sub(r"\b(\w+)(?= \1\b)", r"\1 [/]", " ".join(phrases))
        tokens = tagger(re.sub(r"\w+ \[/\] ", "", written) + " .")
        arcs = [f"{each.i + 1}|{0 if each.head == each else each.head.i + 1}|{each.dep_.upper()}" for each in tokens]
        lines.append(f"*PAR:\t{written} . \x15{1000 * start:.0f}_{1000 * end:.0f}\x15")
        lines += [f"%mor:\t{' '.join(map(mor_item, tokens[:-1]))} .", f"%gra:\t{' '.join(arcs)}"]
    return "\n".join([*lines, "@End", ""])


def mor_item(token):
    features = [*token.morph.get("VerbForm"), *token.morph.get("Tense")]
    features += {"VBZ": ["S3"], "NNS": ["Plur"], "PRP$": ["Gen"]}.get(token.tag_, [])
    return "-".join([f"{token.pos_.lower()}|{token.lemma_}", *features])


def load_voice(name):
    model, settings = (hf_hub_download("rhasspy/piper-voices", name + end) for end in (".onnx", ".onnx.json"))
    return PiperVoice.load(model, settings)


def main(folder):
    onnxruntime.set_seed(0)
    random = np.random.default_rng(0)
    voices = {name: load_voice(name) for name in dict(VOICES)}
    tagger = spacy.load("en_core_web_sm")
    for part in ("audio", "transcripts"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    rows = [["speaker", "label", "task", "age", "sex", "audio", "transcript"]]
    for speaker in sorted(make_speakers(random), key=lambda speaker: speaker.name):
        for picture in PICTURES:
            sentences = list(describe(picture, speaker, random))
            samples, times = record(voices[speaker.voice], speaker, sentences, random)
            audio, transcript = (f"audio/{speaker.name}_{picture}.opus", f"transcripts/{speaker.name}_{picture}.cha")
            write_opus(folder / audio, samples)
            (folder / transcript).write_text(chat_transcript(sentences, times, tagger))
            rows.append([speaker.name, speaker.label, picture, speaker.age, speaker.sex, audio, transcript])
    with (folder / "recordings.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
