"""Moving rough word times to the edges of the speech that voice activity shows."""

import numpy as np

from speechmarker.spans import Span

# A shorter silence between words is mostly the closure of the next word's first consonant.
_SHORTEST_PAUSE = 0.1
# How far a word may reach beyond its rough times: backwards, and forwards for a drawn-out ending.
_LEAD, _TAIL = 0.35, 0.7
_LEAST_UNTRANSCRIBED_SECONDS = 1.0


def refine_edges(words: np.ndarray, speech: np.ndarray, slack: float) -> tuple[np.ndarray, list[Span]]:
    """The words' times, and any stretches between them that hold a second or more of other speech.

    Both arrays have the shape (n, 2) and are in order. A silence more than `slack` seconds inside a word is left there.
    """
    silences = np.r_[-np.inf, speech.ravel(), np.inf].reshape(-1, 2)
    silences = silences[np.diff(silences)[:, 0] >= _SHORTEST_PAUSE - 1e-6] if len(speech) else silences[:0]
    places = np.searchsorted(words.mean(axis=1), silences.mean(axis=1))
    ends, starts = np.r_[-np.inf, words[:, 1]], np.r_[words[:, 0], np.inf]
    between = (silences[:, 1] >= ends[places] - slack) & (silences[:, 0] <= starts[places] + slack)
    silences, places = silences[between], places[between]
    refined, untranscribed = np.empty((len(words) + 1, 2)), []
    for place, (end, start) in enumerate(zip(ends, starts, strict=True)):
        own = silences[np.searchsorted(places, place) : np.searchsorted(places, place, "right")]
        if not len(own) and start - end < _LEAD + _TAIL:
            refined[place] = (end + start) / 2
            continue
        first, last = (own[0, 0], own[-1, 1]) if len(own) else (np.inf, -np.inf)
        refined[place] = end + 0.05 if first > end + _TAIL else first, start - 0.05 if last < start - _LEAD else last
        other = speech.clip(*refined[place])
        other = other[other[:, 1] > other[:, 0]]
        if np.diff(other).sum() >= _LEAST_UNTRANSCRIBED_SECONDS:
            untranscribed.append((float(other[0, 0]), float(other[-1, 1])))
    # Every word keeps some length, and its place in the order.
    edges = refined.ravel()[1:-1].clip(0)
    least = 0.01 * ((np.arange(len(edges)) + 1) // 2)
    return (np.maximum.accumulate(edges - least) + least).reshape(-1, 2).round(3), untranscribed
