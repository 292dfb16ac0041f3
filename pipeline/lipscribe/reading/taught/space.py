"""Frames as unit vectors, in a space that is stretched to suit one person's takes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lipscribe.reading.taught.movement import PAUSE, TWITCH, Frames, Movement, Pace
from lipscribe.sampling import spread_over


class View(NamedTuple):
    """One description of the frames that are kept."""

    rows: Callable[[Movement, NDArray[np.int64]], Frames]
    weight: float
    # The share of all variance that is added to each direction's before it is evened out.
    floor: float
    directions: int


def less_own_mean(frames: Frames, share: float = 0.65) -> Frames:
    """Much of an utterance's mean is the day's pose and light."""
    return frames - share * frames.mean(0)


def _texture(movement: Movement, kept: NDArray[np.int64]) -> Frames:
    """Only its changes are stored, and their sum gives it back but for its mean."""
    changes = movement.texture_change
    return less_own_mean((changes.cumsum(0) - changes / 2)[kept], 1)


# The lips' shape, their texture, its change, and base's embedding. Chosen on MIRACL-VC1.
VIEWS = (
    View(lambda said, kept: less_own_mean(said.shape[kept]), 0.7, 0.001, 32),
    View(_texture, 1.6, 0.007, 48),
    View(lambda said, kept: said.texture_change[kept], 1.5, 0.007, 64),
    View(lambda said, kept: said.embedding[kept], 1.2, 0.01, 48),
)
# The first two views show how the lips stand, and not which way they move.
_POSE = VIEWS[0].directions + VIEWS[1].directions
_MOST_TAKES = 200


class Utterance(NamedTuple):
    """The frames that matter, by their numbers in the movement that they come from."""

    numbers: NDArray[np.int64]
    vectors: Frames
    activity: Frames
    grain: Frames

    def part(self, frames: slice) -> "Utterance":
        return Utterance._make(column[frames] for column in self)

    def poses(self) -> "Utterance":
        poses = np.hstack([self.vectors[:, :_POSE], self.vectors[:, -1:]])
        return self._replace(vectors=poses / (np.linalg.norm(poses, axis=1, keepdims=True) + 1e-9))

    def backwards(self) -> "Utterance":
        return self.part(slice(None, None, -1))


class _Whitening:
    def __init__(self, frames: Frames, view: View) -> None:
        self.view, self._mean = view, frames.mean(0)
        centred = frames - self._mean
        variances, directions = np.linalg.eigh(centred.T @ centred / len(frames))
        scales = (variances.clip(0) + view.floor * variances.sum() + 1e-12) ** -0.5
        self._matrix = np.ascontiguousarray((directions * scales)[:, ::-1])

    def __call__(self, frames: Frames) -> Frames:
        whitened = (frames - self._mean) @ self._matrix
        # The length is that of all directions, so that what no take does makes a frame unlike all.
        lengths = np.linalg.norm(whitened, axis=1, keepdims=True) + 1e-9
        return whitened[:, : self.view.directions] / lengths


class Space:
    def __init__(self, takes: Sequence[Movement], views: Sequence[View] = VIEWS) -> None:
        self.pace = Pace.of(list(takes))
        sample = [(take, self._kept(take)) for take in spread_over(takes, _MOST_TAKES)]
        self._whitenings = [
            _Whitening(np.concatenate([view.rows(*take) for take in sample]), view)
            for view in views
        ]

    def __call__(self, movement: Movement) -> Utterance:
        """Lips at rest all look alike, and unlike any speech: that is the last direction."""
        kept, total = self._kept(movement), sum(to.view.weight for to in self._whitenings)
        vectors = np.hstack(
            [
                (to.view.weight / total) ** 0.5 * to(to.view.rows(movement, kept))
                for to in self._whitenings
            ]
        )
        activity = self.pace.activity(movement.speed[kept])
        angle = activity[:, None] * np.float32(np.pi / 2)
        vectors = np.hstack([vectors * np.sin(angle), np.cos(angle)])
        return Utterance(kept, vectors, activity, movement.grain[kept])

    def _kept(self, movement: Movement) -> NDArray[np.int64]:
        """Movement and the frames next to it, without a twitch that stands apart from the rest."""
        is_moving = self.pace.is_moving(movement.speed) | (movement.speed == movement.speed.max())
        moving = is_moving.nonzero()[0]
        runs = np.split(moving, np.flatnonzero(np.diff(moving) > PAUSE) + 1)
        moving = np.concatenate([run for run in runs if len(run) >= TWITCH] or runs)
        return np.unique(np.add.outer(moving, [-1, 0, 1]).clip(0, len(is_moving) - 1))
