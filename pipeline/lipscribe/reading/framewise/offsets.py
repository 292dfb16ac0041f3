"""How much later than its picture each recording's sound comes, by base's view of the lips."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lipscribe.phonetics.phonemes import UNITS, UNKNOWN, fold
from lipscribe.phonetics.spans import Span
from lipscribe.reading.framewise.synchrony import MOST_OFFSET, OFFSETS, agreement, posteriors
from lipscribe.reading.model_folder import BASE, NETWORK
from lipscribe.reading.onnx_network import OnnxNetwork
from lipscribe.video.picture import FRAME_RATE, Grey

# In frames. Lips lead the sound by a frame more or less in one person than in another.
_LEAST_OFFSET = 2
# In nats of agreement: what an offset must gain over none, and the most that the other recordings
# of a speaker may add to a recording's own evidence.
_LEAST_GAIN, _MOST_FROM_FELLOWS = 4.0, 6.0


@cache
def _network(folder: Path) -> OnnxNetwork:
    return OnnxNetwork(folder / NETWORK)


def evidence(crops: Grey, phonemes: Sequence[Span], model: Path = BASE) -> NDArray:
    """For each offset. The phonemes' times count from the first crop."""
    heard = np.zeros((len(crops) + 2 * MOST_OFFSET, len(UNITS)))
    heard[:, 0] = 1
    for label, *times in phonemes:
        first, end = (max(0, round(time * FRAME_RATE) + MOST_OFFSET) for time in times)
        is_known = label != UNKNOWN
        heard[first:end] = (
            np.eye(len(UNITS))[UNITS.index(fold(label))] if is_known else 1 / len(UNITS)
        )
    return agreement(posteriors(_network(model)(crops)), heard).sum(1)


def offsets(found: Mapping[str, NDArray], speakers: Mapping[str, str]) -> dict[str, int]:
    """A speaker's recordings are mostly made alike, so they lend each other some evidence."""
    by_speaker: dict[str, NDArray] = defaultdict(lambda: np.zeros(len(OFFSETS)))
    for name, own in found.items():
        by_speaker[speakers[name]] += own
    chosen, is_small = {}, abs(OFFSETS) < _LEAST_OFFSET
    for name, own in found.items():
        fellows = by_speaker[speakers[name]] - own
        total = own + (fellows - fellows.max()).clip(-_MOST_FROM_FELLOWS)
        is_clear = total.max() - total[is_small].max() >= _LEAST_GAIN
        chosen[name] = int(OFFSETS[total.argmax()]) if is_clear else 0
    return chosen
