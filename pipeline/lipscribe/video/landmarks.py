"""The shape of the lips, and their look in a patch that the landmarks hold steady."""

import math
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from lipscribe.video.crop import Cropper
from lipscribe.video.detectors import Detector
from lipscribe.video.mesh import NOSE, Mesh, MeshFollower
from lipscribe.video.picture import Grey, Picture, Pose, Window
from lipscribe.video.regions import REGIONS

# Points of MediaPipe's face mesh.
_LOWER_LIP = [146, 91, 181, 84, 17, 314, 405, 321, 375, 95, 88, 178, 87, 14, 317, 402, 318, 324]
_UPPER_LIP = [185, 40, 39, 37, 0, 267, 269, 270, 409, 191, 80, 81, 82, 13, 312, 311, 310, 415]
_LIPS = [61, 78, 308, 291, *_LOWER_LIP, *_UPPER_LIP]
_CHIN = [152, 148, 377, 176, 400, 175, 199, 200, 18, 149, 378, 136, 365]
_CHEEKS = [57, 287, 186, 410, 43, 273, 202, 422, 205, 425, 207, 427, 214, 434, 164, 98, 327]
_POINTS = _LIPS + _CHIN + _CHEEKS
_BROW = [10, 151, 9]
LIP_POINTS = len(_LIPS)

_MOUTH = Window(24, 20, span=1.15, drop=0.42)
_FREQUENCIES = 12
# A frame's marks: x, y and z of each point, and then the patch's lowest spatial frequencies.
SHAPE, TEXTURE = slice(0, 3 * len(_POINTS)), slice(3 * len(_POINTS), None)
# Which of those frequencies are the highest.
FINEST = np.add.outer(range(_FREQUENCIES), range(_FREQUENCIES)).ravel() >= 14

# A glance that has changed by less than this share of its contrast shows the same lips.
_GLANCE, _STILL, _SHORTEST_STEP = Window(28, 20, span=1.1, drop=0.05), 0.05, 0.025


class LipCropper(Cropper):
    """It also measures the lips. The mesh is slow, so it rests while the mouth does.

    With `by_mesh`, the light is evened and the mesh places the crop, which holds far better under a
    side lamp. Takes that were measured one way cannot be compared with speech measured the other.
    """

    def __init__(
        self, detector: Detector, weights: Path, face: int | None, mirrored: bool, by_mesh: bool
    ) -> None:
        super().__init__(detector, REGIONS["mouth"].window, face)
        self._mirrored, self._by_mesh = mirrored, by_mesh
        self._follow, self._time = MeshFollower(weights, mirrored, by_mesh), -math.inf
        self._glance = np.zeros(_GLANCE[1::-1])

    def find(self, picture: Picture) -> Pose | None:
        pose = self.follower(picture)
        if pose and picture.time - self._time >= _SHORTEST_STEP and self._has_moved(picture, pose):
            self._mesh, self._time = self._follow(picture, pose), picture.time
            self.marks, self._glance = marks_of(self._mesh), self._glance_at(picture, pose)
        return pose

    def cut(self, picture: Picture, pose: Pose) -> Grey:
        if self._by_mesh:
            return Picture(self._mesh.face, 0).cut(self._mesh.mouth, self.window)
        crop = picture.cut(pose, self.window)
        return np.ascontiguousarray(crop[:, ::-1]) if self._mirrored else crop

    def _glance_at(self, picture: Picture, pose: Pose) -> NDArray:
        glance = picture.cut(pose.moved(self._follow.correction), _GLANCE)
        return cv2.blur(glance.astype(float), (3, 3))

    def _has_moved(self, picture: Picture, pose: Pose) -> bool:
        glance = self._glance_at(picture, pose)
        # Its contrast is taken from top to bottom, since a side lamp adds its own across.
        contrast = np.sqrt(glance.var(0).mean())
        return not (glance - self._glance).std() < _STILL * contrast


def marks_of(mesh: Mesh) -> NDArray[np.float32]:
    down = mesh.points[NOSE].mean(0) - mesh.points[_BROW].mean(0)
    shape = _shape(mesh.points[_POINTS], mesh.across, down)
    return np.concatenate([shape.ravel(), _texture(mesh).ravel()], dtype=np.float32)


def _shape(points: NDArray, across: NDArray, down: NDArray) -> NDArray:
    """From the middle of the lips, along the head's own axes, in distances between the eyes."""
    forward = np.cross(across, down)
    axes = np.array([across, np.cross(forward, across), forward])
    axes /= np.linalg.norm(axes, axis=1, keepdims=True) * np.linalg.norm(across)
    return (points - points[:LIP_POINTS].mean(0)) @ axes.T


def _texture(mesh: Mesh) -> NDArray:
    # By its logarithm, uneven light is added and not multiplied, so it drops out of any change.
    patch = np.log(Picture(mesh.face, 0).cut(mesh.nose, _MOUTH) + np.float32(20))
    patch = (patch - patch.mean()) / (patch.std() + 1e-3)
    return cv2.dct(patch)[:_FREQUENCIES, :_FREQUENCIES]
