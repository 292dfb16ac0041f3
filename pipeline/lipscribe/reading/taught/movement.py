"""What is kept of a stretch of video, and when its lips move."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from lipscribe.video.landmarks import FINEST, LIP_POINTS, SHAPE, TEXTURE

Frames = NDArray[np.float32]
# A frame's speed is measured over this many frames either side.
REACH = 1
# As shares of a person's usual top speed: lips are at rest below the first, and in speech
# above the second.
_AT_REST, _SPEAKING = 0.04, 0.21
# In distances between the eyes. Landmarks tremble, so no one's top speed is taken to be lower.
LEAST_TOP_SPEED = 0.019
# In frames: the rest that ends a phrase, and the least movement that is more than a twitch.
PAUSE, TWITCH = 9, 5


class Movement(NamedTuple):
    """A row for each frame. Of the picture it holds only changes, so no face can be made of it."""

    speed: Frames
    shape: Frames
    texture_change: Frames
    embedding: Frames

    @classmethod
    def of(cls, marks: Frames, embedding: Frames) -> "Movement":
        return cls(speeds(marks), marks[:, SHAPE], change(marks[:, TEXTURE]), embedding)

    @property
    def grain(self) -> Frames:
        """The logarithm of the change in the finest texture, which is mostly the camera's noise."""
        return np.log(np.sqrt((self.texture_change[:, FINEST] ** 2).mean(1)) + 1e-3)

    def part(self, frames: slice | NDArray) -> "Movement":
        return Movement(*(column[frames] for column in self))


def change(frames: Frames) -> Frames:
    held = np.pad(frames, ((1, 1), (0, 0)), "edge")
    return held[2:] - held[:-2]


def speeds(marks: Frames) -> Frames:
    """How far the lips' points stray from their mean place around each frame."""
    lips = marks[:, SHAPE].reshape(len(marks), -1, 3)[:, :LIP_POINTS, :2]
    held = np.pad(lips, ((REACH, REACH), (0, 0), (0, 0)), "edge")
    return np.sqrt(sliding_window_view(held, 2 * REACH + 1, axis=0).var(-1).sum(-1).mean(-1))


class Pace(NamedTuple):
    """Tells movement from rest, for lips that move as much as this person's."""

    top_speed: float

    @classmethod
    def of(cls, takes: list[Movement]) -> "Pace":
        return cls(max(LEAST_TOP_SPEED, float(np.median([take.speed.max() for take in takes]))))

    def is_moving(self, speed: Frames) -> NDArray[np.bool_]:
        return speed > _SPEAKING * self.top_speed

    def activity(self, speed: Frames) -> Frames:
        """From 0 at rest to 1 in speech."""
        return ((speed / self.top_speed - _AT_REST) / (_SPEAKING - _AT_REST)).clip(0, 1)
