"""Reading each take against the others: the phrases' limits, look-alikes, and odd takes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lipscribe.reading.taught.phrases import UNRELATED, Phrases, phrase_costs
from lipscribe.reading.taught.warping import Templates, Warping

# What a take usually costs as its own phrase, and how much more as the nearest other.
_USUAL_COST, _USUAL_LEAD = 0.62, 0.16
_ALIKE, _ODD = 0.04, 0.12
_NEIGHBOURS, _OUTLINE_FRAMES = 12, 8


class Review(NamedTuple):
    limits: list[float]
    # Pairs of phrases, and takes, by their numbers.
    alike: list[tuple[int, int]]
    odd: list[int]


def _costs(phrases: Phrases) -> NDArray[np.float64]:
    """(takes, phrases), leaving each take itself out. Only its fellows and its neighbours by a
    rough outline are warped, so that the time grows in step with the takes."""
    takes, labels = phrases.takes, phrases.labels
    outlines = np.array(
        [
            take.vectors[
                np.linspace(0, len(take.vectors) - 1, _OUTLINE_FRAMES + 2, dtype=int)[1:-1]
            ]
            for take in takes
        ]
    ).reshape(len(takes), -1)
    rows = []
    for number, nearness in enumerate(outlines @ outlines.T):
        order = np.argsort(-nearness)
        order = order[order != number]
        is_fellow = labels[order] == labels[number]
        near = np.concatenate([order[is_fellow][:_NEIGHBOURS], order[~is_fellow][:_NEIGHBOURS]])
        costs = np.empty(0, np.float32)
        if len(near):
            costs = Warping(takes[number], Templates([takes[n] for n in near])).costs()
        rows.append(phrase_costs(costs, labels[near], len(phrases.phrases)))
    return np.array(rows)


def review(phrases: Phrases) -> Review:
    costs, labels = _costs(phrases), phrases.labels
    own = costs[range(len(labels)), labels]
    costs[range(len(labels)), labels] = np.inf
    has_fellows, nearest = np.isfinite(own), costs.min(axis=1).clip(max=UNRELATED)
    usual = np.median(own[has_fellows]) if has_fellows.any() else _USUAL_COST
    limits, alike = [], set()
    for phrase in range(len(phrases.phrases)):
        theirs = labels == phrase
        limit, fellows = np.median(nearest[theirs]), np.median(own[theirs])
        if np.isfinite(fellows):
            limit = (limit + min(fellows + _USUAL_LEAD, UNRELATED)) / 2
        limits.append(round(float(limit), 4))
        own_cost = min(fellows, usual + _ODD) if np.isfinite(fellows) else usual
        rivals = np.median(costs[theirs], axis=0) < own_cost + _ALIKE
        alike |= {(min(phrase, int(n)), max(phrase, int(n))) for n in rivals.nonzero()[0]}
    is_odd = has_fellows & (own > min(usual, _USUAL_COST) + _ODD) & (own > nearest - _ALIKE)
    return Review(limits, sorted(alike), is_odd.nonzero()[0].tolist())
