"""Following one face from frame to frame, looking only backwards so that it also works live.

The detector is slow and its landmarks jitter, so it runs now and then. In between, the upper
face, which speech does not move, is matched to how it looked at the last detection.
"""

import math

import cv2
import numpy as np

from lipscribe.video.detectors import Detector
from lipscribe.video.looks import ALIKE, CLEAR_LEAD, Looks, Person, lead, looks_of
from lipscribe.video.picture import Grey, Picture, Pose, Seconds, Window

DETECT_EVERY: Seconds = 0.6
SEARCH_EVERY: Seconds = 0.19
CENSUS_EVERY: Seconds = 5.0
COAST_FOR: Seconds = 2.0

_HEAD = Window(96, 96, span=4.4, drop=-0.55)
_UPPER_FACE = Window(40, 28, span=2.1, drop=-0.95)
_ROWS, _COLUMNS = np.mgrid[: _UPPER_FACE.height, : _UPPER_FACE.width].astype(np.float32)
_RIGHT = (_COLUMNS - _COLUMNS.mean()) * _UPPER_FACE.step
_DOWN = (_ROWS - _ROWS.mean()) * _UPPER_FACE.step + _UPPER_FACE.drop


def _search_sides(picture: Picture) -> tuple[int, int]:
    """The longer side, in pixels, of a quick look at the whole picture and of a fine one."""
    side = max(picture.size)
    return round(min(max(side / 2.25, 160), 416)), round(min(max(side, 416), 896))


def _stretched(image: Grey) -> Grey:
    return np.asarray(cv2.normalize(image, image.copy(), 0, 255, cv2.NORM_MINMAX), np.uint8)


def _faces_in(picture: Picture, pose: Pose, window: Window, detector: Detector) -> list[Pose]:
    found = detector(_stretched(picture.cut(pose, window)), 36 if window is _HEAD else 24)
    return [window.placed(pose, face) for face in found]


def _upper_face(picture: Picture, pose: Pose) -> np.ndarray:
    patch = cv2.blur(picture.cut(pose, _UPPER_FACE).astype(np.float32), (3, 3))
    mean, deviation = cv2.meanStdDev(patch)
    return (patch - mean.item()) / (deviation.item() + 0.01)


class _Template:
    """Inverse-compositional Lucas-Kanade on shift, size and tilt."""

    def __init__(self, picture: Picture, pose: Pose) -> None:
        self._patch = _upper_face(picture, pose)
        down, right = np.gradient(self._patch, _UPPER_FACE.step)
        moves = [right, down, right * _RIGHT + down * _DOWN, down * _RIGHT - right * _DOWN]
        jacobian = np.stack(moves).reshape(4, -1)
        self._solve = np.linalg.solve(jacobian @ jacobian.T + np.eye(4), jacobian)

    def match(self, picture: Picture, pose: Pose) -> Pose | None:
        for _ in range(8):
            error = (self._patch - _upper_face(picture, pose)).ravel()
            right, down, growth, turn = np.clip(self._solve @ error, -0.3, 0.3).tolist()
            pose = Pose(*pose.at(right, down), pose.unit * (1 + growth), pose.angle + turn)
            if math.hypot(right, down) < 0.015:
                break
        return pose if error @ error / error.size < 0.5 else None


