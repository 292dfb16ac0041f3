"""The numbers by which a model's words are judged. `package` fits them to validation videos."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Evidence(NamedTuple):
    """What is measured of a word, in nats unless said otherwise."""

    # log(1 + how much worse the best reading without it is), and the same for the best reading
    # that has no word in its place.
    margin: float
    necessity: float
    # The mean surprise of its frames, and of its sentence's.
    surprise: float
    sentence_surprise: float
    # How much worse its worst two frames fit than its best one: a sign of another word inside.
    unevenness: float
    # As logarithms: its frames; how many times faster than usual it is said, or 0 if it is not;
    # and the same for it and its neighbours together, beyond the pace of the whole sentence.
    length: float
    haste: float
    crowding: float

    @property
    def presence(self) -> float:
        """Low for a word that the language asks for, and that is squeezed in between others."""
        return float(np.dot(self, _PRESENCE))


# Fitted on GRID's validation videos, with and without one of their words cut out.
_PRESENCE = Evidence(0.4, 1.9, -0.65, 0, -1.7, 1.9, -2.4, -3.5)


def log_odds(evidence: Sequence[Evidence], weights: Sequence[float]) -> NDArray[np.float64]:
    """The last weight is for no evidence at all."""
    return np.array(evidence) @ weights[:-1] + weights[-1]


class Calibration(NamedTuple):
    """The defaults were fitted on GRID. A model of format 1 has only a `most_misfit` of its own."""

    # A sentence that fits worse than this is unreadable as a whole.
    most_misfit: float
    # One that is more surprising than this shows only the words that are sure.
    usual_surprise: float = 0.8
    # A word that fits worse than any of these is unreadable.
    most_surprise: float = 2.5
    most_unevenness: float = 2.7
    least_presence: float = 3.0
    # For the log-odds that a word is right.
    confidence_weights: Sequence[float] = (*Evidence(1.7, 0, -0.15, -0.7, -0.2, 0, -0.2, 0), -0.8)
    # How many frames the words that training saw often usually last.
    usual_frames: Mapping[str, float] = {}
