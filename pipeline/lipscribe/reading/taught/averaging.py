"""Each take averaged with other takes of its phrase, so that less of it is chance."""

from collections.abc import Sequence

import numpy as np

from lipscribe.reading.taught.space import Utterance
from lipscribe.reading.taught.warping import Templates, Warping

# With more, a phrase that is said in two ways would be blurred into one.
MOST_FELLOWS = 2


def averaged(take: Utterance, fellows: Sequence[Utterance]) -> Utterance:
    """Frame by frame, along the warping of the take against each of them."""
    if not fellows:
        return take
    templates = Templates(fellows)
    warping = Warping(take, templates)
    aligned = (templates.vectors[warping.path(number).places] for number in range(len(fellows)))
    total = sum(aligned, take.vectors)
    scale = np.linalg.norm(take.vectors, axis=1) / (np.linalg.norm(total, axis=1) + 1e-9)
    return take._replace(vectors=total * scale[:, None])
