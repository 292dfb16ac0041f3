"""Choosing, on validation videos, how bad a fit makes an utterance unreadable."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from lipscribe.clips.utterances import Utterance
from lipscribe.language.search import Scores, Search
from lipscribe.reading.misfit import choose_limit, misfit
from lipscribe.training.word_errors import WordErrors
from lipscribe.video.picture import Grey

_MOST_VIDEOS, _MOST_RIVALS = 200, 30
# A sentence with more of its words wrong than this misleads more than it helps.
_MISREAD = 0.5


class Calibration(NamedTuple):
    most_misfit: float
    # The share of each kind of validation case that is shown as words.
    shown: dict[str, float]


def calibrate(
    videos: Sequence[Utterance],
    crops: Callable[[str], Grey],
    score: Callable[[Grey], Scores],
    search: Search,
) -> Calibration:
    """Validation holds no foreign speech, so some is made: each video is played backwards, and
    is read against a list of sentences quite unlike its own."""
    videos = videos[:: len(videos) // _MOST_VIDEOS + 1]
    cases: dict[str, list[float]] = {"right": [], "misread": [], "backwards": [], "unlisted": []}
    sentences = list(dict.fromkeys(tuple(video.words) for video in videos))
    for video in videos:
        scores = score(crops(video.id))
        decoded = search.decode(scores)
        wrong = WordErrors([video], [decoded.text]).rate
        cases["misread" if wrong > _MISREAD else "right"].append(misfit(scores, decoded))
        backwards = score(np.ascontiguousarray(crops(video.id)[::-1]))
        cases["backwards"].append(misfit(backwards, search.decode(backwards)))
        unlike = [s for s in sentences if len(set(s) - set(video.words)) >= _MISREAD * len(s)]
        if rivals := [s for s in unlike if set(s) <= search.lexicon.keys()][:_MOST_RIVALS]:
            cases["unlisted"].append(misfit(scores, search.limited_to(rivals).decode(scores)))
    # Each video gives one real case and two made-up ones, so the real one counts twice.
    made_up = cases["backwards"] + cases["unlisted"]
    limit = choose_limit(2 * cases["right"], 2 * cases["misread"] + made_up)
    shown = {name: float(np.mean(np.array(fits) <= limit)) for name, fits in cases.items() if fits}
    return Calibration(limit, shown)
