"""Fitting a confidence model, and setting its limit by a rate of false readings."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from lipscribe.reading.confidence import Confidence, Features


def fit_confidence(
    examples: Sequence[Features], right: Sequence[bool], counts: Sequence[float] | None = None
) -> Confidence:
    """Its limit is even odds, until `limit_for` has set one."""
    names = list(examples[0])
    table = np.array([[example[name] for name in names] for example in examples])
    scaler = StandardScaler().fit(table)
    fitted = LogisticRegression(max_iter=1000).fit(scaler.transform(table), right, counts)
    weights = fitted.coef_[0] / scaler.scale_
    bias = fitted.intercept_[0] - weights @ scaler.mean_
    return Confidence(
        dict(zip(names, weights.round(4).tolist(), strict=True)), round(float(bias), 4), 0.5
    )


def limit_for(chances_of_false: Sequence[float], rate: float) -> float:
    """The limit at which this share of readings that are false would be shown."""
    return round(float(np.quantile(chances_of_false, 1 - rate)), 4)
