"""The calibration of a model of format 1 to 3, which had limits of its own and no regressions."""

from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from lipscribe.reading.confidence import Confidence
from lipscribe.reading.framewise.calibration import Calibration, for_a_looser_fit, usual_calibration

# The limit on a sentence's misfit that those formats gave a model of GRID's s1, on whom the usual
# weights are fitted.
_USUAL_MISFIT = 1.96


def calibration_from(fields: Mapping[str, Any]) -> Calibration:
    """The usual one, for sentences that fit as much better or worse as this model's did."""
    ratio, usual = fields["most_misfit"] / _USUAL_MISFIT, usual_calibration()
    frames = msgspec.convert(fields.get("usual_frames", {}), dict[str, float])
    return Calibration(_scaled(usual.seen, ratio), _scaled(usual.heard, ratio), frames)


def _scaled(confidence: Confidence, ratio: float) -> Confidence:
    if ratio <= 0:
        return replace(confidence, limit=1)  # It was found to read nothing.
    return for_a_looser_fit(confidence, ratio)
