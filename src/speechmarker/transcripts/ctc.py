"""The best path of a text through a CTC model's scores."""

import numpy as np

from speechmarker.compiling import njit

# The scores of all states are kept this many frames apart, and the path between is found again, to save memory.
_STRIDE = 1_000


@njit(cache=True, nogil=True)
def best_path(scores: np.ndarray, tokens: np.ndarray, fillers: np.ndarray) -> np.ndarray:
    """For each token, its first frame and the frame after its last. Empty if there are too few frames.

    `scores` is frames × columns of log-probabilities. `tokens` gives each token's column, and `fillers` the column
    that fills the time before each token and after the last.
    """
    n_frames, n_states = len(scores), 2 * len(tokens) + 1
    columns, skip_cost = np.empty(n_states, np.int32), np.full(n_states, np.float32(np.inf))
    columns[1::2], columns[::2] = tokens, fillers
    skip_cost[3::2] = np.where(tokens[1:] != tokens[:-1], 0, np.inf)
    kept = np.full(((n_frames - 1) // _STRIDE + 1, n_states + 2), np.float32(-np.inf))
    kept[0, 2] = 0
    before, after = kept[0].copy(), kept[0].copy()
    for frame in range(n_frames):
        if frame % _STRIDE == 0:
            before -= before.max()
            kept[frame // _STRIDE] = before
        _advance(before, after, scores[frame], columns, skip_cost)
        before, after = after, before
    state = n_states - 1 if before[-1] > before[-2] else n_states - 2
    if before[state + 2] == -np.inf:
        return np.empty((0, 2), np.int64)

    frames = np.zeros((len(tokens), 2), np.int64)
    for block in range(len(kept) - 1, -1, -1):
        first, length = block * _STRIDE, min(_STRIDE, n_frames - block * _STRIDE)
        low, high = max(0, state - 2 * length), state + 1
        trellis = np.full((length + 1, high - low + 2), np.float32(-np.inf))
        trellis[0] = kept[block, low : high + 2]
        for step in range(length):
            _advance(trellis[step], trellis[step + 1], scores[first + step], columns[low:high], skip_cost[low:high])
        for step in range(length - 1, -1, -1):
            if state % 2:
                frames[state // 2, 0] = first + step
                frames[state // 2, 1] = max(frames[state // 2, 1], first + step + 1)
            skip, move, stay = trellis[step, state - low : state - low + 3]
            state -= 2 if skip - skip_cost[state] > max(move, stay) else int(move > stay)
    return frames


@njit(cache=True, nogil=True, fastmath={"nnan", "nsz"})
def _advance(
    before: np.ndarray, after: np.ndarray, scores: np.ndarray, columns: np.ndarray, skip_cost: np.ndarray
) -> None:
    """One frame on. Both rows of totals begin with two places that stand for no state."""
    for state in range(len(columns)):
        best = max(before[state + 2], before[state + 1], before[state] - skip_cost[state])
        after[state + 2] = best + scores[np.uint32(columns[state])]
