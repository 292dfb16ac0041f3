"""One grey frame, and cutting a levelled patch out of it."""

import cmath
import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.uint8]
Seconds = float

FRAME_RATE = 25
_FULL_RANGE = np.interp(range(256), [16, 235], [0, 255]).round().astype(np.uint8)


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

    def moved(self, by: "Pose") -> "Pose":
        """`by` is in this pose's own units and axes."""
        return Pose(*self.at(by.x, by.y), self.unit * by.unit, self.angle + by.angle)

    def seen_from(self, other: "Pose") -> "Pose":
        """What `other` must be moved by to become this pose."""
        step = complex(self.x - other.x, self.y - other.y) / cmath.rect(other.unit, other.angle)
        return Pose(step.real, step.imag, self.unit / other.unit, self.angle - other.angle)

    def distance(self, other: "Pose") -> float:
        """In units, and counting a change of size too."""
        apart = math.hypot(self.x - other.x, self.y - other.y)
        return apart / self.unit + abs(math.log(self.unit / other.unit))

    def towards(self, other: "Pose", share: float) -> "Pose":
        return Pose(*(a + share * (b - a) for a, b in zip(self, other, strict=True)))


UNMOVED = Pose(0, 0, 1, 0)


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

    def placed(self, pose: Pose, inside: Pose) -> Pose:
        """Where a face that was found in the patch lies in the picture."""
        x, y = self.point(pose, inside.x, inside.y)
        return Pose(x, y, inside.unit * (pose.unit * self.step), pose.angle + inside.angle)


@dataclass(frozen=True)
class Picture:
    """Pixels as stored. Rotation and pixel shape are applied to patches, never to the whole."""

    pixels: Grey
    time: Seconds
    quarter_turns: int = 0
    pixel_aspect: float = 1.0
    mirrored: bool = False
    # Most video stores black as 16, and white as 235.
    has_limited_range: bool = False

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

    def in_full_range(self, patch: Grey) -> Grey:
        return _FULL_RANGE[patch] if self.has_limited_range else patch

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
