"""The chance that a reading is right, from its features, and the one limit that decides."""

import math
from collections.abc import Mapping
from typing import Annotated

import msgspec

Features = Mapping[str, float]


class Confidence(msgspec.Struct, frozen=True):
    """A logistic regression. `recipes/confidence.py` fits it."""

    weights: dict[str, float]
    bias: float
    # A reading with a lower chance is withheld.
    limit: Annotated[float, msgspec.Meta(ge=0, le=1)]

    def chance(self, features: Features) -> float:
        log_odds = self.bias + sum(weight * features[name] for name, weight in self.weights.items())
        return (1 + math.tanh(log_odds / 2)) / 2
