"""How badly words fit the lips, and choosing how much of that is too much."""

from collections.abc import Sequence

import numpy as np

from lipscribe.language.search import FLOOR, Decoded, Scores

_WORD_FRAMES = 6


def misfit(scores: Scores, decoded: Decoded) -> float:
    """Surprise per frame of speech, plus a share of that over the worst word's length.

    It is high when the network is unsure, as on a stranger's face, and when it is sure of
    phonemes that the words do not have, as on speech outside the grammar.
    """
    if not decoded.words or len(decoded.units) != len(scores):
        return -2 * FLOOR
    chosen = np.maximum(scores[np.arange(len(scores)), decoded.units], FLOOR)
    speech = (decoded.units > 0) | (scores.argmax(axis=1) > 0)
    worst = np.convolve(-chosen, np.full(_WORD_FRAMES, 1 / _WORD_FRAMES)).max()
    return float(-chosen[speech].mean() + worst / 4)


def choose_limit(should_read: Sequence[float], should_withhold: Sequence[float]) -> float:
    """The middle of the range of limits that make the smallest share of both mistakes."""
    if not should_read:
        return FLOOR
    good, bad = np.sort(should_read), np.sort(should_withhold or [2 * max(should_read)])
    edges = np.unique([*good, *bad])
    limits = np.append((edges[1:] + edges[:-1]) / 2, edges[-1])
    withheld = 1 - np.searchsorted(good, limits, "right") / len(good)
    let_through = np.searchsorted(bad, limits, "right") / len(bad)
    return float(limits[np.argmin(withheld + let_through)])
