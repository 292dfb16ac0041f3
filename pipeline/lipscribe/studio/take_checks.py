"""Whether a recording is whole. A busy browser drops frames without a word."""

from pathlib import Path

import numpy as np

from lipscribe.errors import LipscribeError
from lipscribe.video.decode import pictures
from lipscribe.video.media import MAX_TRAINING_SECONDS
from lipscribe.video.picture import Seconds

_SHORTEST, _FOR_A_WORD = 0.4, 0.15
# An encoder takes a moment to start and to stop.
_MOST_LOST, _LONGEST_GAP, _LEAST_RATE = 0.6, 0.5, 8


def check_length(written: str, recorded: Seconds) -> None:
    if recorded < _SHORTEST + _FOR_A_WORD * len(written.split()):
        raise LipscribeError("That take is too short for its words. Record it again.")


def check_whole(video: Path, recorded: Seconds) -> None:
    times = np.array([picture.time for picture in pictures(video, end=MAX_TRAINING_SECONDS)])
    seconds = np.ptp(times) if len(times) else 0
    is_cut = seconds < recorded - min(_MOST_LOST, recorded / 2)
    if is_cut or len(times) < _LEAST_RATE * seconds or np.diff(times).max() > _LONGEST_GAP:
        raise LipscribeError(
            "The computer was too busy, and lost a part of that take. Close other programs, and "
            "record it again."
        )
