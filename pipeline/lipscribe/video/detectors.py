"""Face detectors. Each turns a grey image into poses."""

import math
import threading
from pathlib import Path
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from lipscribe.errors import LipscribeError
from lipscribe.video.model_files import YUNET
from lipscribe.video.picture import Grey, Pose

_this_thread = threading.local()


class Detector(Protocol):
    def __call__(self, image: Grey, smallest: int) -> list[Pose]:
        """The faces in the image; those under `smallest` pixels wide may be left out."""


class DetectorSpec(NamedTuple):
    """Which detector to build. A detector itself cannot be shared between threads."""

    name: str
    weights: Path | None = None

    def for_thread(self) -> Detector:
        built = vars(_this_thread)
        if repr(self) not in built:
            built[repr(self)] = Haar() if self.weights is None else YuNet(self.weights)
        return built[repr(self)]


class Haar:
    """The paper's detector. It gives a box, so the mouth is placed by proportion, unlevelled."""

    def __init__(self) -> None:
        cascade = Path(cv2.__file__).parent / "data" / "haarcascade_frontalface_default.xml"
        # From memory, since on Windows OpenCV cannot open a path with other letters than ASCII.
        stored = cv2.FileStorage(cascade.read_text("utf-8"), cv2.FILE_STORAGE_MEMORY)
        self._cascade = cv2.CascadeClassifier()
        self._cascade.read(stored.getFirstTopLevelNode())

    def __call__(self, image: Grey, smallest: int) -> list[Pose]:
        boxes = self._cascade.detectMultiScale(image, 1.1, 3, minSize=(smallest, smallest))
        return [Pose(x + w / 2, y + 0.8 * h, 0.4 * w, 0.0) for x, y, w, h in boxes]


class YuNet:
    def __init__(self, weights: Path) -> None:
        try:
            model = np.fromfile(weights, np.uint8)
            self._net = cv2.FaceDetectorYN.create("onnx", model, np.empty(0, np.uint8), (96, 96))
        except (cv2.error, OSError):
            raise LipscribeError(f"{weights}: missing, or not YuNet. {YUNET.remedy}") from None
        self._net.setScoreThreshold(0.65)

    def __call__(self, image: Grey, smallest: int) -> list[Pose]:
        self._net.setInputSize((image.shape[1], image.shape[0]))
        _, faces = self._net.detect(cv2.cvtColor(image, cv2.COLOR_GRAY2BGR))
        return [] if faces is None else [_pose(face[4:14].tolist()) for face in faces]


def _pose(landmarks: list[float]) -> Pose:
    points = map(complex, landmarks[::2], landmarks[1::2])
    first_eye, second_eye, _nose, first_corner, second_corner = points
    mouth = (first_corner + second_corner) / 2
    # The eye line, and the eyes-to-mouth line turned onto it, both measure size and tilt.
    axis = (second_eye - first_eye - 1j * (mouth - (first_eye + second_eye) / 2)) / 2
    return Pose(mouth.real, mouth.imag, abs(axis), math.atan2(axis.imag, axis.real))


def find_detector(name: str) -> DetectorSpec:
    """The named detector, with YuNet's weights from LIPSCRIBE_YUNET or fetched once."""
    if name == "haar":
        return DetectorSpec(name)
    spec = DetectorSpec(name, YUNET.find())
    spec.for_thread()
    return spec
