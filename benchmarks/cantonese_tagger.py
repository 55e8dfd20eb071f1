"""How far PyCantonese cuts and tags words as HKCanCor does.

python benchmarks/cantonese_tagger.py HKCANCOR_CHAT_FOLDER
"""

import sys
from pathlib import Path

import numpy as np

from speechmarker.transcripts.participant import speech_of
from speechmarker.transcripts.reading import read_transcript
from speechmarker.transcripts.tagging import tag_all


def cantonese_agreement(folder):
    n_words = n_segmented = n_tagged = 0
    for file in sorted(folder.glob("*.cha")):
        transcript = read_transcript(file)
        speech = speech_of(transcript, transcript.speakers[0])
        for pair in zip(*(tag_all([speech], "yue", "", retag)[0] for retag in (False, True)), strict=True):
            own, tagger = (by_characters(utterance.tokens or ()) for utterance in pair)
            n_words += len(own)
            n_segmented += len(own.keys() & tagger.keys())
            n_tagged += len(own.items() & tagger.items())
    print(f"\nOf {n_words:,} words, {n_segmented / n_words:.1%} are cut alike, and {n_tagged / n_words:.1%} tagged too")


def by_characters(tokens):
    ends = np.cumsum([len(token.text) for token in tokens])
    return {(int(end), token.text): token.tag for end, token in zip(ends, tokens, strict=True)}


if __name__ == "__main__":
    cantonese_agreement(Path(sys.argv[1]))
