"""The shape of the lips, and their look in a patch that the landmarks hold steady."""

import math
import os
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from lipscribe.errors import LipscribeError
from lipscribe.video.model_files import LANDMARKER
from lipscribe.video.picture import Grey, Picture, Pose, Window

# Points of MediaPipe's face mesh.
_LOWER_LIP = [146, 91, 181, 84, 17, 314, 405, 321, 375, 95, 88, 178, 87, 14, 317, 402, 318, 324]
_UPPER_LIP = [185, 40, 39, 37, 0, 267, 269, 270, 409, 191, 80, 81, 82, 13, 312, 311, 310, 415]
_LIPS = [61, 78, 308, 291, *_LOWER_LIP, *_UPPER_LIP]
_CHIN = [152, 148, 377, 176, 400, 175, 199, 200, 18, 149, 378, 136, 365]
_CHEEKS = [57, 287, 186, 410, 43, 273, 202, 422, 205, 425, 207, 427, 214, 434, 164, 98, 327]
_POINTS = _LIPS + _CHIN + _CHEEKS
_EYES, _BROW, _NOSE = ([33, 133], [362, 263]), [10, 151, 9], [164, 2, 1]
LIP_POINTS = len(_LIPS)

_FACE, _MOUTH = Window(256, 256, span=3.8, drop=-0.6), Window(24, 20, span=1.15, drop=0.42)
_FREQUENCIES = 12
# A frame's marks: x, y and z of each point, and then the patch's lowest spatial frequencies.
SHAPE, TEXTURE = slice(0, 3 * len(_POINTS)), slice(3 * len(_POINTS), None)

# A glance that has changed by less than this share of its contrast shows the same lips.
_GLANCE, _STILL, _SHORTEST_STEP = Window(28, 20, span=1.1, drop=0.05), 0.05, 0.025

_building, _this_thread = threading.Lock(), threading.local()


def landmarker_weights() -> bytes:
    task = LANDMARKER.find()
    try:
        with zipfile.ZipFile(task) as archive:
            return archive.read("face_landmarks_detector.tflite")
    except (OSError, KeyError, zipfile.BadZipFile):
        raise LipscribeError(f"{task}: missing, or no landmarker. {LANDMARKER.remedy}") from None


@contextmanager
def _quietly() -> Iterator[None]:
    """LiteRT announces its backend on standard error, and has no switch for that."""
    with _building, open(os.devnull, "w") as nowhere:
        standard_error = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(standard_error, 2)
            os.close(standard_error)


def _network(weights: Path) -> Interpreter:
    """Each thread has its own."""
    built = vars(_this_thread)
    if str(weights) not in built:
        with _quietly():
            built[str(weights)] = Interpreter(model_content=weights.read_bytes(), num_threads=1)
            built[str(weights)].allocate_tensors()
    return built[str(weights)]


class Landmarker:
    """Measures one video's faces. The network is slow, so it rests while the mouth does."""

    def __init__(self, weights: Path, mirrored: bool = False) -> None:
        self._weights, self._mirrored, self._time = weights, mirrored, -math.inf
        self._glance, self._marks = np.zeros(_GLANCE[1::-1]), np.empty(0, np.float32)

    def __call__(self, picture: Picture, pose: Pose) -> NDArray[np.float32]:
        glance = cv2.blur(picture.cut(pose, _GLANCE).astype(float), (3, 3))
        is_still = (glance - self._glance).std() < _STILL * glance.std()
        if not is_still and picture.time - self._time >= _SHORTEST_STEP:
            face = picture.cut(pose, _FACE)
            face = np.ascontiguousarray(face[:, ::-1]) if self._mirrored else face
            self._marks = marks_of(face, self._mesh(face))
            self._time, self._glance = picture.time, glance
        return self._marks

    def _mesh(self, face: Grey) -> NDArray[np.float32]:
        network = _network(self._weights)
        levels = cv2.normalize(face, np.empty(0), 0, 1, cv2.NORM_MINMAX, cv2.CV_32F)
        colour = cv2.cvtColor(levels, cv2.COLOR_GRAY2RGB)
        network.set_tensor(network.get_input_details()[0]["index"], colour[None])
        network.invoke()
        return network.get_tensor(network.get_output_details()[0]["index"]).reshape(-1, 3)


def marks_of(face: Grey, mesh: NDArray[np.float32]) -> NDArray[np.float32]:
    across = mesh[_EYES[1]].mean(0) - mesh[_EYES[0]].mean(0)
    nose = mesh[_NOSE].mean(0)
    pose = Pose(nose[0], nose[1], np.hypot(*across[:2]), np.arctan2(across[1], across[0]))
    shape = _shape(mesh[_POINTS], across, nose - mesh[_BROW].mean(0))
    return np.concatenate([shape.ravel(), _texture(face, pose).ravel()], dtype=np.float32)


def _shape(points: NDArray, across: NDArray, down: NDArray) -> NDArray:
    """From the middle of the lips, along the head's own axes, in distances between the eyes."""
    forward = np.cross(across, down)
    axes = np.array([across, np.cross(forward, across), forward])
    axes /= np.linalg.norm(axes, axis=1, keepdims=True) * np.linalg.norm(across)
    return (points - points[:LIP_POINTS].mean(0)) @ axes.T


def _texture(face: Grey, pose: Pose) -> NDArray:
    # By its logarithm, uneven light is added and not multiplied, so it drops out of any change.
    patch = np.log(Picture(face, 0).cut(pose, _MOUTH) + np.float32(20))
    patch = (patch - patch.mean()) / (patch.std() + 1e-3)
    return cv2.dct(patch)[:_FREQUENCIES, :_FREQUENCIES]
