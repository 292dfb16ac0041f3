"""Mouth crops in the geometry of the published models, in which research data is also shared."""

import cmath
import math

import numpy as np
from numpy.typing import NDArray

from lipscribe.video.crop import Cropper
from lipscribe.video.detectors import Detector
from lipscribe.video.mesh import CLOSE_UP, EYES, MeshFollower
from lipscribe.video.picture import UNMOVED, Grey, Picture, Pose, Seconds, Window

# Its span makes a unit what it is to the detector, on average over GRID's speakers.
WINDOW = Window(96, 96, span=1.58, drop=0)
# The part of it that the networks see, which is all that some data keeps.
SEEN = 88
# Where the authors put the eyes, the base of the nose and the mouth's centre, in the crop's pixels
# and as complex numbers; and the points of the mesh that stand for them.
_REFERENCE = np.array([102.1 + 94.3j, 156.4 + 93.6j, 129.0 + 135.9j, 129.3 + 157.8j])
_POINTS = (*EYES, [2], [13, 14, 61, 291])
# How the authors' crops lie beside the mesh's, on average over 32 videos of GRID and VidTIMIT.
_AS_THE_AUTHORS = Pose(-0.017, 0, 1.014, 0)
# The mesh is slow, and the follower holds the face steady between two looks. The authors average
# size and tilt over half a second, and not the mouth's place.
_LOOK_EVERY: Seconds = 0.19
_OF_NEW_SHAPE = 0.5


def _fitted(points: NDArray[np.float32]) -> Pose:
    """At the mouth, with the size and tilt that bring the reference nearest to the points."""
    found = np.array([complex(*points[own, :2].mean(0)) for own in _POINTS])
    reference = _REFERENCE - _REFERENCE.mean()
    scale, angle = cmath.polar(np.vdot(reference, found) / np.vdot(reference, reference))
    return Pose(found[-1].real, found[-1].imag, scale / WINDOW.step, angle).moved(_AS_THE_AUTHORS)


class ResearchCropper(Cropper):
    """The detector's landmarks lie too high for these models, so the face mesh corrects them."""

    def __init__(self, detector: Detector, face: int | None = None) -> None:
        super().__init__(detector, WINDOW, face)
        self._mesh, self._looked = MeshFollower(), -math.inf
        self._wanted = self._correction = UNMOVED

    def find(self, picture: Picture) -> Pose | None:
        if not (followed := self.follower(picture)):
            self._looked = -math.inf
            return None
        if picture.time - self._looked >= _LOOK_EVERY:
            mesh = self._mesh(picture, followed)
            seen = CLOSE_UP.placed(mesh.pose, _fitted(mesh.points)).seen_from(followed)
            if math.isinf(self._looked):
                self._wanted = self._correction = seen
            self._wanted = self._wanted.towards(seen, _OF_NEW_SHAPE)._replace(x=seen.x, y=seen.y)
            self._looked = picture.time
        # It is eased in, or the crop would jump.
        self._correction = self._correction.towards(self._wanted, 0.4)
        return followed.moved(self._correction)

    def cut(self, picture: Picture, pose: Pose) -> Grey:
        return picture.in_full_range(picture.cut(pose, self.window))

    def why_no_face(self) -> str:
        return f"{super().why_no_face()} If it is a crop of the mouth, add --cropped."


class AlreadyCropped(Cropper):
    """For video that shows only such a crop. `window` is the part of it that is wanted."""

    def __init__(self, window: Window) -> None:
        super().__init__(lambda image, smallest: [], window)

    def find(self, picture: Picture) -> Pose:
        return _pose_of_a_crop(*picture.size)

    def cut(self, picture: Picture, pose: Pose) -> Grey:
        return picture.in_full_range(picture.cut(pose, self.window))


def _pose_of_a_crop(width: float, height: float) -> Pose:
    whole = WINDOW.width if width == SEEN else width
    return Pose((width - 1) / 2, (height - 1) / 2, whole / WINDOW.span, 0)


def as_region(crops: Grey, window: Window) -> Grey:
    """Another window of the same mouths."""
    pose = _pose_of_a_crop(WINDOW.width, WINDOW.height)
    return np.array([Picture(crop, 0).cut(pose, window) for crop in crops])
