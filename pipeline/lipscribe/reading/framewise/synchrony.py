"""How far what is heard is what the lips say, and how much earlier or later."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from lipscribe.phonetics.phonemes import UNITS, viseme

# In frames: 0.3 s, rounded up.
MOST_OFFSET = 8
OFFSETS = np.arange(-MOST_OFFSET, MOST_OFFSET + 1)
_GROUPS = list(dict.fromkeys(map(viseme, UNITS)))
_IN_GROUP = np.eye(len(_GROUPS))[[_GROUPS.index(viseme(unit)) for unit in UNITS]]
# How common each viseme is taken to be, silence first; and the share of frames that match by luck.
_USUAL = np.array([0.25, *[0.75 / (len(_GROUPS) - 1)] * (len(_GROUPS) - 1)])
_LUCK = 0.1
# Below about a quarter of an even share, one posterior is as good as another.
_LEAST_POSTERIOR = 0.02


def posteriors(scores: NDArray) -> NDArray:
    """Of each phoneme, from a network's scores."""
    odds = np.exp(scores[:, : len(UNITS)] - scores[:, : len(UNITS)].max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)


def certainty(phonemes: NDArray) -> NDArray:
    """From 0, where every phoneme is as likely, to 1."""
    return 1 + (phonemes * np.log(phonemes + 1e-9)).sum(1) / np.log(len(UNITS))


def agreement(seen: NDArray, heard: NDArray) -> NDArray:
    """(offsets, frames): the log-odds that a frame's sound, so many frames later, is of these lips.

    Both are posteriors of phonemes, and `heard` has MOST_OFFSET more frames either side. Silence in
    both says nothing of whose voice it is, and neither does a stream that is in doubt.
    """
    lips = seen @ _IN_GROUP
    ear = sliding_window_view(heard @ _IN_GROUP, len(seen), axis=0)  # (offsets, visemes, frames)
    odds = np.einsum("fv,ovf->of", lips / _USUAL, ear)
    weight = np.minimum(certainty(seen), sliding_window_view(certainty(heard), len(seen)))
    return np.log(_LUCK + (1 - _LUCK) * odds) * weight * (1 - lips[:, 0] * ear[:, 0])


def correlation(seen: NDArray, heard: NDArray, weights: NDArray) -> float:
    """Of the visemes' log posteriors over the weighted frames, each less its mean."""
    lips, sound = (np.log(stream @ _IN_GROUP + _LEAST_POSTERIOR) for stream in (seen, heard))
    lips, sound = (
        (own - np.average(own, 0, weights)) * np.sqrt(weights)[:, None] for own in (lips, sound)
    )
    return float((lips * sound).sum() / np.sqrt((lips**2).sum() * (sound**2).sum() + 1e-3))