class Follower:
    """Follows the largest face, or face number `choice` counted from the left (from 1)."""

    def __init__(self, detector: Detector, choice: int | None = None) -> None:
        self._detector, self._choice = detector, choice
        self.most_faces = 0
        self._pose: Pose | None = None
        self._last_pose: Pose | None = None
        self._others: list[Person] = []
        self._looks: Looks | None = None
        # When faces were in view, but none that could be told to be ours.
        self.unread: list[tuple[Seconds, Seconds]] = []
        self._is_unread = self._saw_a_part = False
        self._detections = self._searches = 0
        self._drift = np.zeros(4)
        self._checked = self._seen = self._searched = -math.inf

    def __call__(self, picture: Picture) -> Pose | None:
        previous = self._pose
        pose = previous and self._template.match(picture, previous)
        if not previous and self._last_pose and picture.time - self._seen < COAST_FOR:
            # After a few damaged frames, the face is most likely where it was.
            pose = previous = self._template.match(picture, self._last_pose)
        if previous and (not pose or picture.time - self._checked >= DETECT_EVERY):
            pose = self._check(picture, pose, previous)
        if not pose and (previous or picture.time - self._searched >= SEARCH_EVERY):
            pose = self._search(picture)
        elif pose and picture.time - self._searched >= CENSUS_EVERY:
            faces = self._census(picture, _search_sides(picture)[0])
            self._note_others(picture, [face for face in faces if pose.distance(face) > 1])
        self._pose, self._last_pose = pose, pose or self._last_pose
        self._is_unread &= not pose
        if not pose:
            if self._is_unread:
                self.unread[-1] = self.unread[-1][0], picture.time
            return None
        self._drift *= 0.75
        return Pose(*(self._drift + pose).tolist())

    def why_no_face(self) -> str:
        if self._choice and 0 < self.most_faces < self._choice:
            return f"has no face {self._choice}; {self.most_faces} seen. Choose another."
        if self._saw_a_part:
            return "shows only a part of a face. The eyes must be in view too: give the whole face."
        if self.most_faces:
            return "its face is too small or unclear to follow. Film from closer."
        return "no face found. Film the whole face, eyes too, from the front and in good light."

    def _note_others(self, picture: Picture, faces: list[Pose]) -> None:
        self._others = [Person(face, looks_of(picture, face)) for face in faces] or self._others

    def _is_another(self, picture: Picture, face: Pose) -> bool:
        """Whether it looks clearly more like someone else who was seen than like our face."""
        if self._looks is None or not self._others:
            return False
        return lead(looks_of(picture, face), self._looks, self._others) < -CLEAR_LEAD

    def _detect_near(self, picture: Picture, pose: Pose) -> Pose | None:
        """Detect in a levelled close-up, so that landmarks do not depend on size or tilt."""
        faces = _faces_in(picture, pose, _HEAD, self._detector)
        nearest = min(faces, key=lambda face: pose.distance(face), default=None)
        return nearest if nearest and pose.distance(nearest) < 1.2 else None

    def _check(self, picture: Picture, matched: Pose | None, previous: Pose) -> Pose | None:
        detected = self._detect_near(picture, matched or previous)
        self._checked = picture.time
        if not detected:
            return matched if picture.time - self._seen < COAST_FOR else None
        if self._is_another(picture, detected):
            return None  # A cut has put someone else where our face was.
        if not matched or matched.distance(detected) > 0.35:
            return self._lock_on(picture, detected)
        self._detections += 1
        pose = matched.towards(detected, max(0.25, 1 / self._detections))
        # The correction is eased in, or the crop would jump.
        self._drift += np.subtract(matched, pose)
        self._template, self._seen = _Template(picture, pose), picture.time
        return pose

    def _lock_on(self, picture: Picture, rough: Pose) -> Pose | None:
        closer = self._detect_near(picture, rough)
        if not closer:
            return None
        # Landmarks underestimate a large tilt; each levelled look takes away some of the rest.
        for _ in range(4):
            rough, closer = closer, self._detect_near(picture, closer) or closer
            if abs(rough.angle - closer.angle) < 0.03:
                break
        pose = rough.towards(closer, 0.5)
        self._template, self._drift = _Template(picture, pose), np.zeros(4)
        self._detections, self._searches, self._looks = 2, 0, looks_of(picture, pose)
        self._checked = self._seen = picture.time
        return pose

    def _census(self, picture: Picture, side: int) -> list[Pose]:
        width, height = picture.size
        shrink = max(width, height) / side
        columns, rows = max(32, round(width / shrink)), max(32, round(height / shrink))
        whole = Window(columns, rows, span=columns * shrink, drop=0)
        faces = _faces_in(picture, Pose(width / 2, height / 2, 1, 0), whole, self._detector)
        self._searched, self.most_faces = picture.time, max(self.most_faces, len(faces))
        return sorted(faces)

    def _search(self, picture: Picture) -> Pose | None:
        # The fine look is dear, so an empty scene gets it only once a second.
        sides = _search_sides(picture)[: 1 if self._searches % 5 else 2]
        self._searches += 1
        for side in sides:
            faces = self._census(picture, side)
            ours = self._ours(picture, faces)
            if ours and (pose := self._lock_on(picture, ours)):
                self._note_others(picture, [face for face in faces if face is not ours])
                return pose
            self._saw_a_part |= bool(ours and ours.unit > min(picture.size) / 4)
            if faces and not ours and not self._is_unread:
                self._is_unread = True
                self.unread.append((picture.time, picture.time))
        return None

    def _ours(self, picture: Picture, faces: list[Pose]) -> Pose | None:
        last, looks = self._last_pose, self._looks
        if last is None and self._choice:
            return faces[self._choice - 1] if len(faces) >= self._choice else None
        if last is None or looks is None:
            return max(faces, key=lambda face: face.unit, default=None)
        if not self._others:
            return min(faces, key=lambda face: face.distance(last), default=None)
        # After a cut, only looks tell. Between look-alikes, each keeps their place.
        levelled = {face: self._detect_near(picture, face) or face for face in faces}
        seen = {face: looks_of(picture, levelled[face]) for face in faces}
        leads = {face: lead(seen[face], looks, self._others) for face in faces}
        alike = [f for f in faces if leads[f] > CLEAR_LEAD and seen[f] @ looks > ALIKE]
        in_place = [
            face
            for face in faces
            if leads[face] > -CLEAR_LEAD
            and face.distance(last) < min(1.5, *(face.distance(o.pose) for o in self._others))
        ]
        return max(alike, key=leads.__getitem__, default=None) or next(iter(in_place), None)
