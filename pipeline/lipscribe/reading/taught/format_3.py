"""Format 3 ties a take to its phrase's place in a list, and has no checksum of that list.

It does store a limit for each phrase, which was worked out from the takes as below. If the phrases
have changed places, their limits are those that the takes give, in another order.
"""

from collections.abc import Sequence

import numpy as np

from lipscribe.reading.taught.movement import Movement, change
from lipscribe.reading.taught.review import UNRELATED, Review, Usual
from lipscribe.reading.taught.space import Space, View, less_own_mean

_VIEWS = (
    View(lambda said, kept: less_own_mean(said.shape[kept]), 0.7, 0.001, 32),
    View(lambda said, kept: change(said.shape)[kept], 0.6, 0.001, 32),
    View(lambda said, kept: said.texture_change[kept], 1.5, 0.007, 64),
    View(lambda said, kept: said.embedding[kept], 1.7, 0.01, 64),
)
_USUAL_LEAD, _ROUNDING = 0.16, 0.001


def _limit(usual: Usual) -> float:
    if np.isinf(usual.own):
        return usual.nearest
    return (usual.nearest + min(usual.own + _USUAL_LEAD, UNRELATED)) / 2


def is_reordered(limits: Sequence[float], labels: Sequence[int], takes: Sequence[Movement]) -> bool:
    review = Review(list(map(Space(takes, _VIEWS), takes)), np.array(labels))
    found = [_limit(review.of_phrase(number)) for number in range(len(limits))]
    in_place = np.allclose(limits, found, atol=_ROUNDING)
    return not in_place and np.allclose(sorted(limits), sorted(found), atol=_ROUNDING)
