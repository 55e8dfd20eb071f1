"""Small corpora in the layouts of the restricted ones, with their quirks, cut from the demo's synthetic speech."""

import numpy as np
import soundfile
from sounds import CHECKOUT

from speechmarker.audio.decode import SAMPLE_RATE, decode

DEMO = sorted((CHECKOUT / "data" / "audio").iterdir())


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="")


def write_clip(path, number, seconds=3):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, decode(DEMO[number], end=seconds).samples, SAMPLE_RATE)


def adress(folder):
    root, lists = folder / "ADReSS-IS2020-data", {"train/cc_meta_data.txt": "", "train/cd_meta_data.txt": ""}
    lists["test/meta_data_test.txt"] = ""
    for number in range(24):
        name, ill, testing = f"S{number:03}", number % 2, number >= 20
        split, group = ("test", "") if testing else ("train", ("cc", "cd")[ill])
        write_clip(root / split / "Full_wave_enhanced_audio" / group / f"{name}.wav", number, seconds=8)
        lines = (CHECKOUT / "data" / "transcripts" / f"{DEMO[number].stem}.cha").read_text().splitlines(keepends=True)
        first = next(index for index, line in enumerate(lines) if line.startswith("*PAR"))
        header = "@UTF8\n@Begin\n@Languages:\teng\n@Participants:\tPAR Participant, INV Investigator\n"
        header += f"@ID:\teng|Pitt|PAR|70;|male|{('Control', 'ProbableAD')[ill]}||Participant|{29 - 12 * ill}||\n"
        text = header + "".join(lines[first : first + 3]) + "*INV:\tanything else ? \x157800_8000\x15\n@End\n"
        write(root / split / "transcription" / group / f"{name}.cha", text)
        if testing:
            lists["test/meta_data_test.txt"] += f"{name} ;{60 + number};{number % 3 % 2};{ill};25\r\n"
        else:
            lists[f"train/{group}_meta_data.txt"] += (
                f"{name} ; {60 + number} ; {'female' if number % 3 else 'male  '} ; NA\r\n"
            )
    for file, rows in lists.items():
        write(root / file, f"ID   ;age; gender ;{'Label;' * ('test' in file)}mmse\r\n{rows}")


def ad2021(folder):
    root, answers = folder / "AD2021", ""
    for number in range(34):
        label, name = ("AD", "MCI", "HC")[number % 3], f"{'FM'[number % 2]}_{number % 33:06}_{1 + number // 33:03}.wav"
        if 30 <= number < 33:
            answers += f"{name} {1 + number % 3}\n"
        write_clip(root / "test" / name if 30 <= number < 33 else root / "train" / label / f"{label}_{name}", number)
    write(root / "answer.txt", answers)


def jccocc(folder):
    random, rows = np.random.default_rng(0), "speaker,label,task,age,sex,audio,transcript\n"
    animals = ["老虎", "獅子", "大笨象", "馬騮", "貓", "狗", "長頸鹿", "panda"]
    for number in range(28):
        speaker, name = number // 2, f"{number // 2:03}_{number % 2}"
        write_clip(folder / f"{name}.wav", number, seconds=2)
        said = random.choice(animals, random.integers(3, 7))
        write(
            folder / f"{name}.txt",
            "我識" + "".join(f"{each}, <pause {random.uniform(0.2, 3):.1f}>" for each in said) + "同埋魚。",
        )
        label = ("control", "possible dementia")[speaker % 2]
        rows += f"{speaker:03},{label},task {number % 2},{65 + speaker},{'FFM'[speaker % 3]},{name}.wav,{name}.txt\n"
    write(folder / "recordings.csv", rows)
