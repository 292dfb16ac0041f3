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
from lipscribe.video.landmarks import LipCropper
from lipscribe.video.picture import Grey

# The embedder sees this many frames either way. Beyond its ends, a video is taken to stand still.
_CONTEXT = 4


class Measurer:
    def __init__(self, folder: Path, mirrored: bool = False) -> None:
        self._mirrored = mirrored
        self._folder, self._embed = folder, OnnxNetwork(folder / EMBEDDER)
        # A model that was begun in format 3 has no copy of base's reader, and its takes were
        # measured in the light that they had.
        self._is_from_format_3 = not (folder / NETWORK).exists()
        self._speech = SpeechDetector(BASE if self._is_from_format_3 else folder)

    def cropper(self, face: int | None = None) -> Cropper:
        detector = DetectorSpec("yunet", self._folder / DETECTOR).for_thread()
        weights, by_mesh = self._folder / LANDMARKER, not self._is_from_format_3
        return LipCropper(detector, weights, face, self._mirrored, by_mesh)

    def __call__(self, crops: Sequence[Crop]) -> Movement:
        embedding = self._embed(self._held(crops))[_CONTEXT:-_CONTEXT]
        return Movement.of(np.array([crop.marks for crop in crops]), embedding)

    def has_speech(self, crops: Sequence[Crop]) -> bool:
        return holds_speech(self._speech(self._held(crops)))

    def _held(self, crops: Sequence[Crop]) -> Grey:
        held = [*[crops[0]] * _CONTEXT, *crops, *[crops[-1]] * _CONTEXT]
        return np.array([crop.pixels for crop in held])
