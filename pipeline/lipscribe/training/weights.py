"""Saving a network without pickle: as safetensors to train on, and as ONNX to run."""

import io
import json
import warnings
from pathlib import Path
from typing import TypeVar

import onnx
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

HISTORY = "history.json"
Network = TypeVar("Network", bound=nn.Module)


def save_weights(network: nn.Module, path: Path) -> None:
    path.touch()
    usual = path.stat().st_mode  # safetensors would let no one else read the file.
    try:
        save_file({k: v.contiguous() for k, v in network.state_dict().items()}, path)
    except SafetensorError as error:  # Such as a full disk.
        raise OSError(None, str(error), str(path)) from None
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


def stored_in(file: Path) -> dict[str, onnx.TensorProto]:
    """Each tensor of a safetensors file as ONNX's external data, so that a model folder holds its
    weights once. Its type is left to be set."""
    with file.open("rb") as content:
        header = content.read(int.from_bytes(content.read(8), "little"))
    tensors = {}
    for name, stored in json.loads(header).items():
        first, end = stored["data_offsets"]
        place = {"location": file.name, "offset": 8 + len(header) + first, "length": end - first}
        tensors[name] = onnx.TensorProto(
            name=name,
            dims=stored["shape"],
            data_location=onnx.TensorProto.EXTERNAL,
            external_data=[{"key": key, "value": str(value)} for key, value in place.items()],
        )
    return tensors
