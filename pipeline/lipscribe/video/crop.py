"""From pictures at any rate to crops at 25 fps. Training, files and live reading all use this."""

import math
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from lipscribe.errors import LipscribeError
from lipscribe.video.decode import pictures
from lipscribe.video.detectors import Detector
from lipscribe.video.follow import Follower
from lipscribe.video.media import MAX_TRAINING_SECONDS, check_training_length
from lipscribe.video.picture import FRAME_RATE, Grey, Picture, Pose, Seconds, Window

# A face that is missed for longer than this counts as gone.
BRIDGE: Seconds = 0.3


class Crop(NamedTuple):
    """Frame `number` of the 25 fps clock. `pixels` is None while there is no face."""

    number: int
    pixels: Grey | None
    # What the cropper measured, if anything.
    marks: NDArray[np.float32] | None = None


def _blended(before: NDArray | None, after: NDArray | None, share: float) -> NDArray | None:
    if before is None or after is None:
        return after
    return cv2.addWeighted(before, 1 - share, after, share, 0).reshape(after.shape)


class Cropper:
    # What was measured of the last picture, besides its crop.
    marks: NDArray[np.float32] | None = None

    def __init__(self, detector: Detector, window: Window, face: int | None = None) -> None:
        self.follower = Follower(detector, face)
        self.pose: Pose | None = None
        self.window = window
        self._previous: tuple[Seconds, Crop] | None = None
        self._next_index = 0

    def find(self, picture: Picture) -> Pose | None:
        return self.follower(picture)

    def cut(self, picture: Picture, pose: Pose) -> Grey:
        return picture.cut(pose, self.window)

    def why_no_face(self) -> str:
        return self.follower.why_no_face()

    def push(self, picture: Picture) -> Iterator[Crop]:
        """The crops due up to this picture's time, blended from the pictures either side."""
        self.pose = self.find(picture)
        now = picture.time
        then, before = self._previous or (-math.inf, None)
        if self.pose is None and now - then <= BRIDGE:
            return
        pixels = self.pose and self.cut(picture, self.pose)
        marks = self.pose and self.marks
        while (due := self._next_index / FRAME_RATE) <= now + 0.005:
            crop = Crop(self._next_index, pixels, marks)
            if before is not None and due < now - 0.005:
                # After a long gap (a still screen, in variable-rate video) only the end is blended.
                share = max(0.0, 1 - (now - due) / min(now - then, BRIDGE))
                crop = Crop(
                    crop.number,
                    _blended(before.pixels, pixels, share),
                    _blended(before.marks, marks, share),
                )
            yield crop
            self._next_index += 1
        self._previous = self.pose and (now, Crop(self._next_index, pixels, marks))

    def crops(
        self, video: Path, threads: int = 1, start: Seconds = 0, end: Seconds = math.inf
    ) -> Iterator[Crop]:
        self._next_index = math.ceil(start * FRAME_RATE)
        count, seen = 0, False
        for count, picture in enumerate(pictures(video, threads, start, end), 1):  # noqa: B007
            yield from self.push(picture)
            seen = seen or self.pose is not None
        if not count:
            raise LipscribeError(f"{video}: has no picture from {start:g} s on. Start earlier.")
        if not seen:
            raise LipscribeError(f"{video}: {self.why_no_face()}")


def held_crops(
    cropper: Cropper, video: Path, start: Seconds = 0, end: Seconds = math.inf
) -> list[Crop]:
    """All of a recording; a missing face holds the nearest crop."""
    most = MAX_TRAINING_SECONDS * FRAME_RATE
    crops = list(islice(cropper.crops(video, 1, start, end), most + 1))
    check_training_length(video, len(crops) / FRAME_RATE)
    found = [crop for crop in crops if crop.pixels is not None]
    if len(found) <= len(crops) / 2:
        raise LipscribeError(f"{video}: no face in half of its frames. Keep the face in view.")
    held = found[0]
    return [held := held if crop.pixels is None else crop for crop in crops]


def crop_video(video: Path, detector: Detector, window: Window) -> Grey:
    """(frames, height, width)"""
    return np.array([crop.pixels for crop in held_crops(Cropper(detector, window), video)])
