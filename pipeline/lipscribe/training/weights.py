"""Saving a network without pickle: as safetensors to train on, and as ONNX to run."""

import io
import json
import warnings
from pathlib import Path
from typing import TypeVar

import onnx
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

HISTORY = "history.json"
Network = TypeVar("Network", bound=nn.Module)


def save_weights(network: nn.Module, path: Path) -> None:
    path.touch()
    usual = path.stat().st_mode  # safetensors would let no one else read the file.
    save_file({k: v.contiguous() for k, v in network.state_dict().items()}, path)
    path.chmod(usual)


def load_weights(network: Network, path: Path) -> Network:
    network.load_state_dict(load_file(path))
    return network.eval()


def to_onnx(network: nn.Module, example: Tensor, input_name: str, fold: bool = True) -> bytes:
    """The first axis of the input, and of the scores, may have any length. Unless constants are
    folded, the weights keep their names."""
    file = io.BytesIO()
    # The tracing exporter is deprecated, but takes a tenth of the time and no further package.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            (example,),
            file,  # type: ignore[arg-type]
            input_names=[input_name],
            output_names=["scores"],
            dynamic_axes={input_name: {0: "length"}, "scores": {0: "length"}},
            do_constant_folding=fold,
            dynamo=False,
        )
    return file.getvalue()


def take_weights_from(file: Path, model: onnx.ModelProto) -> onnx.ModelProto:
    """Inputs that are named like tensors of a safetensors file become ONNX's external data there,
    so that a model folder holds its weights once."""
    with file.open("rb") as content:
        header = content.read(int.from_bytes(content.read(8), "little"))
    places, start = json.loads(header), 8 + len(header)
    for value in [value for value in model.graph.input if value.name in places]:
        first, end = places[value.name]["data_offsets"]
        weight = model.graph.initializer.add(
            name=value.name,
            dims=places[value.name]["shape"],
            data_type=value.type.tensor_type.elem_type,
            data_location=onnx.TensorProto.EXTERNAL,
        )
        for key, text in (
            ("location", file.name),
            ("offset", start + first),
            ("length", end - first),
        ):
            weight.external_data.add(key=key, value=str(text))
        model.graph.input.remove(value)
    return model
