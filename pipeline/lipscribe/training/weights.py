"""Saving a network without pickle: as safetensors to train on, and as ONNX to run."""

import io
import warnings
from pathlib import Path
from typing import TypeVar

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

HISTORY = "history.json"
Network = TypeVar("Network", bound=nn.Module)


def save_weights(network: nn.Module, path: Path) -> None:
    path.write_bytes(save({k: v.contiguous() for k, v in network.state_dict().items()}))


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
