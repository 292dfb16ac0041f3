"""Fitting a confidence model, and setting its limit by a rate of false readings."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from lipscribe.reading.confidence import Confidence, Features, Regression

# What is more likely false than right is never shown.
EVEN_ODDS = 0.5
# An earlier fit counts as this many examples, so that a few new ones cannot overturn it.
_PRIOR_EXAMPLES = 500
# For each fault, the features that tell of it, or a regression that is to be kept as it is.
Faults = Mapping[str, Sequence[str] | Regression]


class Example(NamedTuple):
    features: Features
    # None if the reading is right.
    fault: str | None
    weight: float = 1


class Fitted(NamedTuple):
    """With the words that were read in real videos, how many are shown, and how many falsely."""

    confidence: Confidence
    words: int
    shown: int
    false: int


def fit_confidence(
    examples: Sequence[Example],
    faults: Faults,
    prior: Confidence | None = None,
    prior_examples: float = _PRIOR_EXAMPLES,
) -> Confidence:
    """A reading that has one fault is no example of those after it."""
    free_of = {}
    for fault, told_by in faults.items():
        usual = prior.free_of[fault] if prior else None
        if isinstance(told_by, Regression):
            free_of[fault] = told_by
        elif usual and not examples:
            free_of[fault] = usual
        else:
            free_of[fault] = _fit(examples, fault, told_by, usual, prior_examples)
        examples = [example for example in examples if example.fault != fault]
    return Confidence(free_of, EVEN_ODDS)


def _fit(
    examples: Sequence[Example],
    fault: str,
    names: Sequence[str],
    prior: Regression | None,
    prior_examples: float,
) -> Regression:
    table = np.array([[example.features[name] for name in names] for example in examples])
    free = np.array([example.weight * (example.fault != fault) for example in examples], float)
    faulty = np.array([example.weight for example in examples]) - free
    if prior:
        # Each example also counts with the prior's own labels, of which neither may be absent.
        chances = np.clip([prior.chance(example.features) for example in examples], 1e-4, 1 - 1e-4)
        share = prior_examples * (free + faulty) / (free + faulty).sum()
        free, faulty = free + share * chances, faulty + share * (1 - chances)
    scaler = StandardScaler().fit(table)
    both_ways, labels = np.tile(scaler.transform(table), (2, 1)), np.repeat([1, 0], len(table))
    is_cost, is_used = np.array([name.endswith("nll") for name in names]), np.ones(len(names))
    while True:
        fitted = LogisticRegression(max_iter=1000)
        fitted.fit(both_ways * is_used, labels, np.r_[free, faulty])
        weights = fitted.coef_[0] * is_used / scaler.scale_
        # Features that overlap can cancel out on these examples, and then not on a new face. So a
        # worse fit may never count in a reading's favour.
        if not (is_in_favour := is_cost & (weights > 0)).any():
            break
        is_used[is_in_favour] = 0
    bias = fitted.intercept_[0] - weights @ scaler.mean_
    return Regression(
        dict(zip(names, weights.round(4).tolist(), strict=True)), round(bias.item(), 4)
    )


def limit_for(chances_of_false: Sequence[float], rate: float) -> float:
    """The limit at which this share of readings that are false would be shown."""
    return round(float(np.quantile(chances_of_false, 1 - rate)), 4)


def limit_for_shown(chances: NDArray, is_false: NDArray, rate: float) -> float:
    """The lowest limit at which no more than this share of what is shown is false, but for one.
    Among a few examples, one confident mistake would else withhold everything."""
    order = np.argsort(-chances, kind="stable")
    is_within = is_false[order].cumsum() - 1 <= rate * np.arange(1, len(order) + 1)
    withheld = chances[order][np.flatnonzero(is_within).max(initial=-1) + 1 :]
    return float(withheld.max(initial=EVEN_ODDS))


def with_limit(confidence: Confidence, real: Sequence[Example], false_words: float) -> Fitted:
    """The limit lets `false_words` through, as a share of what the real videos show."""
    chances = np.array([confidence.chance(example.features) for example in real])
    is_false = np.array([example.fault is not None for example in real], bool)
    limit = limit_for_shown(chances, is_false, false_words)
    shown = is_false[chances > limit]
    return Fitted(Confidence(confidence.free_of, limit), len(real), len(shown), int(shown.sum()))
