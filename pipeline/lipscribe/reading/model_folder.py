"""A saved model: one folder that holds all that reading needs, and no pickle."""

import json
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from lipscribe import layout
from lipscribe.errors import LipscribeError
from lipscribe.layout import Project
from lipscribe.phonetics.phonemes import UNITS, Units
from lipscribe.reading.calibration import Calibration
from lipscribe.reading.project_model import bring_up_to_date
from lipscribe.storage.files import digest, read_text, write_json
from lipscribe.video.detectors import DetectorSpec, find_detector
from lipscribe.video.regions import Region

VERSION = 3
BASE = layout.PACKAGE / "base"
TAUGHT = "taught"
DESCRIPTION = "model.json"
NETWORK = "reader.onnx"
EMBEDDER = "embedder.onnx"
WEIGHTS = "weights.safetensors"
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
        has_own = self.detector != "haar" and (folder / DETECTOR).exists()
        return (
            DetectorSpec(self.detector, folder / DETECTOR)
            if has_own
            else find_detector(self.detector)
        )


def damaged(path: Path) -> LipscribeError:
    return LipscribeError(f"{path}: missing or damaged. Copy the model again, or make it anew.")


def named(name: str | PathLike[str]) -> Path:
    """`base` is the model in the package, unless a folder has that name. A project's own model is
    the one that DVC last made or checked out."""
    folder = Path(name)
    if folder.parts[-2:] == layout.READER.parts:
        bring_up_to_date(Project(folder.parents[1], folder.parents[1]))
    return BASE if folder == Path("base") and not folder.is_dir() else folder


def write_description(folder: Path, fields: dict[str, Any], binaries: Iterable[str]) -> None:
    checksums = {name: digest(folder / name) for name in binaries}
    write_json(folder / DESCRIPTION, {"version": VERSION} | fields | {"checksums": checksums})


def _description(folder: Path) -> dict[str, Any]:
    path = folder / DESCRIPTION
    if not path.is_file():
        raise LipscribeError(
            f"{folder}: no model here ({DESCRIPTION} is missing). "
            "Train one with `dvc repro`, make one with `lipscribe teach`, or name a model folder."
        )
    try:
        fields = json.loads(read_text(path))
        if (version := fields["version"]) not in range(1, VERSION + 1):
            raise LipscribeError(f"{path}: format version {version} is unknown. Upgrade lipscribe.")
        return fields | {"checksums": dict(fields["checksums"])}
    except (ValueError, KeyError, TypeError):
        raise damaged(path) from None


def is_taught(folder: Path) -> bool:
    return _description(folder).get("kind") == TAUGHT


def read_description(folder: Path) -> dict[str, Any]:
    fields = _description(folder)
    for name, checksum in fields.pop("checksums").items():
        if not (folder / name).is_file() or digest(folder / name) != checksum:
            raise damaged(folder / name)
    return fields


def write_info(folder: Path, info: ModelInfo) -> None:
    binaries = sorted(p.name for p in folder.iterdir() if p.suffix in (".onnx", ".safetensors"))
    fields = {k: v._asdict() if hasattr(v, "_asdict") else v for k, v in info._asdict().items()}
    write_description(folder, fields, binaries)


def read_info(folder: Path) -> ModelInfo:
    fields = read_description(folder)
    if fields.get("kind") == TAUGHT:
        raise LipscribeError(f"{folder}: was taught, not trained. Name a trained model, or base.")
    try:
        if fields.pop("version") == 1:
            fields["calibration"] = {"most_misfit": float(fields.pop("most_misfit"))}
            fields["shape"]["options"] = _NETWORK_OF_FORMAT_1
        units = Units(**fields["units"])
        if tuple(units.names[: len(UNITS)]) != UNITS or units.topology not in ("frames", "ctc"):
            raise damaged(folder / DESCRIPTION)
        for name, kind in ModelInfo.__annotations__.items():
            if kind in (int, float):
                fields[name] = kind(fields[name])
        fields["region"], fields["units"] = Region(**fields["region"]), units
        fields["calibration"] = Calibration(**fields["calibration"])
        return ModelInfo(**fields)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise damaged(folder / DESCRIPTION) from None
