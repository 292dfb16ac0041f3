"""An attention model's folder: one file of weights, and the small graphs that run them."""

from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from lipscribe.reading import model_folder
from lipscribe.reading.confidence import Confidence
from lipscribe.reading.model_folder import DESCRIPTION, WEIGHTS, decoding

FRONT_END, ENCODER = "front_end.onnx", "encoder.onnx"
DECODER, LANGUAGE_MODEL = "decoder.onnx", "language_model.onnx"
Size = Annotated[int, msgspec.Meta(ge=1, le=100_000)]
Weight = Annotated[float, msgspec.Meta(ge=0, le=10)]


class Stack(NamedTuple):
    """The sizes of a Transformer's blocks. `inner` is that of their feed-forward layers."""

    width: Size
    heads: Size
    inner: Size
    layers: Size


class LanguageShape(msgspec.Struct, frozen=True):
    stack: Stack
    embedding: Size
    has_positions: bool


class Shape(msgspec.Struct, frozen=True):
    tokens: Size
    encoder: Stack
    kernel: Size
    legacy_positions: bool
    decoder: Stack
    language: LanguageShape | None


class SearchSettings(msgspec.Struct, frozen=True):
    """The decoder's weight is 1 less CTC's. `length_bonus` is added for each token."""

    beam: Annotated[int, msgspec.Meta(ge=1, le=500)] = 40
    ctc_weight: Annotated[float, msgspec.Meta(gt=0, lt=1)] = 0.1
    language_weight: Weight = 0.3
    length_bonus: Weight = 0.0


class AttentionInfo(msgspec.Struct, frozen=True):
    # Such as `en`.
    language: str
    search: SearchSettings
    # None until `lipscribe calibrate` has fitted one.
    confidence: Confidence | None
    shape: Shape
    # CTC's blank first, and last the token that starts and ends a sentence.
    tokens: list[str]

    @property
    def graphs(self) -> list[str]:
        optional = [LANGUAGE_MODEL] if self.shape.language else []
        return [FRONT_END, ENCODER, DECODER, *optional]


def write_info(folder: Path, info: AttentionInfo) -> None:
    fields = {"kind": model_folder.ATTENTION} | msgspec.to_builtins(info)
    model_folder.write_description(folder, fields, [WEIGHTS, *info.graphs])


def read_info(folder: Path) -> AttentionInfo:
    """The weights are left to `verify_weights`, which takes a second."""
    header, fields = model_folder.read_description(folder)
    with decoding(folder / DESCRIPTION):
        info = msgspec.convert(fields, AttentionInfo)
    if len(info.tokens) != info.shape.tokens:
        raise model_folder.damaged(folder / DESCRIPTION)
    graphs = {name: own for name, own in header.checksums.items() if name != WEIGHTS}
    model_folder.verify(folder, graphs, info.graphs)
    return info


def verify_weights(folder: Path) -> None:
    checksum = model_folder.read_description(folder)[0].checksums.get(WEIGHTS, "")
    model_folder.verify(folder, {WEIGHTS: checksum})
