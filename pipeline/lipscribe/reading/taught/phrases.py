"""Which taught phrase an utterance is, and whether that is sure enough to be shown."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lipscribe.reading.taught.movement import Frames, Movement
from lipscribe.reading.taught.space import Space, Utterance
from lipscribe.reading.taught.warping import Templates, Warping

# Costs are cosine distances: about 0.6 between takes of one phrase, and this for unrelated speech.
UNRELATED = 0.85
# The nearer takes of a phrase count for more, by this scale.
_SOFTNESS = 0.06
_NEAREST_TAKES, _WORD_FRAMES, _JOINING = 3, 4, 1.0
# A stretch as long as a short word that fits this badly is a word that only one side has.
_USUAL_GAP, _MOST_GAP = 0.8, 0.95
_LEAST_LEAD, _LEAST_SCORE = 0.02, 0.05
# With fewer phrases, the nearest rival is far off by chance, and a lead over it says less.
_ENOUGH_RIVALS, _SHORT_LIST = 10, 0.8
# How far under its limit an opening must cost, to be waited for.
_OPENING_LEAD = 0.06


class Phrase(NamedTuple):
    text: str
    written: str
    # What speech costs that is near to this phrase and is not it, judging by the takes.
    limit: float = UNRELATED


class Match(NamedTuple):
    said: Utterance
    # The phrases, likeliest first, and the chance of each.
    ranked: list[tuple[Phrase, float]]
    confidence: float
    readable: bool


class Reading(NamedTuple):
    matches: list[Match]
    # Whether it is the beginning of a phrase that may go on after a pause.
    may_go_on: bool

    @property
    def is_whole(self) -> bool:
        return all(match.readable for match in self.matches)


def phrase_costs(take_costs: Frames, labels: NDArray[np.int64], phrases: int) -> NDArray:
    """Infinite for a phrase that has no take among these."""
    nearness = np.bincount(labels, np.exp(-take_costs.astype(float) / _SOFTNESS), phrases)
    with np.errstate(divide="ignore"):
        return -_SOFTNESS * np.log(nearness / np.bincount(labels, minlength=phrases).clip(1))


class Phrases:
    def __init__(
        self, phrases: Sequence[Phrase], labels: Sequence[int], takes: Sequence[Movement]
    ) -> None:
        """`labels` has the number of each take's phrase."""
        self.phrases, self.labels, self.space = phrases, np.array(labels), Space(takes)
        self.takes = list(map(self.space, takes))
        self._templates = Templates(self.takes)

    def read(self, movement: Movement) -> Reading:
        """As one phrase, or else as several without a pause. What runs on from a phrase may change
        its meaning, so those stand or fall together."""
        said = self.space(movement)
        warping = Warping(said, self._templates)
        whole = self._match(said, warping)
        limit = min(whole.ranked[0][0].limit - _OPENING_LEAD, warping.costs().min())
        may_go_on = warping.opening_cost(before_a_pause=whole.readable) <= limit
        pieces = [] if whole.readable else Warping(said, self._templates, _JOINING).pieces()
        if len(pieces) < 2:
            return Reading([whole], may_go_on)
        parts = map(said.part, pieces)
        several = Reading([self._match(p, Warping(p, self._templates)) for p in parts], False)
        if several.is_whole:
            return several
        is_one = said.activity.sum() < 1.5 * self._templates.speech.max()
        withheld = [match._replace(readable=False) for match in several.matches]
        return Reading([whole] if is_one else withheld, may_go_on)

    def _match(self, said: Utterance, warping: Warping) -> Match:
        take_costs = warping.costs()
        costs = phrase_costs(take_costs, self.labels, len(self.phrases))
        best, *others = order = np.argsort(costs, kind="stable")
        own = np.flatnonzero(self.labels == best)
        gap = self._gap(said, warping, own[np.argsort(take_costs[own])[:_NEAREST_TAKES]])
        lead = min([UNRELATED, *costs[others[:1]]]) - costs[best]
        limit = self.phrases[best].limit
        score = 9 * lead + 9 * (limit - costs[best]) + 12 * ((_USUAL_GAP + limit) / 2 - gap)
        score -= _SHORT_LIST * np.log(_ENOUGH_RIVALS / len(self.phrases)).clip(0, 1)
        odds = np.exp((costs[best] - costs[order]) / (_SOFTNESS / 2))
        return Match(
            said,
            [(self.phrases[n], chance) for n, chance in zip(order, odds / odds.sum(), strict=True)],
            confidence=1 / (1 + math.exp(-1 - score)),
            readable=bool(score >= _LEAST_SCORE and lead >= _LEAST_LEAD and gap <= _MOST_GAP),
        )

    def _gap(self, said: Utterance, warping: Warping, takes: NDArray[np.int64]) -> float:
        """The worst-fitting stretch of what was said, or of the take that lacks least."""
        added = np.mean([warping.path(take=take).costs for take in takes], axis=0)
        as_template = Templates([said])
        missing = (Warping(self.takes[take], as_template).path().costs for take in takes)
        return max(_worst_stretch(added), min(map(_worst_stretch, missing)))


def _worst_stretch(costs: Frames) -> float:
    return float(np.convolve(costs, np.ones(_WORD_FRAMES)).max() / _WORD_FRAMES)
