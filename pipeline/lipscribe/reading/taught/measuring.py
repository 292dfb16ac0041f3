"""From video to movement, by the networks in a taught model's folder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lipscribe.reading.model_folder import BASE, DETECTOR, EMBEDDER, NETWORK
from lipscribe.reading.onnx_network import OnnxNetwork
from lipscribe.reading.speech import SpeechDetector, holds_speech
from lipscribe.reading.taught.folder import LANDMARKER
from lipscribe.reading.taught.movement import Movement
from lipscribe.video.crop import Crop, Cropper
from lipscribe.video.detectors import DetectorSpec
from lipscribe.video.landmarks import Landmarker
from lipscribe.video.picture import Grey
from lipscribe.video.regions import REGIONS

# The embedder sees this many frames either way. Beyond its ends, a video is taken to stand still.
_CONTEXT = 4


class Measurer:
    def __init__(self, folder: Path, mirrored: bool = False) -> None:
        self._mirrored = mirrored
        self._folder, self._embed = folder, OnnxNetwork(folder / EMBEDDER)
        # A model of format 3 has no copy of its own.
        self._speech = SpeechDetector(folder if (folder / NETWORK).exists() else BASE)

    def cropper(self, face: int | None = None) -> Cropper:
        detector = DetectorSpec("yunet", self._folder / DETECTOR).for_thread()
        return Cropper(
            detector,
            REGIONS["mouth"].window,
            face,
            Landmarker(self._folder / LANDMARKER, self._mirrored),
        )

    def __call__(self, crops: Sequence[Crop]) -> Movement:
        embedding = self._embed(self._held(crops))[_CONTEXT:-_CONTEXT]
        return Movement.of(np.array([crop.marks for crop in crops]), embedding)

    def has_speech(self, crops: Sequence[Crop]) -> bool:
        return holds_speech(self._speech(self._held(crops)))

    def _held(self, crops: Sequence[Crop]) -> Grey:
        held = [*[crops[0]] * _CONTEXT, *crops, *[crops[-1]] * _CONTEXT]
        pixels = np.array([crop.pixels for crop in held])
        return np.ascontiguousarray(pixels[..., ::-1]) if self._mirrored else pixels
