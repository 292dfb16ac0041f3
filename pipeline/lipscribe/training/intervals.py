"""How far a figure could move with other videos."""

import numpy as np
from numpy.typing import ArrayLike

_RESAMPLES = 2000


def bootstrap_interval(counts: ArrayLike, totals: ArrayLike) -> list[float] | None:
    """The 95% interval of sum(counts) / sum(totals), given both for each video.

    Videos are resampled whole, because the clips or words of one video err together. One
    video alone has no interval.
    """
    pairs = np.stack([counts, totals], axis=1).astype(float)
    if len(pairs) < 2:
        return None
    rng = np.random.default_rng(0)
    sums = np.array([rng.choice(pairs, len(pairs)).sum(axis=0) for _ in range(_RESAMPLES)])
    return np.percentile(sums[:, 0] / sums[:, 1], [2.5, 97.5]).round(4).tolist()
