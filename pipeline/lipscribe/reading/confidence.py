"""The chance that a reading is right, from its features, and the one limit that decides.

A reading can be false in several ways, such as speech outside the language, or a look-alike word.
Each has its own logistic regression, and the chance of being right is their product.
"""

import math
from collections.abc import Mapping
from typing import Annotated

import msgspec

Features = Mapping[str, float]


class Regression(msgspec.Struct, frozen=True):
    weights: dict[str, float]
    bias: float

    def chance(self, features: Features) -> float:
        log_odds = self.bias + sum(weight * features[name] for name, weight in self.weights.items())
        return (1 + math.tanh(log_odds / 2)) / 2


class Confidence(msgspec.Struct, frozen=True):
    """`recipes/confidence.py` fits it."""

    # For each fault, the chance of being free of it, given none of those before it.
    free_of: dict[str, Regression]
    # A reading with a lower chance is withheld. At 1, everything is.
    limit: Annotated[float, msgspec.Meta(ge=0, le=1)]

    @property
    def features(self) -> set[str]:
        return {name for regression in self.free_of.values() for name in regression.weights}

    def chance(self, features: Features) -> float:
        return math.prod(regression.chance(features) for regression in self.free_of.values())

    def shows(self, chance: float) -> bool:
        return chance > self.limit
