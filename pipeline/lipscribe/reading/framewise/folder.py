"""The description of a trained model."""

from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec

from lipscribe.errors import LipscribeError
from lipscribe.phonetics.phonemes import UNITS, Units
from lipscribe.reading.framewise.calibration import Calibration
from lipscribe.reading.framewise.format_3 import calibration_from
from lipscribe.reading.model_folder import (
    DESCRIPTION,
    DETECTOR,
    NETWORK,
    TAUGHT,
    as_record,
    damaged,
    decoding,
    read_description,
    verify,
    write_description,
)
from lipscribe.video.detectors import DetectorSpec, find_detector
from lipscribe.video.regions import Region

_NETWORK_OF_FORMAT_1 = {"size": [48, 56], "front": [[1, 5, 2], [2, 3, 2], [4, 3, 2], [4, 3, 2]]}


class ModelInfo(NamedTuple):
    region: Region
    detector: str
    units: Units
    # How many frames before and after a frame decide its scores.
    past: Annotated[int, msgspec.Meta(ge=0)]
    ahead: Annotated[int, msgspec.Meta(ge=0)]
    # What is needed to build the torch network again, to adapt it.
    shape: dict[str, Any]
    language_order: Annotated[int, msgspec.Meta(ge=1)]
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


def write_info(folder: Path, info: ModelInfo) -> None:
    binaries = sorted(p.name for p in folder.iterdir() if p.suffix in (".onnx", ".safetensors"))
    fields = {k: v._asdict() if hasattr(v, "_asdict") else v for k, v in info._asdict().items()}
    write_description(folder, msgspec.to_builtins(fields), binaries)


def read_info(folder: Path) -> ModelInfo:
    header, fields = read_description(folder)
    if header.kind != "trained":
        made = "taught" if header.kind == TAUGHT else "converted"
        raise LipscribeError(f"{folder}: was {made}, not trained. Name a trained model, or base.")
    verify(folder, header.checksums, [NETWORK])
    with decoding(folder / DESCRIPTION):
        if header.version == 1:
            fields["calibration"] = {"most_misfit": fields.pop("most_misfit")}
            fields["shape"]["options"] = _NETWORK_OF_FORMAT_1
        if header.version < 4:
            fields["calibration"] = calibration_from(fields["calibration"])
        for name, kind in (("region", Region), ("units", Units)):
            fields[name] = as_record(kind, fields[name])
        info = as_record(ModelInfo, fields)
    if tuple(info.units.names[: len(UNITS)]) != UNITS:
        raise damaged(folder / DESCRIPTION)
    return info
