"""Reading each take against the others: what its phrase usually costs, and what is amiss."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lipscribe.reading.taught.space import Utterance
from lipscribe.reading.taught.warping import Templates, Warping

# Costs are cosine distances. Unrelated speech costs about this much.
UNRELATED = 0.85
# The scale of the soft minimum over a phrase's takes.
SOFTNESS = 0.06
# For phrases with one take: what a take costs as its own phrase, and how much more as the nearest
# other. They are the medians on GRID's words and on MIRACL-VC1.
_USUAL_COST, _USUAL_LEAD = 0.62, 0.16
# These only choose what the user is advised to look at: a rival within the first of a phrase's own
# cost looks alike, and a take is odd if it costs the second more than is usual, unless its phrase
# leads by the third. On MIRACL-VC1 that names 97 wrong takes in 100, and 4 right ones.
_ALIKE, _ODD, _CLEAR_LEAD = 0.04, 0.12, 0.06
_NEIGHBOURS, _OUTLINE_FRAMES = 12, 8


def phrase_costs(take_costs: NDArray, labels: NDArray[np.int64], phrases: int) -> NDArray:
    """Infinite for a phrase that has no take among these."""
    nearness = np.bincount(labels, np.exp(-take_costs.astype(float) / SOFTNESS), phrases)
    with np.errstate(divide="ignore"):
        return -SOFTNESS * np.log(nearness / np.bincount(labels, minlength=phrases).clip(1))


class Review:
    """Only a take's fellows and its neighbours by a rough outline are warped, so that the time
    grows in step with the takes."""

    def __init__(self, takes: Sequence[Utterance], labels: NDArray[np.int64]) -> None:
        self._labels, count, rows = labels, int(labels.max()) + 1, []
        # For each take, the other takes of its phrase, the nearest first.
        self.fellows = list[NDArray[np.int64]]()
        outlines = np.array(list(map(_outline, takes)))
        for number, nearness in enumerate(outlines @ outlines.T):
            order = np.argsort(-nearness)
            order = order[order != number]
            is_fellow = labels[order] == labels[number]
            fellows = order[is_fellow][:_NEIGHBOURS]
            near = np.concatenate([fellows, order[~is_fellow][:_NEIGHBOURS]])
            costs: NDArray = np.empty(0)
            if len(near):
                costs = Warping(takes[number], Templates([takes[n] for n in near])).costs()
            rows.append(phrase_costs(costs, labels[near], count))
            self.fellows.append(fellows[np.argsort(costs[: len(fellows)])])
        # What each take costs as each other phrase, as its own, and as the nearest other.
        self._as_others = np.array(rows)
        self.own = self._as_others[range(len(labels)), labels]
        self._as_others[range(len(labels)), labels] = np.inf
        self.nearest = self._as_others.min(axis=1).clip(max=UNRELATED)
        known = self.own[np.isfinite(self.own)]
        self.grain = float(np.median([np.median(take.grain) for take in takes]))
        self.usual = float(np.median(known)) if len(known) else _USUAL_COST

    def of_phrase(self, phrase: int) -> "Usual":
        theirs = self._labels == phrase
        return Usual(float(np.median(self.own[theirs])), float(np.median(self.nearest[theirs])))

    def expected_cost(self, phrase: int) -> float:
        """Of saying it again. Its own few takes are pooled with what is known of the others."""
        own, nearest = self.of_phrase(phrase)
        if np.isfinite(own):
            return (own + self.usual) / 2
        return (nearest - _USUAL_LEAD + self.usual) / 2 if nearest < UNRELATED else self.usual

    def alike(self) -> list[tuple[int, int]]:
        """Pairs of phrases, by their numbers."""
        pairs = set()
        for phrase in range(self._as_others.shape[1]):
            own = self.of_phrase(phrase).own
            own = min(own, self.usual + _ODD) if np.isfinite(own) else self.usual
            rivals = np.median(self._as_others[self._labels == phrase], axis=0) < own + _ALIKE
            pairs |= {(min(phrase, int(n)), max(phrase, int(n))) for n in rivals.nonzero()[0]}
        return sorted(pairs)

    def odd(self) -> list[int]:
        """The takes that are unlike their fellows."""
        is_far = np.isfinite(self.own) & (self.own > min(self.usual, _USUAL_COST) + _ODD)
        suspects = (is_far & (self.own > self.nearest - _CLEAR_LEAD)).nonzero()[0].tolist()
        return list(filter(self._stands_out, suspects))

    def _stands_out(self, take: int) -> bool:
        """Of two takes, either may be the odd one."""
        usual = self.of_phrase(self._labels[take]).own
        return len(self.fellows[take]) == 1 or self.own[take] > usual + _ALIKE


class Usual(NamedTuple):
    """What a phrase's takes cost as that phrase, which is infinite for one take, and as the nearest
    other phrase."""

    own: float
    nearest: float


def _outline(take: Utterance) -> NDArray:
    frames = np.linspace(0, len(take.vectors) - 1, _OUTLINE_FRAMES + 2, dtype=int)
    return take.vectors[frames[1:-1]].ravel()
