"""What speaks for and against an utterance being the phrase that it is nearest to."""

import math
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lipscribe.reading.taught.movement import Frames
from lipscribe.reading.taught.review import UNRELATED, Review
from lipscribe.reading.taught.space import Utterance
from lipscribe.reading.taught.warping import Templates, Warping

# As long as a short word.
_WORD_FRAMES = 4
# Takes that are less alike than this are poor, and must not make every match look good.
_LEAST_LIKENESS = 0.3
# The fit has seen no more noise than this, and more must not pass for a better match.
_MOST_GRAIN = 0.5


class MatchFeatures(NamedTuple):
    """A likeness is 1 less a cost, as a multiple of that between this person's own takes. So the
    same weights serve a sharp camera and a poor one."""

    # Of the utterance warped against the phrase's takes, and of the takes against it.
    likeness: float
    likeness_of_takes: float
    # To the next phrase, and to this phrase when the utterance is played backwards.
    rival: float
    backwards: float
    # Of the worst stretch of a word's length: in the utterance, and in the takes.
    worst_added: float
    worst_missing: float
    # Its lead over backward speech, in standard deviations of the distances between frames.
    standard_lead: float
    # Logarithms: the frames of speech, and how many times more or fewer they are than the takes'.
    length: float
    longer: float
    shorter: float
    # A mouth that only opens and closes goes back the way it came, often after a rest. The first is
    # how much less than a take it differs from itself backwards; the second, the logarithm of its
    # longest rest beyond the takes', if the phrase is one word.
    retraced: float
    rest_in_a_word: float
    # How much noisier it is than the takes, as in poor light, which lowers every likeness.
    grain: float
    log_phrases: float
    per_take: float
    # The same as `log_phrases`, if the phrase has one take.
    log_phrases_of_one_take: float
    # 1 for one of several phrases without a pause between them.
    is_joined: float


class Candidate(NamedTuple):
    """An utterance, warped against every take."""

    said: Utterance
    warping: Warping
    # Of each phrase, and the nearest phrase's number.
    costs: NDArray
    best: int
    is_one_word: bool
    # Which of all the takes are that phrase's; and its nearest few, by their numbers.
    is_own: NDArray[np.bool_]
    nearest: dict[int, Utterance]


def features_of(
    found: Candidate, templates: Templates, review: Review, is_joined: bool
) -> MatchFeatures:
    said, cost, takes = found.said, found.costs[found.best], list(found.nearest.values())
    usual = max(_LEAST_LIKENESS, 1 - review.expected_cost(found.best))

    def likeness(cost: float | np.floating) -> float:
        return float(1 - cost) / usual

    backwards = Warping(said.backwards(), templates).costs()
    rivals = np.delete(found.costs, found.best)
    added = np.mean([found.warping.path(number).costs for number in found.nearest], axis=0)
    of_takes = [Warping(take, Templates([said])) for take in takes]
    spreads = (said.vectors @ templates.vectors.T)[:, templates.activity > 0].std(axis=1)
    spread = np.average(spreads, weights=said.activity + 1e-6)
    ratio = _length(said) - fmean(map(_length, takes))
    log_phrases, count = math.log(len(found.costs)), int(found.is_own.sum())
    return MatchFeatures(
        likeness=likeness(cost),
        likeness_of_takes=likeness(fmean(warping.costs()[0] for warping in of_takes)),
        rival=likeness(rivals.min(initial=min(UNRELATED, backwards.mean()))),
        backwards=likeness(backwards[found.is_own].mean()),
        worst_added=likeness(_worst_stretch(added)),
        worst_missing=likeness(fmean(_worst_stretch(warping.path().costs) for warping in of_takes)),
        standard_lead=float(backwards.mean() - cost) / (spread + 0.05),
        length=_length(said),
        longer=max(0, ratio),
        shorter=max(0, -ratio),
        retraced=max(0, _unlike_itself_backwards(takes[0]) - _unlike_itself_backwards(said)),
        rest_in_a_word=found.is_one_word * max(0, _rest(said) - max(map(_rest, takes))),
        grain=float(np.clip(np.median(said.grain) - review.grain, 0, _MOST_GRAIN)),
        log_phrases=log_phrases,
        per_take=1 / count,
        log_phrases_of_one_take=log_phrases * (count == 1),
        is_joined=float(is_joined),
    )


def _length(said: Utterance) -> float:
    return math.log1p(said.activity.sum())


def _worst_stretch(costs: Frames) -> float:
    return float(np.convolve(costs, np.ones(_WORD_FRAMES)).max() / _WORD_FRAMES)


def _unlike_itself_backwards(said: Utterance) -> float:
    poses = said.poses()
    return float(Warping(poses.backwards(), Templates([poses])).costs()[0])


def _rest(said: Utterance) -> float:
    return math.log(_WORD_FRAMES + np.diff(said.numbers).max(initial=1))
