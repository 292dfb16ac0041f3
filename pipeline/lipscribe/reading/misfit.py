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
    """The middle of the lowest range of limits that make the fewest mistakes.

    A model that is mostly wrong makes the fewest by showing nothing.
    """
    good, bad = np.sort(should_read), np.sort(should_withhold)
    edges = np.unique([*good, *bad])
    limits = np.array([FLOOR, *(edges[1:] + edges[:-1]) / 2, *edges[-1:]])
    withheld = len(good) - np.searchsorted(good, limits, "right")
    return float(limits[np.argmin(withheld + np.searchsorted(bad, limits, "right"))])
