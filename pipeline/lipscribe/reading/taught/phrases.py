"""Which taught phrase an utterance is, and the chance that this is right."""

import math
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lipscribe.reading.confidence import Confidence
from lipscribe.reading.taught.averaging import MOST_FELLOWS, averaged
from lipscribe.reading.taught.features import Candidate, MatchFeatures, features_of
from lipscribe.reading.taught.movement import Movement
from lipscribe.reading.taught.review import SOFTNESS, Review, phrase_costs
from lipscribe.reading.taught.space import Space, Utterance
from lipscribe.reading.taught.warping import Templates, Warping

# How many of a phrase's takes are looked at closely, and what a second phrase costs to begin.
_NEAREST_TAKES, _JOINING = 3, 1.0
# Speech that is this many times as long as the longest take cannot be one phrase.
_LONGER_THAN_ANY = 1.5
# On GRID's words and MIRACL-VC1, nine whole takes in ten fit better than any start by this cost.
_NEARLY = 0.03


class Phrase(NamedTuple):
    text: str
    written: str


class Match(NamedTuple):
    said: Utterance
    # The phrases, likeliest first, each with its share of the chance that it is any of them.
    ranked: list[tuple[Phrase, float]]
    features: MatchFeatures
    confidence: float


class Reading(NamedTuple):
    """One phrase, or several without a pause. What runs on from a phrase may change its meaning,
    so they stand or fall together."""

    matches: list[Match]
    is_sure: bool
    # Whether it is the beginning of a phrase that may go on after a pause.
    may_go_on: bool


def _is_one_word(text: str) -> bool:
    """Nothing is assumed of a script without spaces, or of a picture."""
    return text.isalpha() and unicodedata.category(text[0]) == "Ll"


class Phrases:
    def __init__(
        self,
        phrases: Sequence[Phrase],
        labels: Sequence[int],
        takes: Sequence[Movement],
        confidence: Confidence,
    ) -> None:
        """`labels` has the number of each take's phrase."""
        self.phrases, self.labels, self.confidence = phrases, np.array(labels), confidence
        self.space = Space(takes)
        apart = list(map(self.space, takes))
        self.review = Review(apart, self.labels)
        self._takes = [
            averaged(take, [apart[number] for number in fellows[:MOST_FELLOWS]])
            for take, fellows in zip(apart, self.review.fellows, strict=True)
        ]
        self._templates = Templates(self._takes)

    def read(self, movement: Movement) -> Reading:
        said = self.space(movement)
        warping = Warping(said, self._templates)
        whole = [self._match(said, warping)]
        is_sure = self._is_sure(whole)
        may_go_on = self._is_an_opening(warping, is_sure)
        if is_sure or not (several := self.as_several(said)):
            return Reading(whole, is_sure, may_go_on)
        if self._is_sure(several):
            return Reading(several, True, False)
        is_one = said.activity.sum() < _LONGER_THAN_ANY * self._templates.speech.max()
        return Reading(whole if is_one else several, False, may_go_on)

    def as_one(self, said: Utterance) -> Match:
        return self._match(said, Warping(said, self._templates))

    def as_several(self, said: Utterance) -> list[Match]:
        """Nothing, if one phrase fits it better."""
        parts = list(map(said.part, Warping(said, self._templates, _JOINING).pieces()))
        return [self._match(p, Warping(p, self._templates), True) for p in parts if parts[1:]]

    def _is_an_opening(self, warping: Warping, is_whole: bool) -> bool:
        """Whether the start of a take fits better than any whole one, and is nearer to what takes
        cost as their own phrases than as others. What reads as whole, and nearly as well as a
        start, may be a mouth that has only opened: its next movement will tell."""
        halfway = (self.review.usual + np.median(self.review.nearest)) / 2
        cost, whole = warping.opening_cost(), warping.costs().min()
        return cost <= whole + _NEARLY if is_whole else cost <= min(whole, halfway)

    def _is_sure(self, matches: Sequence[Match]) -> bool:
        return self.confidence.shows(math.prod(match.confidence for match in matches))

    def _match(self, said: Utterance, warping: Warping, is_joined: bool = False) -> Match:
        take_costs = warping.costs()
        costs = phrase_costs(take_costs, self.labels, len(self.phrases))
        order = np.argsort(costs, kind="stable")
        own = np.flatnonzero(is_own := self.labels == order[0])
        nearest = {n: self._takes[n] for n in own[np.argsort(take_costs[own])[:_NEAREST_TAKES]]}
        is_one_word = _is_one_word(self.phrases[order[0]].text)
        found = Candidate(said, warping, costs, order[0], is_one_word, is_own, nearest)
        features = features_of(found, self._templates, self.review, is_joined)
        odds = np.exp((costs[order[0]] - costs[order]) / (SOFTNESS / 2))
        ranked = [(self.phrases[n], p) for n, p in zip(order, odds / odds.sum(), strict=True)]
        return Match(said, ranked, features, self.confidence.chance(features._asdict()))
