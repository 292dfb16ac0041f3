"""MediaPipe's face mesh, in a close-up that it keeps centred on the face itself."""

import math
import os
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from lipscribe.errors import LipscribeError
from lipscribe.video.model_files import LANDMARKER
from lipscribe.video.picture import UNMOVED, Grey, Picture, Pose, Window

# Points of the mesh: the corners of each eye, and the base of the nose.
EYES, NOSE = ([33, 133], [362, 263]), [164, 2, 1]
CLOSE_UP = Window(256, 256, span=3.8, drop=-0.6)
# A detector's pose beside that of the nose and eyes, on average over GRID's speakers.
_AS_DETECTED = Pose(0, 0.4, 1.04, 0)
# A close-up that was further off than this many units is taken again, so many times at most.
_CENTRED, _LOOKS = 0.12, 3
# From the cheekbones to the chin, and between the outer corners of the eyes. Odd curves across that
# can take away any smooth difference between left and right, and nothing that a face has on both.
_LIT_ROWS, _LIT_COLUMNS = slice(115, 200), slice(72, 184)
_ODD_CURVES = ((np.arange(256) - 127.5) / 56).clip(-1.1, 1.1)[:, None] ** [1, 3]

_building, _this_thread = threading.Lock(), threading.local()


class Mesh(NamedTuple):
    """A close-up, its pose in the picture, and x, y and z of each point in its pixels."""

    face: Grey
    pose: Pose
    points: NDArray[np.float32]

    @property
    def across(self) -> NDArray[np.float32]:
        """From one eye to the other."""
        return self.points[EYES[1]].mean(0) - self.points[EYES[0]].mean(0)

    @property
    def nose(self) -> Pose:
        """In the close-up. Speech does not move it."""
        (x, y, _), (right, down, _) = self.points[NOSE].mean(0).tolist(), self.across.tolist()
        return Pose(x, y, math.hypot(right, down), math.atan2(down, right))

    @property
    def mouth(self) -> Pose:
        """In the close-up: where a detector would put the face."""
        return self.nose.moved(_AS_DETECTED)


def evenly_lit(face: Grey) -> Grey:
    """A close-up whose two sides are made as bright as each other, by a smooth gain."""
    profile = np.log(face[_LIT_ROWS].mean(0) + 1)
    gain = np.exp(
        -_ODD_CURVES @ np.linalg.lstsq(_ODD_CURVES[_LIT_COLUMNS], profile[_LIT_COLUMNS])[0]
    )
    return (face * gain.astype(np.float32)).clip(0, 255).round().astype(np.uint8)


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


def _network(weights: Path | None) -> Interpreter:
    """Each thread has its own."""
    built = vars(_this_thread)
    if str(weights) not in built:
        content = weights.read_bytes() if weights else landmarker_weights()
        with _quietly():
            built[str(weights)] = Interpreter(model_content=content, num_threads=1)
            built[str(weights)].allocate_tensors()
    return built[str(weights)]


class MeshFollower:
    """For one video. A side lamp or poor light misleads the detector far more than the mesh, so
    each close-up is corrected by what the last one showed."""

    def __init__(
        self, weights: Path | None = None, mirrored: bool = False, even_light: bool = False
    ) -> None:
        """Without `weights`, it uses MediaPipe's published ones."""
        self._weights, self._mirrored, self._even_light = weights, mirrored, even_light
        self.correction = UNMOVED

    def __call__(self, picture: Picture, detected: Pose) -> Mesh:
        for _ in range(_LOOKS):
            mesh, is_a_face = self._look(picture, detected.moved(self.correction))
            x, y, unit, angle = mesh.mouth
            if self._mirrored:
                x, angle = CLOSE_UP.width - 1 - x, -angle
            centred = CLOSE_UP.placed(mesh.pose, Pose(x, y, unit, angle))
            is_settled = (
                centred.distance(mesh.pose) < _CENTRED if is_a_face else mesh.pose == detected
            )
            self.correction = centred.seen_from(detected) if is_a_face else UNMOVED
            if is_settled:
                break
        return mesh

    def _look(self, picture: Picture, pose: Pose) -> tuple[Mesh, bool]:
        face, network = picture.cut(pose, CLOSE_UP), _network(self._weights)
        face = np.ascontiguousarray(face[:, ::-1]) if self._mirrored else face
        face = evenly_lit(face) if self._even_light else face
        levels = cv2.normalize(face, np.empty(0), 0, 1, cv2.NORM_MINMAX, cv2.CV_32F)
        colour = cv2.cvtColor(levels, cv2.COLOR_GRAY2RGB)
        network.set_tensor(network.get_input_details()[0]["index"], colour[None])
        network.invoke()
        points, odds, *_ = (network.get_tensor(o["index"]) for o in network.get_output_details())
        return Mesh(face, pose, points.reshape(-1, 3)), odds.item() > 0
