"""One grey frame, and cutting a levelled patch out of it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.uint8]
Seconds = float

FRAME_RATE = 25


class Pose(NamedTuple):
    """Where a face is. `unit` is about the distance between its eyes, in pixels."""

    x: float
    y: float
    unit: float
    angle: float

    def at(self, right: float, down: float) -> tuple[float, float]:
        """The point that lies so many units from the mouth, along the face's own axes."""
        cos, sin = self.unit * math.cos(self.angle), self.unit * math.sin(self.angle)
        return self.x + cos * right - sin * down, self.y + sin * right + cos * down


class Window(NamedTuple):
    """A patch of a face: its size in pixels, its width in units, its centre below the mouth."""

    width: int
    height: int
    span: float
    drop: float

    @property
    def step(self) -> float:
        return self.span / self.width

    def point(self, pose: Pose, column: float, row: float) -> tuple[float, float]:
        """Where a pixel of the patch lies in the picture."""
        right = (column - (self.width - 1) / 2) * self.step
        return pose.at(right, (row - (self.height - 1) / 2) * self.step + self.drop)


@dataclass(frozen=True)
class Picture:
    """Pixels as stored. Rotation and pixel shape are applied to patches, never to the whole."""

    pixels: Grey
    time: Seconds
    quarter_turns: int = 0
    pixel_aspect: float = 1.0
    mirrored: bool = False

    @property
    def size(self) -> tuple[float, float]:
        """Width and height as a player shows them."""
        height, width = self.pixels.shape
        shown = (width * self.pixel_aspect, float(height))
        return (shown[1], shown[0]) if self.quarter_turns % 2 else shown

    def _stored(self, x: float, y: float) -> tuple[float, float]:
        width, height = self.size
        for _ in range(self.quarter_turns % 4):
            x, y, width, height = height - 1 - y, x, height, width
        x = width - 1 - x if self.mirrored else x
        return (x + 0.5) / self.pixel_aspect - 0.5, y

    def cut(self, pose: Pose, window: Window) -> Grey:
        x, y = self._stored(*window.point(pose, 0, 0))
        across_x, across_y = self._stored(*window.point(pose, 1, 0))
        down_x, down_y = self._stored(*window.point(pose, 0, 1))
        matrix = np.array([[across_x - x, down_x - x, x], [across_y - y, down_y - y, y]])
        # Sample finely and then average, or a large face would alias.
        fine = min(4, math.ceil(pose.unit * window.step - 0.4)) or 1
        if fine > 1:
            matrix[:, :2] /= fine
            matrix[:, 2] -= matrix[:, :2].sum(axis=1) * (fine - 1) / 2
        patch = cv2.warpAffine(
            self.pixels,
            matrix,
            (window.width * fine, window.height * fine),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        if fine > 1:
            patch = cv2.resize(patch, window[:2], interpolation=cv2.INTER_AREA)
        return np.asarray(patch, np.uint8)
