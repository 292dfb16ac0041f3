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
    rounds = max(1, len(pairs) // 500)  # To keep the draws small in memory.
    shape = _RESAMPLES // rounds + 1, len(pairs)
    sums = np.concatenate(
        [pairs[rng.integers(len(pairs), size=shape)].sum(1) for _ in range(rounds)]
    )
    return np.percentile(sums[:, 0] / sums[:, 1], [2.5, 97.5]).round(4).tolist()
