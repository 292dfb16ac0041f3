"""From video to movement, by the networks in a taught model's folder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lipscribe.phonetics.phonemes import UNITS
from lipscribe.reading.model_folder import BASE, DETECTOR, EMBEDDER, NETWORK
from lipscribe.reading.onnx_network import OnnxNetwork
from lipscribe.reading.taught.folder import LANDMARKER
from lipscribe.reading.taught.movement import Movement
from lipscribe.video.crop import Crop, Cropper
from lipscribe.video.detectors import DetectorSpec
from lipscribe.video.landmarks import Landmarker
from lipscribe.video.picture import Grey
from lipscribe.video.regions import REGIONS

# The embedder sees this many frames either way. Beyond its ends, a video is taken to stand still.
_CONTEXT = 4
# The frames of a short syllable.
_SYLLABLE = 5


class Measurer:
    def __init__(self, folder: Path, mirrored: bool = False) -> None:
        self._mirrored = mirrored
        self._folder, self._embed = folder, OnnxNetwork(folder / EMBEDDER)
        # A model of format 3 has no copy of its own.
        self._score = OnnxNetwork((folder if (folder / NETWORK).exists() else BASE) / NETWORK)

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

    def speech_odds(self, crops: Sequence[Crop]) -> float:
        """The log-odds of speech against silence by base's posteriors, over the syllable's length
        in which they are highest. base has learnt from the real silence around GRID's sentences."""
        scores = self._score(self._held(crops))[:, : len(UNITS)]
        odds = np.logaddexp.reduce(scores[:, 1:], axis=1) - scores[:, 0]
        return float(np.convolve(odds, np.ones(_SYLLABLE), "valid").max() / _SYLLABLE)

    def has_speech(self, crops: Sequence[Crop]) -> bool:
        return self.speech_odds(crops) > 0

    def _held(self, crops: Sequence[Crop]) -> Grey:
        held = [*[crops[0]] * _CONTEXT, *crops, *[crops[-1]] * _CONTEXT]
        pixels = np.array([crop.pixels for crop in held])
        return np.ascontiguousarray(pixels[..., ::-1]) if self._mirrored else pixels
