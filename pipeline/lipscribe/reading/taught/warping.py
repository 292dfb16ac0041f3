"""Dynamic time warping of one utterance against many takes at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lipscribe.reading.taught.movement import Frames
from lipscribe.reading.taught.space import Utterance

# For a frame of speech: to stay on a take's frame, to pass over one, and to clip one off an end.
_STAYING, _SKIPPING, _CLIPPING = 0.13, 0.13, 0.15
# A take is only begun, and not yet said, while this many frames of its speech are to come.
_LEAST_TO_COME = 3


class Templates:
    """Takes end to end. Each has a frame of rest before and after it."""

    def __init__(self, takes: Sequence[Utterance]) -> None:
        rest = np.eye(takes[0].vectors.shape[1], dtype=np.float32)[-1:]
        self.vectors = np.concatenate([v for take in takes for v in (rest, take.vectors, rest)])
        activities = [np.concatenate([[0], take.activity, [0]], dtype="f4") for take in takes]
        self.activity = np.concatenate(activities)
        self.speech = np.array([take.activity.sum() for take in takes])
        lengths = list(map(len, activities))
        self.firsts, self.take = (
            np.cumsum([0, *lengths[:-1]]),
            np.repeat(range(len(takes)), lengths),
        )
        self.before = np.concatenate([own.cumsum() - own for own in activities])
        self.to_come = np.concatenate([own.sum() - own.cumsum() for own in activities])
        # What it costs to come from the frame before, and from the one before that.
        self.stepping = np.zeros_like(self.activity)
        self.skipping = _SKIPPING * np.roll(self.activity, 1)
        self.stepping[self.firsts] = np.inf
        self.skipping[self.firsts] = self.skipping[self.firsts + 1] = np.inf


class Path(NamedTuple):
    """One take laid along the utterance's frames from `first` on, with the frame of the
    templates that each of them lies on, and what it costs."""

    first: int
    places: list[int]
    costs: Frames


class Warping:
    """With a cost for `joining` them, takes may follow each other."""

    def __init__(self, said: Utterance, takes: Templates, joining: float = np.inf) -> None:
        self._said, self._takes = said, takes
        self._leaving, entering = _CLIPPING * takes.to_come, _CLIPPING * takes.before
        # The least cost of reaching each frame of each take at each frame of the utterance.
        self._totals = totals = said.vectors @ takes.vectors.T
        np.subtract(1, totals, out=totals)
        self._entries = np.full(len(totals), np.inf, np.float32)
        self._entries[0] = 0
        totals[0] += entering
        for frame in range(1, len(totals)):
            last, distances = totals[frame - 1], totals[frame]
            moved = np.full_like(last, np.inf)
            moved[1:] = last[:-1] + takes.stepping[1:]
            np.minimum(moved[2:], last[:-2] + takes.skipping[2:], out=moved[2:])
            if joining < np.inf:
                self._entries[frame] = (last + self._leaving).min() + joining
                np.minimum(moved, self._entries[frame] + entering, out=moved)
            # Lips at rest may wait anywhere, for nothing.
            stayed = last + said.activity[frame] * (distances + _STAYING)
            np.minimum(moved + distances, stayed, out=totals[frame])

    def costs(self) -> Frames:
        """Of each take, for a frame of speech."""
        totals = np.minimum.reduceat(self._totals[-1] + self._leaving, self._takes.firsts)
        return totals / (self._said.activity.sum() + 1)

    def opening_cost(self) -> float:
        """The same for the best beginning of any take."""
        takes = self._takes
        may_stop = (takes.to_come >= _LEAST_TO_COME) & (takes.before >= _LEAST_TO_COME)
        return float(
            self._totals[-1, may_stop].min(initial=np.inf) / (self._said.activity.sum() + 1)
        )

    def path(self, take: int | None = None, end: int | None = None) -> Path:
        """The best one in this take, or in any, that ends before frame `end`, or with the last."""
        end = end or len(self._totals)
        totals = self._totals[end - 1] + self._leaving
        places = np.flatnonzero(self._takes.take == take) if take is not None else None
        place = int(totals.argmin() if places is None else places[totals[places].argmin()])
        passed, route, frame = [totals[place]], [place], end - 1
        while (previous := self._previous(frame, place)) is not None:
            frame, place = frame - 1, previous
            passed.append(self._totals[frame, place])
            route.append(place)
        return Path(frame, route[::-1], np.diff(passed[::-1], prepend=self._entries[frame]))

    def pieces(self) -> list[slice]:
        """The frames of each take that was joined."""
        pieces, end = list[slice](), len(self._totals)
        while end:
            pieces.insert(0, slice(self.path(end=end).first, end))
            end = pieces[0].start
        return pieces

    def _previous(self, frame: int, place: int) -> int | None:
        if not frame:
            return None
        takes, last = self._takes, self._totals[frame - 1]
        distance = 1 - self._said.vectors[frame] @ takes.vectors[place]
        ways: dict[int | None, NDArray] = {
            place: last[place] + self._said.activity[frame] * (distance + _STAYING) - distance,
            place - 1: last[place - 1] + takes.stepping[place],
            place - 2: last[place - 2] + takes.skipping[place],
            None: self._entries[frame] + _CLIPPING * takes.before[place],
        }
        return min(ways, key=lambda way: float(ways[way]))
