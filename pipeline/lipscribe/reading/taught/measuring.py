"""From video to movement, by the networks in a taught model's folder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lipscribe.reading.model_folder import DETECTOR, EMBEDDER
from lipscribe.reading.onnx_network import OnnxNetwork
from lipscribe.reading.taught.folder import LANDMARKER
from lipscribe.reading.taught.movement import Movement
from lipscribe.video.crop import Crop, Cropper
from lipscribe.video.detectors import DetectorSpec
from lipscribe.video.landmarks import Landmarker
from lipscribe.video.regions import REGIONS

# The embedder sees this many frames either way. Beyond its ends, a video is taken to stand still.
_CONTEXT = 4


class Measurer:
    def __init__(self, folder: Path) -> None:
        self._folder, self._embed = folder, OnnxNetwork(folder / EMBEDDER)

    def cropper(self, face: int | None = None) -> Cropper:
        detector = DetectorSpec("yunet", self._folder / DETECTOR).for_thread()
        return Cropper(
            detector, REGIONS["mouth"].window, face, Landmarker(self._folder / LANDMARKER)
        )

    def __call__(self, crops: Sequence[Crop]) -> Movement:
        held = [*[crops[0]] * _CONTEXT, *crops, *[crops[-1]] * _CONTEXT]
        embedding = self._embed(np.array([crop.pixels for crop in held]))[_CONTEXT:-_CONTEXT]
        return Movement.of(np.array([crop.marks for crop in crops]), embedding)
