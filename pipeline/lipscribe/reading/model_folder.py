"""A saved model: one folder that holds all that reading needs, and no pickle."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from lipscribe.errors import LipscribeError
from lipscribe.files import digest, read_text, write_json
from lipscribe.phonetics.phonemes import UNITS, Units
from lipscribe.reading.calibration import Calibration
from lipscribe.video.detectors import DetectorSpec
from lipscribe.video.regions import Region

VERSION = 2
DESCRIPTION = "model.json"
NETWORK = "reader.onnx"
DETECTOR = "detector.onnx"
DICTIONARY = "dictionary.txt"
CARD = "README.md"
_NETWORK_OF_FORMAT_1 = {"size": [48, 56], "front": [[1, 5, 2], [2, 3, 2], [4, 3, 2], [4, 3, 2]]}


class ModelInfo(NamedTuple):
    region: Region
    detector: str
    units: Units
    # How many frames before and after a frame decide its scores.
    past: int
    ahead: int
    # What is needed to build the torch network again, to adapt it.
    shape: dict[str, Any]
    language_order: int
    language_weight: float
    calibration: Calibration
    synthetic: bool

    def detector_in(self, folder: Path) -> DetectorSpec:
        return DetectorSpec(self.detector, None if self.detector == "haar" else folder / DETECTOR)


def damaged(path: Path) -> LipscribeError:
    return LipscribeError(f"{path}: missing or damaged. Copy the model again, or run `dvc repro`.")


def write_info(folder: Path, info: ModelInfo) -> None:
    binaries = sorted(p for p in folder.iterdir() if p.suffix in (".onnx", ".safetensors"))
    fields = {k: v._asdict() if hasattr(v, "_asdict") else v for k, v in info._asdict().items()}
    checksums = {path.name: digest(path) for path in binaries}
    write_json(folder / DESCRIPTION, {"version": VERSION} | fields | {"checksums": checksums})


def read_info(folder: Path) -> ModelInfo:
    path = folder / DESCRIPTION
    if not path.is_file():
        raise LipscribeError(
            f"{folder}: no model here ({DESCRIPTION} is missing). "
            "Train one with `dvc repro`, or name a model folder."
        )
    try:
        fields = json.loads(read_text(path))
        if (version := fields.pop("version")) == 1:
            fields["calibration"] = {"most_misfit": float(fields.pop("most_misfit"))}
            fields["shape"]["options"] = _NETWORK_OF_FORMAT_1
        elif version != VERSION:
            raise LipscribeError(f"{path}: format version {version} is unknown. Upgrade lipscribe.")
        for name, checksum in fields.pop("checksums").items():
            if not (folder / name).is_file() or digest(folder / name) != checksum:
                raise damaged(folder / name)
        units = Units(**fields["units"])
        if tuple(units.names[: len(UNITS)]) != UNITS or units.topology not in ("frames", "ctc"):
            raise damaged(path)
        for name, kind in ModelInfo.__annotations__.items():
            if kind in (int, float):
                fields[name] = kind(fields[name])
        region, calibration = Region(**fields["region"]), Calibration(**fields["calibration"])
        return ModelInfo(**fields | {"region": region, "units": units, "calibration": calibration})
    except (ValueError, KeyError, TypeError, AttributeError):
        raise damaged(path) from None
