"""Telling speech from silence by base's posteriors. It has learnt from the real silence around
GRID's sentences, and from faces held still."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lipscribe.phonetics.phonemes import UNITS
from lipscribe.reading.model_folder import BASE, NETWORK
from lipscribe.reading.onnx_network import OnnxNetwork
from lipscribe.video.picture import Grey

# The frames of a short syllable.
_SYLLABLE = 5


class SpeechDetector:
    # How many frames back and ahead base looks.
    past, ahead = 23, 7

    def __init__(self, folder: Path = BASE) -> None:
        self._score = OnnxNetwork(folder / NETWORK)

    def __call__(self, mouths: Grey) -> NDArray[np.float32]:
        """The log-odds of speech against silence on each frame."""
        scores = self._score(mouths)[:, : len(UNITS)]
        return np.logaddexp.reduce(scores[:, 1:], axis=1) - scores[:, 0]


def is_speech(scores: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Whether silence is less likely than not, by any trained network's scores."""
    return scores[..., 0] < np.log(0.5)


def holds_speech(odds: NDArray[np.float32]) -> bool:
    """Whether it is likelier than not for a syllable's length, which a twitch is not."""
    syllables = np.convolve(odds, np.ones(_SYLLABLE), "valid")
    return len(odds) >= _SYLLABLE and bool(syllables.max() > 0)
