"""Every video's crops, end to end in one memory-mapped uint8 file."""

import hashlib
import shutil
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from lipscribe.files import atomic, read_json, write_json
from lipscribe.video.detectors import DetectorSpec
from lipscribe.video.picture import Grey
from lipscribe.video.regions import Region

_FRAMES, _INDEX, _DETECTOR = "frames.u8", "index.json", "detector.onnx"


def write_store(
    folder: Path, crops: Iterable[tuple[str, Grey]], region: Region, detector: DetectorSpec
) -> None:
    with atomic(folder) as partial:
        partial.mkdir()
        places, total, contents = {}, 0, hashlib.sha256()
        with (partial / _FRAMES).open("wb") as file:
            for name, frames in crops:
                file.write(pixels := frames.tobytes())
                contents.update(pixels)
                places[name] = (total, total := total + len(frames))
        if detector.weights:
            shutil.copyfile(detector.weights, partial / _DETECTOR)
        index = {"version": 2, "region": region, "detector": detector.name, "videos": places}
        write_json(partial / _INDEX, index | {"digest": contents.hexdigest()[:16]})


class CropStore:
    def __init__(self, folder: Path) -> None:
        self.folder, index = folder, read_json(folder / _INDEX)
        self.digest: str = index["digest"]
        self.region = Region(*index["region"])
        weights = folder / _DETECTOR
        self.detector = DetectorSpec(index["detector"], weights if weights.exists() else None)
        self.places: dict[str, list[int]] = index["videos"]
        mapped = np.memmap(folder / _FRAMES, np.uint8, "r")
        self.frames: Grey = np.asarray(mapped).reshape(-1, self.region.height, self.region.width)

    def __getitem__(self, name: str) -> Grey:
        start, end = self.places[name]
        return self.frames[start:end]

    def __reduce__(self) -> tuple:
        return CropStore, (self.folder,)  # A worker process maps the file again.
