"""What a model's words are judged by. `package` fits it to validation videos."""

import math
from functools import cache
from pathlib import Path

import msgspec

from lipscribe.reading.confidence import Confidence, Regression

USUAL = Path(__file__).with_name("calibration.json")
_IN_NATS = ("nll", "listed_worst_nll", "peak_nll", "most_uneven_nll")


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


def for_a_looser_fit(confidence: Confidence, ratio: float) -> Confidence:
    """For a model whose right readings have `ratio` times the NLL that the weights know."""

    def rescaled(regression: Regression) -> Regression:
        weights = {
            name: weight / ratio if name in _IN_NATS else weight
            for name, weight in regression.weights.items()
        }
        # The sentence's own is on a logarithmic scale.
        bias = regression.bias - weights.get("sentence_nll", 0) * math.log(ratio)
        return Regression(weights, bias)

    free_of = {fault: rescaled(regression) for fault, regression in confidence.free_of.items()}
    return Confidence(free_of, confidence.limit)
