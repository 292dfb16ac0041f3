"""Frames as unit vectors, in a space that is stretched to suit one person's takes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lipscribe.reading.taught.movement import PAUSE, TWITCH, Frames, Movement, Pace, change


class View(NamedTuple):
    weight: float
    # The share of all variance that is added to each direction's before it is evened out.
    floor: float
    directions: int


# Of the lips' shape, its change, the texture's change, and the network's embedding.
_VIEWS = (View(0.7, 0.001, 32), View(0.6, 0.001, 32), View(1.5, 0.007, 64), View(1.7, 0.01, 64))
# How much of an utterance's mean shape is taken away: much of it is the day's pose and light.
_OWN_MEAN = 0.65
_MOST_TAKES = 200


class Utterance(NamedTuple):
    """The frames that matter, by their numbers in the movement that they come from."""

    numbers: NDArray[np.int64]
    vectors: Frames
    activity: Frames

    def part(self, frames: slice) -> "Utterance":
        return Utterance(self.numbers[frames], self.vectors[frames], self.activity[frames])


class _Whitening:
    def __init__(self, frames: Frames, view: View) -> None:
        self._view, self._mean = view, frames.mean(0)
        centred = frames - self._mean
        variances, directions = np.linalg.eigh(centred.T @ centred / len(frames))
        scales = (variances.clip(0) + view.floor * variances.sum() + 1e-12) ** -0.5
        self._matrix = np.ascontiguousarray((directions * scales)[:, ::-1])

    def __call__(self, frames: Frames) -> Frames:
        whitened = (frames - self._mean) @ self._matrix
        # The length is that of all directions, so that what no take does makes a frame unlike all.
        lengths = np.linalg.norm(whitened, axis=1, keepdims=True) + 1e-9
        return whitened[:, : self._view.directions] / lengths


class Space:
    def __init__(self, takes: Sequence[Movement]) -> None:
        self.pace = Pace.of(list(takes))
        sample = takes[:: len(takes) // _MOST_TAKES + 1]
        columns = zip(*(self._views(take, self._kept(take)) for take in sample), strict=True)
        self._whitenings = [
            _Whitening(np.concatenate(frames), view)
            for frames, view in zip(columns, _VIEWS, strict=True)
        ]

    def __call__(self, movement: Movement) -> Utterance:
        """Lips at rest all look alike, and unlike any speech: that is the last direction."""
        kept, total = self._kept(movement), sum(view.weight for view in _VIEWS)
        views = zip(self._whitenings, self._views(movement, kept), _VIEWS, strict=True)
        vectors = np.hstack([(view.weight / total) ** 0.5 * to(rows) for to, rows, view in views])
        activity = self.pace.activity(movement.speed[kept])
        angle = activity[:, None] * np.float32(np.pi / 2)
        return Utterance(kept, np.hstack([vectors * np.sin(angle), np.cos(angle)]), activity)

    def _kept(self, movement: Movement) -> NDArray[np.int64]:
        """Movement and the frames next to it, without a twitch that stands apart from the rest."""
        is_moving = self.pace.is_moving(movement.speed) | (movement.speed == movement.speed.max())
        moving = is_moving.nonzero()[0]
        runs = np.split(moving, np.flatnonzero(np.diff(moving) > PAUSE) + 1)
        moving = np.concatenate([run for run in runs if len(run) >= TWITCH] or runs)
        return np.unique(np.add.outer(moving, [-1, 0, 1]).clip(0, len(is_moving) - 1))

    @staticmethod
    def _views(movement: Movement, kept: NDArray[np.int64]) -> Iterator[Frames]:
        shape = movement.shape[kept]
        yield shape - _OWN_MEAN * shape.mean(0)
        yield change(movement.shape)[kept]
        yield movement.texture_change[kept]
        yield movement.embedding[kept]
