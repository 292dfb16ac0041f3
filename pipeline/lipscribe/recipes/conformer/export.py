"""The network as four ONNX graphs, which all take their weights from one safetensors file."""

import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from lipscribe.reading.attention import folder as files
from lipscribe.reading.model_folder import WEIGHTS
from lipscribe.recipes.conformer.decoder import TokenModel
from lipscribe.recipes.conformer.front_end import FEATURES
from lipscribe.recipes.conformer.layers import KeysAndValues
from lipscribe.recipes.conformer.network import ConformerReader
from lipscribe.training.weights import save_weights, stored_in

# An input's example, and the axes that may have any length.
Input = tuple[Tensor, Sequence[int]]


class _Part(nn.Module):
    """Holds all of the network, so that its weights keep the names that they are saved by."""

    def __init__(self, network: ConformerReader, run: Callable[..., Sequence[Tensor]]) -> None:
        super().__init__()
        for name, child in network.named_children():
            self.add_module(name, child)
        self.forward = run


def _flat(pairs: Sequence[KeysAndValues]) -> list[Tensor]:
    return [tensor for pair in pairs for tensor in pair]


def _paired(tensors: Sequence[Tensor]) -> list[KeysAndValues]:
    return list(map(KeysAndValues, tensors[::2], tensors[1::2]))


def _keys_and_values(name: str, model: TokenModel) -> dict[str, Input]:
    width, heads, _, layers = model.stack
    found = dict[str, Input]()
    for layer in range(layers):
        found[f"{name}_keys_{layer}"] = torch.zeros(1, heads, width // heads, 3), [3]
        found[f"{name}_values_{layer}"] = torch.zeros(1, heads, 3, width // heads), [2]
    return found


def _step(model: TokenModel, sees_video: bool) -> tuple[Callable, dict[str, Input]]:
    """Positions come last, since a model that does not use them loses that input."""

    def run(tokens: Tensor, mask: Tensor, *rest: Tensor) -> list[Tensor]:
        pairs, positions, layers = _paired(rest[:-1]), rest[-1], model.stack.layers
        scores, new = model(tokens[None], positions, mask, pairs[:layers], pairs[layers:])
        return [scores[0], *_flat(new)]

    inputs: dict[str, Input] = {
        "tokens": (torch.zeros(2, dtype=torch.long), [0]),
        "mask": (torch.zeros(2, 5), [0, 1]),
    }
    inputs |= _keys_and_values("past", model)
    inputs |= _keys_and_values("video", model) if sees_video else {}
    return run, inputs | {"positions": (torch.zeros(2, dtype=torch.long), [0])}


def _graph(part: nn.Module, inputs: Mapping[str, Input]) -> onnx.ModelProto:
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            part.eval(),
            tuple(example for example, _ in inputs.values()),
            file,  # type: ignore[arg-type]
            input_names=list(inputs),
            dynamic_axes={name: axes for name, (_, axes) in inputs.items()},
            export_params=False,
            do_constant_folding=False,
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())


def _take_weights_from(file: Path, model: onnx.ModelProto) -> None:
    """They were exported as inputs."""
    stored = stored_in(file)
    for value in [value for value in model.graph.input if value.name in stored]:
        stored[value.name].data_type = value.type.tensor_type.elem_type
        model.graph.initializer.append(stored[value.name])
        model.graph.input.remove(value)


def _without_transposing(model: onnx.ModelProto) -> None:
    """A linear layer is exported as a product with its weights transposed. ONNX Runtime would copy
    them all to do that, which doubles the time and the memory that loading takes."""
    graph, weights = model.graph, {tensor.name for tensor in model.graph.initializer}
    turns = [n for n in graph.node if n.op_type == "Transpose" and n.input[0] in weights]
    unturned = {node.output[0]: node.input[0] for node in turns}
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in unturned:
            node.op_type, node.domain = "FusedMatMul", "com.microsoft"
            node.input[1] = unturned[node.input[1]]
            node.attribute.append(onnx.helper.make_attribute("transB", 1))
    for node in turns:
        graph.node.remove(node)
    model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))


def export(network: ConformerReader, folder: Path) -> None:
    def see(crops: Tensor) -> list[Tensor]:
        return [network.front_end(crops[None])[0]]

    def encode(features: Tensor) -> list[Tensor]:
        encoded, ctc = network.encoder(features[None])
        return [encoded[0], ctc[0], *_flat(network.decoder.look_at(encoded))]

    parts: dict[str, tuple[Callable, dict[str, Input]]] = {
        files.FRONT_END: (see, {"crops": (torch.zeros(3, 88, 88, dtype=torch.uint8), [0])}),
        files.ENCODER: (encode, {"features": (torch.zeros(3, FEATURES), [0])}),
        files.DECODER: _step(network.decoder, sees_video=True),
    }
    if network.language_model:
        parts[files.LANGUAGE_MODEL] = _step(network.language_model, sees_video=False)
    save_weights(network, folder / WEIGHTS)
    for name, (run, inputs) in parts.items():
        graph = _graph(_Part(network, run), inputs)
        _take_weights_from(folder / WEIGHTS, graph)
        _without_transposing(graph)
        (folder / name).write_bytes(graph.SerializeToString())
