"""What a model's words are judged by. `package` fits it to validation videos."""

from functools import cache
from pathlib import Path

import msgspec

from lipscribe.reading.confidence import Confidence

USUAL = Path(__file__).with_name("calibration.json")


class Calibration(msgspec.Struct, frozen=True):
    # That a word is right: from the lips alone, and with the sound.
    seen: Confidence
    heard: Confidence
    # How many frames the words that training saw often usually last.
    usual_frames: dict[str, float] = {}


@cache
def usual_calibration() -> Calibration:
    """`benchmarks/fit_trained.py` fits it on GRID. A model's own is held towards it."""
    return msgspec.json.decode(USUAL.read_bytes(), type=Calibration)
