"""Telling the people in one video apart by the coarse look of their heads."""

from typing import NamedTuple

import cv2
import numpy as np

from lipscribe.video.picture import Picture, Pose, Window

# A unit vector, so that the product of two is their correlation.
Looks = np.ndarray
ALIKE, CLEAR_LEAD = 0.7, 0.1
_ABOVE_THE_MOUTH = Window(16, 16, span=2.6, drop=-1.3)


class Person(NamedTuple):
    pose: Pose
    looks: Looks


def looks_of(picture: Picture, pose: Pose) -> Looks:
    patch = cv2.blur(picture.cut(pose, _ABOVE_THE_MOUTH).astype(np.float32), (2, 2)).ravel()
    patch -= patch.mean()
    return patch / (np.linalg.norm(patch) + 1e-3)


def lead(seen: Looks, ours: Looks, others: list[Person]) -> float:
    """How much more it is like ours than like any other's."""
    return float(seen @ ours - max(seen @ other.looks for other in others))
